#include "codecs/image/jpeg_reader.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdlib>
#include <span>
#include <vector>

#include "codecs/image/libjpeg.h"
#include "kerf/error.h"
#include "support/deadline.h"
#include "support/lazy_function.h"

namespace kerf {
namespace {

KERF_LAZY_FUNCTION(libjpeg::kLibrary, jpeg_CreateDecompress);
KERF_LAZY_FUNCTION(libjpeg::kLibrary, jpeg_destroy_decompress);
KERF_LAZY_FUNCTION(libjpeg::kLibrary, jpeg_mem_src);
KERF_LAZY_FUNCTION(libjpeg::kLibrary, jpeg_read_header);
KERF_LAZY_FUNCTION(libjpeg::kLibrary, jpeg_read_icc_profile);
KERF_LAZY_FUNCTION(libjpeg::kLibrary, jpeg_read_raw_data);
KERF_LAZY_FUNCTION(libjpeg::kLibrary, jpeg_read_scanlines);
KERF_LAZY_FUNCTION(libjpeg::kLibrary, jpeg_save_markers);
KERF_LAZY_FUNCTION(libjpeg::kLibrary, jpeg_start_decompress);

/// Each scan of a progressive file visits every block, however few bytes the scan has.
constexpr int kMaxScanCount = 500;
constexpr int kExifMarker = JPEG_APP0 + 1;
constexpr int kColorProfileMarker = JPEG_APP0 + 2;

/// Returns whether the sampling factors of a component do not divide the largest ones. libjpeg cannot upsample it.
bool has_fractional_sampling(const jpeg_decompress_struct& info) {
  return std::ranges::any_of(std::span(info.comp_info, info.num_components), [&](const jpeg_component_info& component) {
    return info.max_h_samp_factor % component.h_samp_factor != 0 ||
           info.max_v_samp_factor % component.v_samp_factor != 0;
  });
}

/// Converts the first three channels from YCbCr to RGB, or to its complement if `inverts`.
void convert_from_ycbcr(std::span<Pixel> pixels, bool inverts) {
  const auto quantize = [&](float value) {
    return static_cast<std::uint8_t>(std::lrint(std::clamp(inverts ? 255 - value : value, 0.0F, 255.0F)));
  };
  for (Pixel& pixel : pixels) {
    const auto luma = static_cast<float>(pixel.red);
    const auto blue = static_cast<float>(pixel.green - 128);
    const auto red = static_cast<float>(pixel.blue - 128);
    pixel = {quantize(luma + 1.402F * red), quantize(luma - 0.344136F * blue - 0.714136F * red),
             quantize(luma + 1.772F * blue), pixel.alpha};
  }
}

/// Decodes each component at its own resolution, and upsamples it with the nearest sample.
void read_raw_components(jpeg_decompress_struct& info, Bitmap& bitmap) {
  std::array<JSAMPARRAY, 4> planes{};
  for (int channel = 0; channel < info.num_components; ++channel) {
    const jpeg_component_info& component = info.comp_info[channel];
    planes[channel] = info.mem->alloc_sarray(reinterpret_cast<j_common_ptr>(&info), JPOOL_IMAGE,
                                             component.width_in_blocks * DCTSIZE, component.v_samp_factor * DCTSIZE);
  }
  std::ranges::fill(bitmap.pixels, Pixel{0, 0, 0, 255});
  const int band_height = info.max_v_samp_factor * DCTSIZE;
  const auto find_nearest = [](int index, int size, int factor, int max_factor) {
    return std::min((2 * index + 1) * factor / (2 * max_factor), (size * factor - 1) / max_factor);
  };
  for (int top = 0; top < bitmap.height; top += band_height) {
    jpeg_read_raw_data(&info, planes.data(), band_height);
    const int row_count = std::min(band_height, bitmap.height - top);
    for (int y = 0; y < row_count; ++y) {
      auto* bytes = reinterpret_cast<std::uint8_t*>(&bitmap.pixels[static_cast<std::size_t>(top + y) * bitmap.width]);
      for (int channel = 0; channel < info.num_components; ++channel) {
        const jpeg_component_info& component = info.comp_info[channel];
        const JSAMPLE* row =
            planes[channel][find_nearest(y, row_count, component.v_samp_factor, info.max_v_samp_factor)];
        for (int x = 0; x < bitmap.width; ++x)
          bytes[4 * x + channel] = row[find_nearest(x, bitmap.width, component.h_samp_factor, info.max_h_samp_factor)];
      }
    }
  }
  if (info.jpeg_color_space == JCS_YCbCr || info.jpeg_color_space == JCS_YCCK)
    convert_from_ycbcr(bitmap.pixels, info.jpeg_color_space == JCS_YCCK);
}

unsigned read_tiff_orientation(std::string_view tiff) {
  const auto read_uint = [&](std::size_t offset, std::size_t size) {
    std::size_t value = 0;
    for (std::size_t i = 0; i < size && offset + size <= tiff.size(); ++i) {
      value = value << 8 | static_cast<unsigned char>(tiff[offset + (tiff[0] == 'M' ? i : size - 1 - i)]);
    }
    return value;
  };
  constexpr std::size_t kOrientationTag = 0x112;
  const std::size_t directory = read_uint(4, 4);
  for (std::size_t i = 0; i < read_uint(directory, 2); ++i) {
    if (read_uint(directory + 2 + 12 * i, 2) == kOrientationTag) return read_uint(directory + 10 + 12 * i, 2);
  }
  return 1;
}

}  // namespace

/// libjpeg's callbacks may leave by an exception, as they may by `longjmp`: `info` owns all of the library's memory.
struct JpegReader::Decoder {
  jpeg_decompress_struct info{};
  jpeg_error_mgr errors{};
  jpeg_progress_mgr progress{};
  std::string warning;

