#include "svg/html/sizing.h"

#include <algorithm>

namespace kerf::svg {

void resolve_edges(Box& box, double containing_width) {
  if (!box.is_cell) box.margin = box.resolve_insets("margin-top", containing_width);
  if (box.kind != Box::Kind::kTable || !box.has_collapsed_borders)
    box.padding = box.resolve_insets("padding-top", containing_width);
}

std::optional<double> resolve_box_size(const Box& box, Name name, Axis axis, std::optional<double> containing_size) {
  const std::optional<double> size = box.resolve_length(name, containing_size);
  if (!size || *size < 0) return std::nullopt;
  const double frame = get_component(box.get_frame().get_total(), axis);
  return box["box-sizing"].is_keyword("border-box") ? std::max(*size, frame) : *size + frame;
}

double clamp_box_size(const Box& box, double size, Axis axis, std::optional<double> containing_size) {
  const auto resolve_limit = [&](Name horizontal, Name vertical) {
    return resolve_box_size(box, axis == Axis::kHorizontal ? horizontal : vertical, axis, containing_size);
  };
  return std::max(std::min(size, resolve_limit("max-width", "max-height").value_or(size)),
                  resolve_limit("min-width", "min-height").value_or(get_component(box.get_frame().get_total(), axis)));
}

double compute_replaced_width(const Box& box, std::optional<double> containing_height) {
  if (!(box.natural_size.y > 0)) return box.natural_size.x;
  const double frame = box.get_frame().get_total().y;
  const double height =
      resolve_box_size(box, "height", Axis::kVertical, containing_height).value_or(box.natural_size.y + frame);
  return (clamp_box_size(box, height, Axis::kVertical, containing_height) - frame) * box.natural_size.x /
         box.natural_size.y;
}

std::optional<double> resolve_auto_margins(const Box& box, Name start_margin, Name end_margin, double free_space) {
  const bool is_end_auto = box[end_margin].is_keyword("auto");
  if (box[start_margin].is_keyword("auto")) return std::max(free_space, 0.0) / (is_end_auto ? 2 : 1);
  return is_end_auto ? std::optional(0.0) : std::nullopt;
}

}  // namespace kerf::svg
