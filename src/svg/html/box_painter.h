#pragma once

#include "svg/html/box.h"

namespace kerf::svg {

/// Rounds the edges of `box` to CSS pixels.
Rectangle snap_to_pixels(const Rectangle& box);

/// Appends the background and the content of `root`, the box of a `foreignObject`, to `out`.
void paint_box_tree(ConversionContext& context, const Box& root, const InheritedState& state, DrawList& out);

}  // namespace kerf::svg
