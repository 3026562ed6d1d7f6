// PNG output, still or animated. Strips of rows are filtered and deflated in parallel, and each becomes one chunk.
#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <isa-l/crc.h>
#include <isa-l/igzip_lib.h>

#include "codecs/image/deflate.h"
#include "codecs/image/encoder.h"
#include "codecs/image/straight_alpha.h"
#include "codecs/image/zlib_deflate.h"
#include "support/parallel.h"
#include "support/threading/per_thread.h"

namespace kerf {
namespace {

constexpr std::size_t kStripBytes = std::size_t{512} << 10;
/// The default compressor takes less time for this many strips than starting the thread pool does.
constexpr std::size_t kMaxSerialStripCount = 2;
constexpr std::uint32_t kAdlerModulus = 65521;

enum RowFilter : std::uint8_t { kNone = 0, kSub = 1, kUp = 2 };

/// From this level of zlib on, a strip is compressed with each filter, and the smallest result is kept.
constexpr int kMinFilterSearchLevel = 7;

std::string to_big_endian32(std::uint32_t value) {
  return {static_cast<char>(value >> 24), static_cast<char>(value >> 16), static_cast<char>(value >> 8),
          static_cast<char>(value)};
}

std::string make_png_chunk(std::string_view type, std::string_view content) {
  std::string bytes = to_big_endian32(static_cast<std::uint32_t>(content.size()));
  bytes.reserve(content.size() + 12);
  bytes.append(type).append(content);
  bytes +=
      to_big_endian32(crc32_gzip_refl(0, reinterpret_cast<const unsigned char*>(bytes.data()) + 4, bytes.size() - 4));
  return bytes;
}

/// Returns the difference of each byte of `a` and `b`, modulo 256.
constexpr std::uint32_t subtract_bytes(std::uint32_t a, std::uint32_t b) {
  constexpr std::uint32_t kHighBits = 0x80808080;
  return ((a | kHighBits) - (b & ~kHighBits)) ^ ((a ^ ~b) & kHighBits);
}

/// Flat colors compress best unfiltered. Smooth shading and steep edges compress better with the Up filter. The choice
/// follows from the number of runs in every 16th row, with weights that were fitted to drawings and models.
RowFilter choose_row_filter(const ImageView<Pixel>& image, int first_row, int end_row) {
  constexpr std::int32_t kUnfilteredRunCost = 4, kSmallDifferenceCost = -1, kLargeDifferenceCost = 9;
  std::int64_t up_filter_gain = 0;
  for (int y = first_row + 1; y < end_row; y += 16) {
    const Pixel* row = image.row(y);
    const Pixel* above = image.row(y - 1);
    const auto get_bits = [](const Pixel* pixels, int x) { return std::bit_cast<std::uint32_t>(pixels[x]); };
    for (int x = 1; x < image.width; ++x) {
      const bool starts_run = get_bits(row, x) != get_bits(row, x - 1);
      if (!starts_run && get_bits(above, x) == get_bits(above, x - 1)) continue;
      if (starts_run) up_filter_gain += kUnfilteredRunCost;
      const std::uint32_t difference = subtract_bytes(get_bits(row, x), get_bits(above, x));
      if (difference == subtract_bytes(get_bits(row, x - 1), get_bits(above, x - 1))) continue;
      // A small difference is in [-4, 3] in every channel.
      up_filter_gain -=
          (subtract_bytes(difference, 0xfcfcfcfc) & 0xf8f8f8f8) == 0 ? kSmallDifferenceCost : kLargeDifferenceCost;
    }
  }
  return up_filter_gain > 0 ? kUp : kNone;
}

struct Strip {
  std::string deflated;
  std::uint32_t checksum = 0;
  std::size_t filtered_size = 0;
};

/// A range of the rows of one call of `encode_rows`.
struct StripRows {
  const ImageView<Pixel>& image;
  int first_row, end_row;
  bool ends_frame;
};

class StripEncoder {
 public:
  Strip encode_strip(const StripRows& rows, const PictureFormat& format) {
    if (format.compression_level < kMinFilterSearchLevel)
      return compress_rows(rows, format, choose_row_filter(rows.image, rows.first_row, rows.end_row));
    return std::ranges::min(
        {compress_rows(rows, format, kNone), compress_rows(rows, format, kSub), compress_rows(rows, format, kUp)}, {},
        [](const Strip& strip) { return strip.deflated.size(); });
  }

 private:
  Strip compress_rows(const StripRows& rows, const PictureFormat& format, RowFilter filter) {
    const int channel_count = format.with_alpha ? 4 : 3;
    const std::size_t row_bytes = 1 + static_cast<std::size_t>(rows.image.width) * channel_count;
    const std::size_t size = row_bytes * (rows.end_row - rows.first_row);
    filtered_.resize(std::max(filtered_.size(), size + FilteredRows::kPadding));
    filter_rows(rows, channel_count, row_bytes, filter);
    const std::span<const std::uint8_t> input(filtered_.data(), size);
    return {
        format.compression_level
            ? deflate_with_zlib(input, *format.compression_level, rows.ends_frame)
            : write_deflate_block(matcher_.find_tokens({input, static_cast<std::uint32_t>(row_bytes), channel_count}),
                                  rows.ends_frame),
        isal_adler32(1, filtered_.data(), size), size};
  }

