#include <algorithm>
#include <array>
#include <format>
#include <optional>
#include <string>
#include <utility>

#include "codecs/image/encoder.h"
#include "codecs/image/straight_alpha.h"
#include "kerf/error.h"
#include "support/io/source.h"

namespace kerf {
namespace {

struct FileFormat {
  std::string_view extension;
  std::unique_ptr<ImageEncoder> (*make_encoder)(const PictureFormat& format, ByteSink sink);
};

constexpr auto kFileFormats = std::to_array<FileFormat>({{".png", make_png_encoder},
                                                         {".apng", make_png_encoder},
                                                         {".gif", make_gif_encoder},
                                                         {".jpg", make_jpeg_encoder},
                                                         {".jpeg", make_jpeg_encoder},
                                                         {".webp", make_webp_encoder}});

PictureFormat validate_format(const PictureFormat& format) {
  if (format.width < 1 || format.height < 1 || format.frames < 1) {
    throw Error(std::format("width, height and frames must each be at least 1, got {}, {} and {}", format.width,
                            format.height, format.frames));
  }
  if (!(format.frames_per_second >= 0.1 && format.frames_per_second <= 1000)) {
    throw Error(std::format("frames_per_second must be in [0.1, 1000], got {:g}", format.frames_per_second));
  }
  if (!(format.dpi >= 0)) throw Error(std::format("dpi must be at least 0, got {:g}", format.dpi));
  if (const int level = format.compression_level.value_or(0); level < 0 || level > 9)
    throw Error(std::format("compression_level must be in [0, 9], got {}", level));
  if (const int quality = format.quality.value_or(1); quality < 1 || quality > 100)
    throw Error(std::format("quality must be in [1, 100], got {}", quality));
  return format;
}

void encode_png_to_sink(const ImageView<Pixel>& image, bool with_alpha, ByteSink sink) {
  make_png_encoder(validate_format({image.width, image.height, with_alpha}), std::move(sink))
      ->encode_rows(image, {0, true, true, true});
}

std::unique_ptr<ImageEncoder> make_encoder(std::string_view extension, const PictureFormat& format, ByteSink sink) {
  const auto* file_format = std::ranges::find(kFileFormats, extension, &FileFormat::extension);
  return (file_format != kFileFormats.end() ? file_format->make_encoder : make_png_encoder)(format, std::move(sink));
}

}  // namespace

void validate_still_image(const PictureFormat& format, std::string_view name, int max_size) {
  if (format.frames > 1) throw Error(std::format("a {} file holds 1 frame, got {}", name, format.frames));
  if (std::max(format.width, format.height) > max_size) {
    throw Error(std::format("a {} image has at most {} pixels a side, got {} by {}", name, max_size, format.width,
                            format.height));
  }
}

std::vector<std::uint8_t> convert_to_straight_alpha(const ImageView<Pixel>& image) {
  const std::size_t row_bytes = image.width * sizeof(Pixel);
  std::vector<std::uint8_t> bytes(row_bytes * image.height);
  for (int y = 0; y < image.height; ++y) unpack_row(image.row(y), image.width, 4, bytes.data() + y * row_bytes);
  return bytes;
}

bool is_picture(const std::filesystem::path& file) {
  return std::ranges::count(kFileFormats, get_lower_case_extension(file), &FileFormat::extension) > 0;
}

struct PictureWriter::State {
  PictureFormat format;
  std::optional<FileWriter> file;
  std::unique_ptr<ImageEncoder> encoder;
  int frame_index = 0;
  int row_index = 0;
};

PictureWriter::PictureWriter(const std::filesystem::path& file, const PictureFormat& format, std::string_view extension)
    : state_(new State{validate_format(format)}) {
  state_->encoder =
      make_encoder(extension.empty() ? get_lower_case_extension(file) : std::string(extension), format,
                   [&writer = state_->file.emplace(file)](std::string_view bytes) { writer.write(bytes); });
}

PictureWriter::PictureWriter(ByteSink write_bytes, std::string_view extension, const PictureFormat& format)
    : state_(new State{validate_format(format)}) {
  state_->encoder = make_encoder(extension, format, std::move(write_bytes));
}

PictureWriter::PictureWriter(PictureWriter&&) noexcept = default;
PictureWriter& PictureWriter::operator=(PictureWriter&&) noexcept = default;
PictureWriter::~PictureWriter() = default;

void PictureWriter::add(const ImageView<Pixel>& rows) {
  auto& [format, file, encoder, frame_index, row_index] = *state_;
  if (frame_index == format.frames) throw Error(std::format("all {} frames are already written", format.frames));
  if (rows.width != format.width || rows.height < 1 || rows.height > format.height - row_index) {
    throw Error(std::format("rows must have width {} and height in [1, {}], got {} by {}", format.width,
                            format.height - row_index, rows.width, rows.height));
  }
  const bool ends_frame = row_index + rows.height == format.height;
  encoder->encode_rows(rows, {frame_index, row_index == 0, ends_frame, ends_frame && frame_index + 1 == format.frames});
  row_index = ends_frame ? 0 : row_index + rows.height;
  if (ends_frame && ++frame_index == format.frames && file) file->finish();
}

void write_png(const std::filesystem::path& file, const ImageView<Pixel>& image, bool with_alpha) {
  FileWriter writer(file);
  encode_png_to_sink(image, with_alpha, [&](std::string_view part) { writer.write(part); });
  writer.finish();
}

std::string encode_png(const ImageView<Pixel>& image, bool with_alpha) {
  std::string bytes;
  encode_png_to_sink(image, with_alpha, [&](std::string_view part) { bytes += part; });
  return bytes;
}

}  // namespace kerf
