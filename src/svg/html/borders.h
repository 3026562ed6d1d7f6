#pragma once

#include "svg/convert/inherited_state.h"
#include "svg/html/box_source.h"

namespace kerf::svg {

/// Returns the outline of `border_box` with the corner radii of `box`, moved inward by `insets`.
Path make_box_outline(const BoxSource& box, const Rectangle& border_box, const Insets& insets = {});

/// Appends the borders of `box`, which have `widths`, to `out`.
void add_borders(const BoxSource& box, const Rectangle& border_box, const Insets& widths, DrawList& out);

}  // namespace kerf::svg
