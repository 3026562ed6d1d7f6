#pragma once

#include <cstddef>
#include <string_view>

namespace kerf {

/// Returns whether a line may break between the characters at `index - 1` and `index`, neither of which is a space.
/// This is the part of UAX #14 that concerns hyphens, dashes, brackets and East Asian text, as Chromium tailors it.
bool allows_line_break(std::u32string_view text, std::size_t index, bool breaks_between_ideographs);

}  // namespace kerf
