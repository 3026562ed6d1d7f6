#include "codecs/image/pixel_matcher.h"

#include <algorithm>
#include <cstring>
#include <utility>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

namespace kerf {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr std::uint32_t kWindowBytes = 32768;
/// A run of this many bytes is cheaper to encode than a distant match.
constexpr std::uint32_t kLongRunLength = 128;

std::uint64_t load_word(const std::uint8_t* bytes) {
  std::uint64_t word = 0;
  std::memcpy(&word, bytes, sizeof word);
  return word;
}

/// Returns the length of the common prefix of `a` and `b`, up to `max_length`.
inline std::uint32_t compute_match_length(const std::uint8_t* a, const std::uint8_t* b, std::uint32_t max_length) {
  std::uint32_t length = 0;
#ifdef __SSE2__
  const auto get_equal_bits = [&](int index) -> std::uint32_t {
    return _mm_movemask_epi8(_mm_cmpeq_epi8(_mm_loadu_si128(reinterpret_cast<const __m128i*>(a + length) + index),
                                            _mm_loadu_si128(reinterpret_cast<const __m128i*>(b + length) + index)));
  };
  for (; length < max_length; length += 32) {
    if (const std::uint32_t unequal_bits = ~(get_equal_bits(0) | get_equal_bits(1) << 16); unequal_bits != 0)
      return std::min<std::uint32_t>(length + std::countr_zero(unequal_bits), max_length);
  }
#else
  for (; length < max_length; length += 8) {
    if (const std::uint64_t unequal_bits = load_word(a + length) ^ load_word(b + length); unequal_bits != 0)
      return std::min<std::uint32_t>(length + std::countr_zero(unequal_bits) / 8, max_length);
  }
#endif
  return max_length;
}

constexpr DeflateToken make_length_token(std::uint32_t length) {
  return kFirstLengthToken + length - kMinMatchLength;
}

constexpr DeflateToken make_distance_token(std::uint32_t distance) {
  const auto [extra_bit_count, symbol] = DeflateSymbol(distance - 1, 1);
  return (kFirstDistanceToken + symbol) | ((distance - 1) & ((1U << extra_bit_count) - 1)) << 16;
}

/// Returns `if_true` or `if_false` without a branch, for a condition that is unpredictable.
template <class T>
T select_bits(bool condition, T if_true, T if_false) {
  return if_false ^ ((if_true ^ if_false) & -T{condition});
}

}  // namespace

// Each step starts at a pixel that differs from its left neighbor. It writes a match of several pixels if there is one,
// and otherwise that pixel. The run of repeated pixels that follows is a match too.
template <std::uint32_t kChannelCount>
DeflateToken* PixelMatcher::write_tokens(const FilteredRows& rows, DeflateToken* out) {
  const auto keep_pixels = [](std::uint64_t word, int count) { return word << (64 - 8 * kChannelCount * count); };
  const auto hash_word = [](std::uint64_t word) { return word * 0x9e3779b97f4a7c15U >> (64 - kHashBits); };
  const std::uint8_t* bytes = rows.bytes.data();
  const std::uint32_t row_bytes = rows.row_bytes;
  for (std::uint32_t offset = 0, end = row_bytes; end <= rows.bytes.size(); end += row_bytes) {
    const auto measure_match = [&](std::uint32_t start, std::uint32_t distance, std::uint32_t max_length) {
      return compute_match_length(bytes + start, bytes + start - distance, max_length) / kChannelCount * kChannelCount;
    };
    const auto measure_run = [&](std::uint32_t start) -> std::uint32_t {
      if (keep_pixels(load_word(bytes + start) ^ load_word(bytes + start - kChannelCount), 1) != 0) return 0;
      return measure_match(start, kChannelCount, end - start);
    };
    *out++ = bytes[offset++];
    while (offset < end) {
      const std::uint8_t* current = bytes + offset;
      const std::uint64_t word = load_word(current);
      std::uint32_t run_length = measure_run(offset + kChannelCount);
      // A match is used if it extends past the pixel and its run.
      std::uint32_t match_length = kChannelCount + run_length;
      std::uint32_t match_distance = 0;
      if (run_length < kLongRunLength) {
        const auto try_candidate = [&](std::uint32_t candidate) {
          if (keep_pixels(word ^ load_word(bytes + candidate), 2) != 0 || offset - candidate > kWindowBytes) return;
          const std::uint32_t length =
              measure_match(offset, offset - candidate, std::min(end - offset, kMaxMatchLength));
          if (length <= match_length) return;
          match_length = length;
          match_distance = offset - candidate;
        };
        try_candidate(std::exchange(pair_offsets_[hash_word(keep_pixels(word, 2))], offset));
        try_candidate(std::max(offset, row_bytes) - row_bytes);
      }
      const std::uint32_t pixel_offset = std::exchange(pixel_offsets_[hash_word(keep_pixels(word, 1))], offset);
      std::uint32_t run_distance = kChannelCount;
      if (match_distance == 0 && word == 0 && run_length != 0) {
        // Zeros, as the Up filter gives, take one literal byte instead of a pixel.
        *out++ = 0;
        ++offset;
        run_length += kChannelCount - 1;
        run_distance = 1;
      } else if (match_distance != 0) {
        *out++ = make_length_token(match_length);
        *out++ = make_distance_token(match_distance);
        offset += match_length;
        run_length = measure_run(offset);
      } else {
        // Black and translucent pixels have few distinct bytes, since an edge over transparency varies only in alpha.
        const bool is_translucent = kChannelCount == 4 && static_cast<std::uint8_t>(current[3] + 1) > 1;
        const bool has_cheap_literals = ((word & 0xffffff) == 0) | is_translucent;
        const bool is_match = (keep_pixels(word ^ load_word(bytes + pixel_offset), 1) == 0) &
                              (offset - pixel_offset <= kWindowBytes) & !has_cheap_literals;
        const std::uint64_t first_tokens = select_bits<std::uint64_t>(
            is_match,
            make_length_token(kChannelCount) | std::uint64_t{make_distance_token(offset - pixel_offset)} << 32,
            current[0] | std::uint64_t{current[1]} << 32);
        std::memcpy(out, &first_tokens, sizeof first_tokens);
        out[2] = current[2];
        out[3] = current[3];
        out += select_bits(is_match, 2U, kChannelCount);
        offset += kChannelCount;
      }
      offset += run_length;
      while (run_length != 0) {
        const std::uint32_t length =
            run_length <= kMaxMatchLength ? run_length : std::min(run_length - kMinMatchLength, kMaxMatchLength);
        *out++ = make_length_token(length);
        *out++ = make_distance_token(run_distance);
        run_length -= length;
      }
    }
  }
  return out;
}

std::span<const DeflateToken> PixelMatcher::find_tokens(const FilteredRows& rows) {
  // A token stands for at least one byte, and a step may store tokens that it does not keep.
  if (token_capacity_ < rows.bytes.size() + 2) {
    token_capacity_ = rows.bytes.size() + 2;
    tokens_ = std::make_unique_for_overwrite<DeflateToken[]>(token_capacity_);
  }
  pixel_offsets_ = pair_offsets_ = {};
  DeflateToken* first = tokens_.get();
  return {first, rows.channel_count == 3 ? write_tokens<3>(rows, first) : write_tokens<4>(rows, first)};
}

}  // namespace kerf
