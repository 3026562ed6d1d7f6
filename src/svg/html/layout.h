// The sizing that all boxes share. The formatting contexts and these functions call each other for nested boxes.
#pragma once

#include <optional>

#include "svg/html/box.h"

namespace kerf::svg {

/// What a formatting context tells a child.
struct Constraints {
  double containing_width = 0;
  std::optional<double> containing_height;
  /// If set, these are the size of the border box, whatever the style is.
  std::optional<double> width, height;
  /// Whether `width: auto` is the fit-content width, or fills the containing block.
  bool shrinks_to_fit = false;
  /// Whether the box continues its parent's block formatting context, so that margins can collapse through its edges.
  bool is_in_block_flow = false;
};

/// The content box that a formatting context fills. `height` is set if it is definite.
struct ContentSize {
  double width;
  std::optional<double> height;
};

/// Sets the size, edges and baselines of `box`, and positions its children in flow.
void lay_out_box(ConversionContext& context, Box& box, const Constraints& constraints);

/// Returns the intrinsic widths of the content box of `box`, ignoring its own `width`.
WidthRange get_content_widths(ConversionContext& context, Box& box);

/// Returns the widths that the margin box of `box` contributes to the intrinsic widths of its parent.
WidthRange compute_width_contribution(ConversionContext& context, Box& box);

}  // namespace kerf::svg
