#include "svg/html/positioned_layout.h"

#include <optional>

#include "svg/html/sizing.h"

namespace kerf::svg {
namespace {

/// `box.position` is the static position on entry. It and `containing_block` are relative to the parent.
void position_absolute_box(ConversionContext& context, Box& box, const Rectangle& containing_block) {
  const double width = containing_block.width();
  const double height = containing_block.height();
  const std::optional<double> left = box.resolve_length("left", width);
  const std::optional<double> right = box.resolve_length("right", width);
  const std::optional<double> top = box.resolve_length("top", height);
  const std::optional<double> bottom = box.resolve_length("bottom", height);
  resolve_edges(box, width);
  const auto compute_stretched_size = [&](Name name, Axis axis, double containing_size, std::optional<double> start,
                                          std::optional<double> end) -> std::optional<double> {
    if (!start || !end || !box[name].is_keyword("auto") || box.kind == Box::Kind::kReplaced) return std::nullopt;
    const double size = containing_size - *start - *end - get_component(box.margin.get_total(), axis);
    return clamp_box_size(box, size, axis, containing_size);
  };
  // An automatic width fits in the space between the offsets.
  const double available_width = box["width"].is_keyword("auto") ? width - left.value_or(0) - right.value_or(0) : width;
  lay_out_box(context, box,
              {.containing_width = available_width,
               .containing_height = height,
               .width = compute_stretched_size("width", Axis::kHorizontal, width, left, right),
               .height = compute_stretched_size("height", Axis::kVertical, height, top, bottom),
               .shrinks_to_fit = true});

  const auto compute_offset = [&](std::optional<double> start, std::optional<double> end, Name start_margin,
                                  Name end_margin, double free_space) -> std::optional<double> {
    if (start && end)
      return *start + resolve_auto_margins(box, start_margin, end_margin, free_space - *start - *end).value_or(0);
    return end ? free_space - *end : start;
  };
  const Point2 origin{containing_block.left, containing_block.top};
  const Point2 free_space = Point2{width, height} - box.get_margin_box_size();
  const Point2 margin_box_size = box.get_margin_box_size();
  const Point2 static_offset =
      box.position - origin -
      Point2{box.static_alignment.x * margin_box_size.x, box.static_alignment.y * margin_box_size.y};
  box.position =
      origin + box.margin.get_top_left() +
      Point2{compute_offset(left, right, "margin-left", "margin-right", free_space.x).value_or(static_offset.x),
             compute_offset(top, bottom, "margin-top", "margin-bottom", free_space.y).value_or(static_offset.y)};
}

}  // namespace

void lay_out_positioned_boxes(ConversionContext& context, Box& box, Rectangle containing_block) {
  if (box.is_positioned() || box["transform"].keyword_index < 0)
    containing_block = box.border.shrink_rectangle({0, 0, box.size.x, box.size.y});
  for (Box& child : box.children) {
    if (child.is_absolute() && !child.is_cell && child.kind != Box::Kind::kRow)
      position_absolute_box(context, child, containing_block);
    lay_out_positioned_boxes(context, child, containing_block.moved(child.position * -1));
  }
}

}  // namespace kerf::svg