  Decoder() {
    info.err = libjpeg::jpeg_std_error(&errors);
    info.client_data = &warning;
    errors.error_exit = [](j_common_ptr common) { throw Error("bad JPEG: " + libjpeg::format_message(common)); };
    // The default `emit_message` calls this for the first warning only.
    errors.output_message = [](j_common_ptr common) {
      *static_cast<std::string*>(common->client_data) = libjpeg::format_message(common);
    };
    progress.progress_monitor = [](j_common_ptr common) {
      check_deadline();
      if (reinterpret_cast<j_decompress_ptr>(common)->input_scan_number > kMaxScanCount)
        throw Error("the JPEG's scan count is over the limit of " + std::to_string(kMaxScanCount));
    };
    jpeg_CreateDecompress(&info, JPEG_LIB_VERSION, sizeof(info));
    info.progress = &progress;
  }
  Decoder(const Decoder&) = delete;
  Decoder& operator=(const Decoder&) = delete;
  ~Decoder() { jpeg_destroy_decompress(&info); }
};

JpegReader::JpegReader(std::string_view bytes) : decoder_(std::make_unique<Decoder>()) {
  jpeg_decompress_struct& info = decoder_->info;
  jpeg_mem_src(&info, reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size());
  for (const int marker : {kExifMarker, kColorProfileMarker}) jpeg_save_markers(&info, marker, 0xffff);
  jpeg_read_header(&info, TRUE);
}

JpegReader::~JpegReader() = default;

int JpegReader::get_width() const {
  return static_cast<int>(decoder_->info.image_width);
}

int JpegReader::get_height() const {
  return static_cast<int>(decoder_->info.image_height);
}

ColorModel JpegReader::get_color_model() const {
  const int component_count = decoder_->info.num_components;
  return component_count == 1 ? ColorModel::kGrayAlpha : component_count == 4 ? ColorModel::kCmyk : ColorModel::kRgba;
}

int JpegReader::get_max_level() const {
  return has_fractional_sampling(decoder_->info) ? 0 : 3;
}

std::string JpegReader::read_color_profile() {
  JOCTET* data = nullptr;
  unsigned size = 0;
  if (jpeg_read_icc_profile(&decoder_->info, &data, &size) == FALSE) return {};
  const std::unique_ptr<JOCTET, void (*)(void*)> owner(data, std::free);
  return {reinterpret_cast<const char*>(data), size};
}

unsigned JpegReader::read_orientation() const {
  constexpr std::string_view kExifHeader("Exif\0\0", 6);
  for (jpeg_saved_marker_ptr marker = decoder_->info.marker_list; marker != nullptr; marker = marker->next) {
    const std::string_view data(reinterpret_cast<const char*>(marker->data), marker->data_length);
    if (data.starts_with(kExifHeader)) return read_tiff_orientation(data.substr(kExifHeader.size()));
  }
  return 1;
}

Bitmap JpegReader::read_pixels(int level) {
  jpeg_decompress_struct& info = decoder_->info;
  info.out_color_space = get_color_model() == ColorModel::kCmyk ? JCS_CMYK : JCS_EXT_RGBA;
  info.scale_num = 1;
  info.scale_denom = 1U << level;
  info.raw_data_out = has_fractional_sampling(info) && info.jpeg_color_space != JCS_UNKNOWN ? TRUE : FALSE;
  jpeg_start_decompress(&info);
  Bitmap bitmap{static_cast<int>(info.output_width), static_cast<int>(info.output_height),
                std::vector<Pixel>(static_cast<std::size_t>(info.output_width) * info.output_height)};
  if (info.raw_data_out == TRUE) read_raw_components(info, bitmap);
  while (info.output_scanline < info.output_height) {
    auto* row =
        reinterpret_cast<JSAMPROW>(&bitmap.pixels[static_cast<std::size_t>(info.output_scanline) * bitmap.width]);
    jpeg_read_scanlines(&info, &row, 1);
  }
  return bitmap;
}

const std::string& JpegReader::get_warning() const {
  return decoder_->warning;
}

}  // namespace kerf
