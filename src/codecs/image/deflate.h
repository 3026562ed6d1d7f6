#pragma once

#include <string>

#include "codecs/image/pixel_matcher.h"

namespace kerf {

/// Returns `tokens` as one deflate block with its own Huffman codes, aligned to a byte. `is_final` ends the stream.
std::string write_deflate_block(std::span<const DeflateToken> tokens, bool is_final);

}  // namespace kerf
