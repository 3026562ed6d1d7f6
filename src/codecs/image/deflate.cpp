#include "codecs/image/deflate.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include <isa-l/igzip_lib.h>

#include "kerf/error.h"

namespace kerf {
namespace {

static_assert(std::endian::native == std::endian::little && IGZIP_DECODE_OFFSET == 0);

constexpr int kEndOfBlock = 256;

/// Writes bits, least significant first. It may write up to 8 bytes past `get_end()`.
class BitWriter {
 public:
  explicit BitWriter(char* bytes) : end_(bytes) {}

  /// `count` must be at most 56.
  void write_bits(std::uint64_t bits, std::uint32_t count) {
    pending_ |= bits << pending_count_;
    pending_count_ += count;
    std::memcpy(end_, &pending_, sizeof pending_);
    end_ += pending_count_ / 8;
    pending_ >>= pending_count_ & ~7U;
    pending_count_ %= 8;
  }

  void align_to_byte() { write_bits(0, -pending_count_ % 8); }
  char* get_end() const { return end_; }

 private:
  std::uint64_t pending_ = 0;
  std::uint32_t pending_count_ = 0;
  char* end_;
};

using TokenCounts = std::array<std::uint32_t, kTokenKindCount>;

TokenCounts count_tokens(std::span<const DeflateToken> tokens) {
  TokenCounts counts{};
  for (const DeflateToken token : tokens) ++counts[token & 0xffff];
  return counts;
}

isal_hufftables build_huffman_codes(const TokenCounts& counts) {
  isal_huff_histogram histogram{};
  std::copy_n(counts.begin(), kFirstLengthToken, histogram.lit_len_histogram);
  std::copy(counts.begin() + kFirstDistanceToken, counts.end(), histogram.dist_histogram);
  histogram.lit_len_histogram[kEndOfBlock] = 1;
  // `kMaxMatchLength` has a dedicated symbol, after the other length symbols.
  for (std::uint32_t length = 0; length < 256; ++length) {
    histogram.lit_len_histogram[kEndOfBlock + 1 + DeflateSymbol(length, 2).symbol + (length + 1) / 256] +=
        counts[kFirstLengthToken + length];
  }
  isal_hufftables codes;
  if (isal_create_hufftables_subset(&codes, &histogram) != 0)
    throw Error("cannot build the Huffman tables for the PNG");
  return codes;
}

/// The bits of a token. A distance's extra bits follow the first `code_bit_count`, and make `bit_count` in all.
struct TokenCode {
  std::uint32_t bits;
  std::uint16_t code_bit_count, bit_count;
};

TokenCode get_token_code(const isal_hufftables& codes, std::uint32_t kind) {
  if (kind < kFirstLengthToken) return {codes.lit_table[kind], 0, codes.lit_table_sizes[kind]};
  if (kind < kFirstDistanceToken) {
    const std::uint32_t packed_code = codes.len_table[kind - kFirstLengthToken];
    return {packed_code / 32, 0, static_cast<std::uint16_t>(packed_code % 32)};
  }
  const std::uint32_t symbol = kind - kFirstDistanceToken;
  return {codes.dcodes[symbol], codes.dcodes_sizes[symbol],
          static_cast<std::uint16_t>(codes.dcodes_sizes[symbol] + std::max(symbol / 2, 1U) - 1)};
}

}  // namespace

std::string write_deflate_block(std::span<const DeflateToken> tokens, bool is_final) {
  const TokenCounts counts = count_tokens(tokens);
  isal_hufftables codes = build_huffman_codes(counts);
  std::array<TokenCode, kTokenKindCount> token_codes;
  std::size_t bit_count = 0;
  for (std::uint32_t kind = 0; kind < kTokenKindCount; ++kind) {
    token_codes[kind] = get_token_code(codes, kind);
    bit_count += std::size_t{counts[kind]} * token_codes[kind].bit_count;
  }

  std::string block(codes.deflate_hdr_count + bit_count / 8 + 32, 0);
  BitWriter out(block.data());
  codes.deflate_hdr[0] = (codes.deflate_hdr[0] & ~1) | (is_final ? 1 : 0);
  for (std::uint32_t i = 0; i < codes.deflate_hdr_count; ++i) out.write_bits(codes.deflate_hdr[i], 8);
  out.write_bits(codes.deflate_hdr[codes.deflate_hdr_count], codes.deflate_hdr_extra_bits);
  // A token has at most 28 bits, so two fit in one write.
  const auto encode_token = [&](DeflateToken token) {
    const TokenCode& code = token_codes[token & 0xffff];
    return std::pair<std::uint64_t, std::uint32_t>(code.bits | token >> 16 << code.code_bit_count, code.bit_count);
  };
  for (; tokens.size() >= 2; tokens = tokens.subspan(2)) {
    const auto [first_bits, first_count] = encode_token(tokens[0]);
    const auto [second_bits, second_count] = encode_token(tokens[1]);
    out.write_bits(first_bits | second_bits << first_count, first_count + second_count);
  }
  if (!tokens.empty()) out.write_bits(encode_token(tokens[0]).first, encode_token(tokens[0]).second);
  out.write_bits(codes.lit_table[kEndOfBlock], codes.lit_table_sizes[kEndOfBlock]);
  // An empty stored block (a sync flush) aligns the stream to a byte boundary.
  if (!is_final) out.write_bits(0, 3);
  out.align_to_byte();
  if (!is_final) out.write_bits(0xffff0000, 32);
  block.resize(out.get_end() - block.data());
  return block;
}

}  // namespace kerf
