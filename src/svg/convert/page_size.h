#pragma once

#include <optional>

#include "svg/css/style.h"

namespace kerf::svg {

/// Returns `nullopt` unless `root` has a `viewBox` with an area.
std::optional<Rectangle> parse_root_view_box(const Element& root);

/// Returns the page size in pixels. A component is negative if neither `box_style`, which may be null, nor the
/// attributes of `root` determine it.
Point2 resolve_page_size(const Element& root, const UnitSizes& units, double font_size, const BoxStyle* box_style);

/// Returns the page size that media queries test. It depends only on attributes, since it precedes the cascade.
Point2 get_media_size(const Element& root, const UnitSizes& units);

}  // namespace kerf::svg
