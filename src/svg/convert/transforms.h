#pragma once

#include <optional>
#include <string_view>

#include "kerf/path.h"
#include "svg/css/length.h"

namespace kerf::svg {

/// The box and unit sizes that lengths in a transform or position are relative to.
struct ReferenceBox {
  const UnitSizes& units;
  Rectangle box;
  double font_size;
};

/// Parses a transform list in SVG or CSS syntax. Returns `nullopt` if `text` is invalid or unsupported.
std::optional<Transform> parse_transform_list(std::string_view text, const ReferenceBox& reference);

/// Parses a lower-case CSS position, such as `left 20%`.
std::optional<Point2> parse_position(std::string_view text, const ReferenceBox& reference);

/// Returns `nullopt` if `text` is malformed or has a negative size.
std::optional<Rectangle> parse_view_box(std::string_view text);

/// Returns the transform that fits `view_box` to `viewport`, according to `preserve_aspect_ratio`.
Transform make_view_box_transform(const Rectangle& view_box, const Rectangle& viewport,
                                  std::string_view preserve_aspect_ratio);

/// Returns the transform from the unit square to `bbox`.
constexpr Transform make_bbox_transform(const Rectangle& bbox) {
  return {bbox.width(), 0, 0, bbox.height(), bbox.left, bbox.top};
}

constexpr bool has_area(const Rectangle& box) {
  return box.width() > 0 && box.height() > 0;
}

}  // namespace kerf::svg
