#pragma once

#include <cstdint>
#include <span>
#include <string>

namespace kerf {

/// Like `Deflater::deflate`, but by zlib at `level`, which is in [0, 9]. The library is loaded on first use.
std::string deflate_with_zlib(std::span<const std::uint8_t> input, int level, bool is_final);

}  // namespace kerf
