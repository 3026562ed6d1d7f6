#pragma once

#include <string_view>

#include "svg/css/length.h"

namespace kerf::svg {

/// Returns whether any of `queries` matches a screen of `units.page_size` with a light color scheme. Features other
/// than those of size and color scheme are false.
bool matches_media(std::string_view queries, const UnitSizes& units);

}  // namespace kerf::svg
