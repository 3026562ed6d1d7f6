#include "svg/html/block_layout.h"

#include <algorithm>

#include "svg/html/list_markers.h"
#include "svg/html/sizing.h"

namespace kerf::svg {
namespace {

/// Returns the offset of the margin box of `child` in a content box that is `free_space` wider.
double align_block(const Box& container, const Box& child, double free_space) {
  // This value comes from `<center>` and the `align` attribute, which also center blocks.
  const bool is_centered = container["text-align"].is_keyword("-webkit-center") && free_space > 0;
  return resolve_auto_margins(child, "margin-left", "margin-right", free_space)
      .value_or(is_centered                    ? free_space / 2
                : container.is_right_to_left() ? free_space
                                               : 0);
}

}  // namespace

WidthRange compute_block_widths(ConversionContext& context, Box& container) {
  WidthRange widths;
  for (Box& child : container.children) {
    if (child.is_in_flow()) widths.include(compute_width_contribution(context, child));
  }
  return widths;
}

double lay_out_blocks(ConversionContext& context, Box& container, const ContentSize& size, bool is_in_block_flow) {
  const bool can_collapse =
      is_in_block_flow && !container.clips_overflow() && !container["display"].is_keyword("flow-root");
  const Insets frame = container.get_frame();
  bool adjoins_top = can_collapse && frame.top == 0;
  CollapsedMargin pending_margin;
  container.inner_top_margin = container.inner_bottom_margin = {};
  double height = 0;
  for (Box& child : container.children) {
    if (!child.is_in_flow()) {
      child.position = {frame.left, frame.top + height + (adjoins_top ? 0 : pending_margin.get_size())};
      continue;
    }
    lay_out_box(context, child,
                {.containing_width = size.width, .containing_height = size.height, .is_in_block_flow = true});
    pending_margin.include(child.margin.top);
    pending_margin.include(child.inner_top_margin);
    const double top = height + (adjoins_top ? 0 : pending_margin.get_size());
    const double left = child.margin.left + align_block(container, child, size.width - child.get_margin_box_size().x);
    child.position = frame.get_top_left() + Point2{left, top};
    container.include_baselines(child);
    if (!child.margins_collapse_through) {
      if (adjoins_top) container.inner_top_margin = pending_margin;
      adjoins_top = false;
      pending_margin = {};
      height = top + child.size.y;
    }
    pending_margin.include(child.margin.bottom);
    pending_margin.include(child.inner_bottom_margin);
  }
  container.margins_collapse_through = adjoins_top;
  if (adjoins_top) {
    container.inner_top_margin = pending_margin;
  } else if (can_collapse && frame.bottom == 0 && !size.height) {
    container.inner_bottom_margin = pending_margin;
  } else {
    height += pending_margin.get_size();
  }
  if (!container.children.empty() && container.children.front().is_list_marker)
    position_list_marker(context, container.children.front(), container);
  return std::max(height, 0.0);
}

}  // namespace kerf::svg
