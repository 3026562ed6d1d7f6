// The resolution of CSS font families to installed ones.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "text/font_library.h"

namespace kerf {

/// Returns the installed family that a browser uses for `family`, with `style` changed if that is a PostScript name.
/// Returns `nullopt` if a browser would try the next family.
std::optional<std::string> resolve_css_family(FontLibrary& library, std::string_view family, CssFontStyle& style);

/// Returns a fontconfig name that selects the first of `families` that resolves, or else `serif`, with the later ones
/// as fallbacks.
std::string make_pattern_name(FontLibrary& library, std::span<const std::string_view> families, CssFontStyle style);

}  // namespace kerf
