// The LZ77 stage of the PNG compressor.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <memory>
#include <span>

namespace kerf {

/// A literal, a match length or a match distance. The low half is an index into the ranges below, and the high half is
/// the value of a distance's extra bits.
using DeflateToken = std::uint32_t;

inline constexpr std::uint32_t kMinMatchLength = 3;
inline constexpr std::uint32_t kMaxMatchLength = 258;
inline constexpr std::uint32_t kFirstLengthToken = 256;    ///< That of `kMinMatchLength`. Literals precede it.
inline constexpr std::uint32_t kFirstDistanceToken = 512;  ///< That of deflate's distance symbol 0.
inline constexpr std::uint32_t kTokenKindCount = kFirstDistanceToken + 30;

/// Deflate's 0-based symbol for a 0-based length or distance. Each power of two spans `1 << step_bits` symbols.
struct DeflateSymbol {
  std::uint32_t extra_bit_count, symbol;

  constexpr DeflateSymbol(std::uint32_t value, int step_bits)
      : extra_bit_count(std::bit_width(value | 1U << step_bits) - 1 - step_bits),
        symbol((extra_bit_count << step_bits) + (value >> extra_bit_count)) {}
};

/// Filtered PNG rows, each of which is a filter byte followed by pixels.
struct FilteredRows {
  /// The number of bytes past the end of `bytes` that must be readable.
  static constexpr std::size_t kPadding = 64;

  std::span<const std::uint8_t> bytes;
  std::uint32_t row_bytes;
  int channel_count;
};

/// Finds matches of whole pixels. General matchers encode runs with long distances, or take several times as long as
/// rendering the frame.
class PixelMatcher {
 public:
  /// The result is valid until the next call, and refers to no earlier rows.
  std::span<const DeflateToken> find_tokens(const FilteredRows& rows);

 private:
  static constexpr int kHashBits = 12;
  using HashTable = std::array<std::uint32_t, 1 << kHashBits>;

  template <std::uint32_t kChannelCount>
  DeflateToken* write_tokens(const FilteredRows& rows, DeflateToken* out);

  /// The most recent offset of a pixel, and of two consecutive pixels.
  HashTable pixel_offsets_, pair_offsets_;
  std::unique_ptr<DeflateToken[]> tokens_;
  std::size_t token_capacity_ = 0;
};

}  // namespace kerf
