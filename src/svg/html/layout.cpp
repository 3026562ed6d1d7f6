#include "svg/html/layout.h"

#include <algorithm>

#include "svg/html/block_layout.h"
#include "svg/html/flex_layout.h"
#include "svg/html/inline_layout.h"
#include "svg/html/sizing.h"
#include "svg/html/table_layout.h"

namespace kerf::svg {
namespace {

WidthRange compute_content_widths(ConversionContext& context, Box& box) {
  switch (box.kind) {
    case Box::Kind::kParagraph:
      return compute_paragraph_widths(context, box);
    case Box::Kind::kFlex:
      return compute_flex_widths(context, box);
    case Box::Kind::kTable:
      return compute_table_widths(context, box);
    case Box::Kind::kReplaced:
      return WidthRange{} + compute_replaced_width(box, std::nullopt);
    default:
      return compute_block_widths(context, box);
  }
}

/// Returns the intrinsic widths of the border box, narrowed by `width: min-content` or `max-content`.
WidthRange compute_border_box_widths(ConversionContext& context, Box& box) {
  WidthRange widths = get_content_widths(context, box) + box.get_frame().get_total().x;
  if (box["width"].is_keyword("min-content")) widths.max = widths.min;
  if (box["width"].is_keyword("max-content")) widths.min = widths.max;
  return widths;
}

/// Applies the limits of `box` to `width`. A table is never narrower than its content.
double clamp_width(ConversionContext& context, Box& box, double width, std::optional<double> containing_width) {
  width = clamp_box_size(box, width, Axis::kHorizontal, containing_width);
  return box.kind == Box::Kind::kTable ? std::max(width, compute_border_box_widths(context, box).min) : width;
}

double compute_width(ConversionContext& context, Box& box, const Constraints& constraints) {
  double width = constraints.containing_width - box.margin.get_total().x;
  if (const std::optional<double> size =
          resolve_box_size(box, "width", Axis::kHorizontal, constraints.containing_width)) {
    width = *size;
  } else if (box.natural_width_fraction && box["height"].is_keyword("auto")) {
    width *= *box.natural_width_fraction;
  } else if (box.kind == Box::Kind::kReplaced) {
    width = compute_replaced_width(box, constraints.containing_height) + box.get_frame().get_total().x;
  } else if (constraints.shrinks_to_fit || box.kind == Box::Kind::kTable || box["width"].text.ends_with("-content")) {
    const WidthRange widths = compute_border_box_widths(context, box);
    width = std::min(std::max(widths.min, width), widths.max);
  }
  return clamp_width(context, box, width, constraints.containing_width);
}

/// Returns the height of the content.
double lay_out_content(ConversionContext& context, Box& box, const ContentSize& size, bool is_in_block_flow) {
  context.budget.consume(*box.element, WorkBudget::kElementCost);
  box.first_baseline = box.last_baseline = std::nullopt;
  switch (box.kind) {
    case Box::Kind::kParagraph:
      return lay_out_paragraph(context, box, size);
    case Box::Kind::kFlex:
      return lay_out_flex_items(context, box, size);
    case Box::Kind::kTable:
      return lay_out_table(context, box, size);
    case Box::Kind::kReplaced:
      return box.natural_size.x > 0 ? size.width * box.natural_size.y / box.natural_size.x : 0;
    default:
      return lay_out_blocks(context, box, size, is_in_block_flow);
  }
}

}  // namespace

void lay_out_box(ConversionContext& context, Box& box, const Constraints& constraints) {
  resolve_edges(box, constraints.containing_width);
  const Point2 frame = box.get_frame().get_total();
  const auto clamp_height = [&](double height) {
    return clamp_box_size(box, height, Axis::kVertical, constraints.containing_height);
  };
  box.size.x = constraints.width ? *constraints.width : compute_width(context, box, constraints);
  std::optional<double> height = constraints.height;
  // The `height` of a cell is a minimum for its row.
  if (!height && !box.is_cell)
    height = resolve_box_size(box, "height", Axis::kVertical, constraints.containing_height).transform(clamp_height);
  ContentSize size{std::max(box.size.x - frame.x, 0.0),
                   height.transform([&](double outer) { return outer - frame.y; })};
  // A paragraph is anonymous, so percentages in it refer to its parent.
  if (box.kind == Box::Kind::kParagraph) size.height = constraints.containing_height;

  const double content_height = lay_out_content(context, box, size, constraints.is_in_block_flow);
  box.content_height = content_height;
  box.size.y = height.value_or(clamp_height(content_height + frame.y));
  if (box.kind == Box::Kind::kTable) box.size.y = std::max(box.size.y, content_height + frame.y);
  if (box.kind == Box::Kind::kFlex && !height && box.size.y != content_height + frame.y)
    lay_out_content(context, box, {size.width, box.size.y - frame.y}, false);
  box.margins_collapse_through &= box.size.y == 0;
  for (Box& child : box.children)
    child.position = child.position + child.resolve_relative_offset(size.width, size.height);
}

WidthRange get_content_widths(ConversionContext& context, Box& box) {
  if (!box.cached_content_widths) box.cached_content_widths = compute_content_widths(context, box);
  return *box.cached_content_widths;
}

WidthRange compute_width_contribution(ConversionContext& context, Box& box) {
  resolve_edges(box, 0);
  const std::optional<double> width = resolve_box_size(box, "width", Axis::kHorizontal, std::nullopt);
  WidthRange widths = width ? WidthRange{*width, *width} : compute_border_box_widths(context, box);
  // A replaced box with a percentage width is compressible.
  if (box.kind == Box::Kind::kReplaced && (box["width"].length.fraction != 0 || box["max-width"].length.fraction != 0))
    widths.min = 0;
  return WidthRange{clamp_width(context, box, widths.min, std::nullopt),
                    clamp_width(context, box, widths.max, std::nullopt)} +
         box.margin.get_total().x;
}

}  // namespace kerf::svg
