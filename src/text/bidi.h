#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace kerf {

/// Returns the Unicode bidirectional embedding level of each character of `paragraph`. Odd levels are right-to-left.
std::vector<std::int8_t> compute_embedding_levels(std::u32string_view paragraph, bool right_to_left);

}  // namespace kerf