  void filter_rows(const StripRows& rows, int channel_count, std::size_t row_bytes, RowFilter filter) {
    const ImageView<Pixel>& image = rows.image;
    const std::minus<std::uint8_t> subtract;
    row_.resize(row_bytes);
    row_above_.assign(row_bytes, 0);
    if (filter == kUp && rows.first_row > 0)
      unpack_row(image.row(rows.first_row - 1), image.width, channel_count, row_above_.data());
    for (int y = rows.first_row; y < rows.end_row; ++y) {
      std::uint8_t* out = filtered_.data() + (y - rows.first_row) * row_bytes;
      if (y > 0 && std::memcmp(image.row(y), image.row(y - 1), image.width * sizeof(Pixel)) == 0) {
        *out++ = kUp;
        std::fill_n(out, row_bytes - 1, 0);
        continue;
      }
      // Rows of earlier calls are unavailable. `row_above_` is then zero, so row 0 is in effect unfiltered.
      *out++ = y == 0 && filter == kUp ? kNone : filter;
      unpack_row(image.row(y), image.width, channel_count, filter == kNone ? out : row_.data());
      if (filter == kSub) {
        std::transform(row_.begin() + channel_count, row_.end() - 1, row_.begin(),
                       std::copy_n(row_.begin(), channel_count, out), subtract);
      } else if (filter == kUp) {
        std::transform(row_.begin(), row_.end() - 1, row_above_.begin(), out, subtract);
        row_.swap(row_above_);
      }
    }
  }

  PixelMatcher matcher_;
  std::vector<std::uint8_t> filtered_, row_, row_above_;
};

/// Returns the Adler-32 checksum of a prefix followed by `strip`, from the checksums of both.
std::uint32_t combine_adler32(std::uint32_t prefix_checksum, const Strip& strip) {
  const std::uint64_t prefix_sum = (prefix_checksum & 0xffff) + kAdlerModulus - 1;
  const std::uint64_t high =
      ((prefix_checksum >> 16) + (strip.checksum >> 16) + strip.filtered_size * prefix_sum) % kAdlerModulus;
  return static_cast<std::uint32_t>(high << 16 | (prefix_sum + (strip.checksum & 0xffff)) % kAdlerModulus);
}

class PngEncoder : public ImageEncoder {
 public:
  PngEncoder(const PictureFormat& format, ByteSink sink) : format_(format), sink_(std::move(sink)) {}

  void encode_rows(const ImageView<Pixel>& rows, const RowPosition& position) override {
    const int rows_per_strip = static_cast<int>(kStripBytes / (rows.width * sizeof(Pixel))) + 1;
    std::vector<Strip> strips((rows.height + rows_per_strip - 1) / rows_per_strip);
    const auto encode_strip = [&](StripEncoder& encoder, std::size_t index) {
      const int first_row = static_cast<int>(index) * rows_per_strip;
      const int end_row = std::min(first_row + rows_per_strip, rows.height);
      strips[index] =
          encoder.encode_strip({rows, first_row, end_row, position.ends_frame && end_row == rows.height}, format_);
    };
    if (strips.size() <= kMaxSerialStripCount && !format_.compression_level) {
      StripEncoder encoder;
      for (std::size_t index = 0; index < strips.size(); ++index) encode_strip(encoder, index);
    } else {
      parallel_for_index(strips.size(), [&](std::size_t index) { encode_strip(encoders_.get_local(), index); });
    }
    if (position.starts_frame) start_frame(position.frame_index);
    for (const Strip& strip : strips) {
      write_data(position.frame_index, strip.deflated);
      checksum_ = combine_adler32(checksum_, strip);
    }
    if (position.ends_frame) write_data(position.frame_index, to_big_endian32(checksum_));
    if (position.ends_file) sink_(make_png_chunk("IEND", ""));
  }

 private:
  void start_frame(int frame_index) {
    const std::string size = to_big_endian32(format_.width) + to_big_endian32(format_.height);
    if (frame_index == 0) {
      sink_("\x89PNG\r\n\x1a\n" +
            make_png_chunk("IHDR", size + std::string{8, static_cast<char>(format_.with_alpha ? 6 : 2), 0, 0, 0}));
      if (format_.dpi > 0) {
        constexpr double kMetersPerInch = 0.0254;
        const std::string pixels_per_meter = to_big_endian32(
            static_cast<std::uint32_t>(std::clamp<double>(std::round(format_.dpi / kMetersPerInch), 1, INT32_MAX)));
        sink_(make_png_chunk("pHYs", pixels_per_meter + pixels_per_meter + '\1'));
      }
      if (format_.frames > 1) sink_(make_png_chunk("acTL", to_big_endian32(format_.frames) + to_big_endian32(0)));
    }
    if (format_.frames > 1) {
      // Each frame covers the full image and replaces the previous one. The delay is a 16-bit numerator and
      // denominator.
      const std::uint32_t delay_fraction =
          60 << 16 | static_cast<std::uint32_t>(std::lround(60 * format_.frames_per_second));
      sink_(make_png_chunk("fcTL", to_big_endian32(sequence_number_++) + size + std::string(8, 0) +
                                       to_big_endian32(delay_fraction) + std::string(2, 0)));
    }
    write_data(frame_index, "\x78\x01");
    checksum_ = 1;
  }

  void write_data(int frame_index, const std::string& bytes) {
    sink_(frame_index == 0 ? make_png_chunk("IDAT", bytes)
                           : make_png_chunk("fdAT", to_big_endian32(sequence_number_++) + bytes));
  }

  PictureFormat format_;
  ByteSink sink_;
  PerThread<StripEncoder> encoders_;
  std::uint32_t checksum_ = 1;
  std::uint32_t sequence_number_ = 0;
};

}  // namespace

std::unique_ptr<ImageEncoder> make_png_encoder(const PictureFormat& format, ByteSink sink) {
  return std::make_unique<PngEncoder>(format, std::move(sink));
}

}  // namespace kerf
