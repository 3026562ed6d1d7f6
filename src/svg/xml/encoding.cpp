#include "svg/xml/encoding.h"

#include <iconv.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdint>
#include <format>
#include <memory>
#include <span>

#include <isa-l/igzip_lib.h>

#include "kerf/error.h"
#include "support/deadline.h"
#include "support/memory/huge_page_allocator.h"
#include "support/memory/memory_budget.h"
#include "support/strings/css_text.h"

namespace kerf::svg {
namespace {

constexpr std::string_view kGzipMagic = "\x1F\x8B";
constexpr std::size_t kMaxDeflateRatio = 1032;
constexpr std::size_t kMaxTrustedBytes = std::size_t{64} << 20;

/// Decompresses as much as fits into `output`, and returns the total decompressed size.
std::size_t inflate_into(std::span<char> output, std::string_view compressed, const std::string& file) {
  std::size_t size = 0;
  const auto state = std::make_unique_for_overwrite<inflate_state>();
  // A chunk of this size is still in the cache when its checksum is computed.
  constexpr std::size_t kChunkBytes = 1 << 18;
  const auto discarded_chunk = std::make_unique_for_overwrite<char[]>(kChunkBytes);
  while (compressed.starts_with(kGzipMagic)) {
    isal_inflate_init(state.get());
    state->crc_flag = ISAL_GZIP;
    state->next_in = reinterpret_cast<std::uint8_t*>(const_cast<char*>(compressed.data()));
    state->avail_in = compressed.size();
    while (state->block_state != ISAL_BLOCK_FINISH) {
      const std::span<char> chunk = size < output.size()
                                        ? output.subspan(size, std::min(output.size() - size, kChunkBytes))
                                        : std::span(discarded_chunk.get(), kChunkBytes);
      state->next_out = reinterpret_cast<std::uint8_t*>(chunk.data());
      state->avail_out = chunk.size();
      if (isal_inflate(state.get()) != ISAL_DECOMP_OK ||
          (state->avail_out == chunk.size() && state->block_state != ISAL_BLOCK_FINISH)) {
        throw Error("the gzip data is corrupt or truncated", {file});
      }
      size += chunk.size() - state->avail_out;
      if (size >> 31 != 0) throw Error("the decompressed file size exceeds the limit of 2 GiB", {file});
      check_deadline();
    }
    compressed.remove_prefix(compressed.size() - state->avail_in);
  }
  return size;
}

std::string decompress_gzip(std::string_view compressed, const std::string& file) {
  // The gzip trailer gives the size, unless the file is corrupt or has several members. If the size is too small, a
  // second pass runs with the measured size.
  std::size_t expected_size = 0;
  for (std::size_t i = 1; i <= 4 && i <= compressed.size(); ++i) {
    expected_size = expected_size << 8 | static_cast<unsigned char>(compressed[compressed.size() - i]);
  }
  if (expected_size > compressed.size() * kMaxDeflateRatio) expected_size = 0;
  // The last bytes of a truncated file are no size, so a large one is measured instead.
  if (expected_size > kMaxTrustedBytes) expected_size = 0;
  while (true) {
    std::string bytes;
    check_memory(static_cast<double>(expected_size), "the decompressed file");
    reserve_with_huge_pages(bytes, expected_size);
    bytes.resize_and_overwrite(expected_size, [&](char* /*data*/, std::size_t /*size*/) { return expected_size; });
    expected_size = inflate_into(bytes, compressed, file);
    if (expected_size > bytes.size()) continue;
    bytes.resize(expected_size);
    return bytes;
  }
}

/// Returns the iconv name of the encoding of `xml`, or an empty string for UTF-8.
std::string detect_encoding(std::string_view xml) {
  using namespace std::string_view_literals;
  if (xml.starts_with("\xFF\xFE\0\0"sv) || xml.starts_with("\0\0\xFE\xFF"sv)) return "utf-32";
  if (xml.starts_with("\xFF\xFE") || xml.starts_with("\xFE\xFF")) return "utf-16";
  if (xml.starts_with("<\0"sv)) return "utf-16le";
  if (xml.starts_with("\0<"sv)) return "utf-16be";
  if (!xml.starts_with("<?xml")) return {};
  std::string_view declaration = xml.substr(0, xml.find("?>"));
  const std::size_t quote = declaration.find_first_of("\"'", declaration.find("encoding"));
  if (quote == std::string_view::npos) return {};
  declaration.remove_prefix(quote + 1);
  const std::string name = to_lower_case(declaration.substr(0, declaration.find_first_of("\"'/")));
  // A declaration that is readable as single bytes is not UTF-16, even if it declares that encoding.
  return name.starts_with("utf") || name.ends_with("ascii") ? "" : name;
}

std::string convert_to_utf8(std::string& bytes, const std::string& encoding, const std::string& file) {
  iconv_t handle = iconv_open("utf-8", encoding.c_str());
  if (reinterpret_cast<std::intptr_t>(handle) == -1) {
    throw Error(std::format("the encoding '{:.40}' is unknown", encoding), {file});
  }
  const std::unique_ptr<void, int (*)(iconv_t)> handle_guard(handle, iconv_close);
  std::string text;
  char* in = bytes.data();
  for (std::size_t input_remaining = bytes.size(); input_remaining > 0;) {
    std::array<char, 1 << 14> chunk;
    char* out = chunk.data();
    std::size_t output_remaining = chunk.size();
    if (iconv(handle, &in, &input_remaining, &out, &output_remaining) == static_cast<std::size_t>(-1) &&
        errno != E2BIG) {
      throw Error(std::format("the byte at offset {} is not valid in the encoding '{}'", in - bytes.data(), encoding),
                  {file});
    }
    text.append(chunk.data(), out);
  }
  return text;
}

}  // namespace

std::string decode_xml_to_utf8(std::string bytes, const std::string& file) {
  if (bytes.starts_with(kGzipMagic)) bytes = decompress_gzip(bytes, file);
  if (const std::string encoding = detect_encoding(bytes); !encoding.empty())
    bytes = convert_to_utf8(bytes, encoding, file);
  if (bytes.size() >> 31 != 0) {
    throw Error(std::format("the text size of {} bytes exceeds the limit of 2 GiB", bytes.size()), {file});
  }
  return bytes;
}

}  // namespace kerf::svg
