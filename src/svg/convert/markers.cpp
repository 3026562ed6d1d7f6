#include "svg/convert/markers.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <numbers>
#include <optional>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "path/path.h"
#include "support/strings/css_text.h"
#include "svg/convert/painting.h"
#include "svg/convert/shapes.h"
#include "svg/convert/structure.h"

namespace kerf::svg {
namespace {

/// A marker position with its tangents. A tangent is zero if there is no segment on that side.
struct Vertex {
  Point2 point;
  Point2 incoming, outgoing;

  double get_angle_degrees() const {
    const auto to_degrees = [](Point2 direction) {
      return std::atan2(direction.y, direction.x) * 180 / std::numbers::pi;
    };
    if (incoming == Point2{} || outgoing == Point2{}) return to_degrees(incoming + outgoing);
    return to_degrees(incoming) + std::remainder(to_degrees(outgoing) - to_degrees(incoming), 360.0) / 2;
  }
};

std::vector<Vertex> collect_marker_vertices(const Path& path, const std::vector<std::uint32_t>& arc_joints) {
  std::vector<Vertex> vertices;
  std::uint32_t index = 0;
  std::size_t subpath_start = 0;
  bool is_within_arc = false;
  for_each_curve(path, [&](Path::Verb verb, std::span<const Point2> control_points) {
    const int degree = static_cast<int>(control_points.size()) - 1;
    const Point2 end = control_points[degree];
    Point2 start_tangent, end_tangent;
    for (int i = 1; i <= degree; ++i) {
      if (start_tangent == Point2{}) start_tangent = control_points[i] - control_points[0];
      if (end_tangent == Point2{}) end_tangent = end - control_points[degree - i];
    }
    if (verb != Path::Verb::kMove && !is_within_arc) {
      // A zero-length segment takes the direction of the previous segment.
      if (start_tangent == Point2{}) start_tangent = end_tangent = vertices.back().incoming;
      vertices.back().outgoing = start_tangent;
    }
    is_within_arc = std::ranges::binary_search(arc_joints, index++);
    if (is_within_arc) return;
    if (verb == Path::Verb::kMove) subpath_start = vertices.size();
    vertices.push_back({end, end_tangent});
    if (verb != Path::Verb::kClose) return;
    // The first and last vertices of a closed subpath are one corner.
    vertices[subpath_start].incoming = end_tangent;
    vertices.back().outgoing = vertices[subpath_start].outgoing;
  });
  return vertices;
}

/// Converts the content of `marker`, with its reference point at the origin.
Placed convert_marker(ConversionContext& context, const Element& marker, const InheritedState& state) {
  const Rectangle viewport{0, 0, context.get_length(marker, state, "markerWidth", Axis::kHorizontal).value_or(3),
                           context.get_length(marker, state, "markerHeight", Axis::kVertical).value_or(3)};
  const std::optional<Rectangle> view_box = parse_view_box(marker["viewBox"]);
  if (!has_area(viewport) || (view_box && !has_area(*view_box))) return {};
  const Transform view_transform =
      view_box ? make_view_box_transform(*view_box, viewport, marker["preserveAspectRatio"]) : Transform{};
  const Rectangle content_box = view_box.value_or(viewport);
  const auto resolve_reference_point = [&](Name name, std::string_view keywords, Axis axis, double low, double high) {
    const int index = find_keyword_index(keywords, marker[name]);
    return index >= 0 ? std::lerp(low, high, index / 2.0) : context.get_length(marker, state, name, axis).value_or(0);
  };
  const Point2 origin = view_transform(
      {resolve_reference_point("refX", "left center right", Axis::kHorizontal, content_box.left, content_box.right),
       resolve_reference_point("refY", "top center bottom", Axis::kVertical, content_box.top, content_box.bottom)});
  const Transform translation = Transform::translation(-origin.x, -origin.y);

  Placed content = instantiate_children(context, marker, state.with_transform(translation * view_transform)).placed;
  content.transform = view_transform * content.transform;
  if (context.clips_overflow(marker, *state.style)) content = clip_to_rectangle(std::move(content), viewport);
  return {std::move(content.drawing), translation * content.transform};
}

}  // namespace

void add_markers(ConversionContext& context, const Element& shape, const Path& path, const InheritedState& state,
                 const Rectangle& bbox, DrawList& out) {
  const std::array links{state["marker-start"].link, state["marker-mid"].link, state["marker-end"].link};
  if (std::ranges::all_of(links, &std::string_view::empty)) return;
  const std::vector<Vertex> vertices = collect_marker_vertices(path, find_arc_joints(context, shape, state));
  if (vertices.empty()) return;
  ContextPaints paints;
  if (context.cascade.uses_context_paint()) paints = resolve_context_paints(context, shape, state, bbox);

  const auto add_marker_range = [&](std::string_view link, std::size_t first_vertex, std::size_t end_vertex,
                                    bool is_start) {
    const Element* marker =
        link.empty() || first_vertex >= end_vertex ? nullptr : context.resolve_link(link, shape, "marker");
    if (!marker) return;
    context.budget.consume_for_attributes(*marker);
    context.budget.consume(shape, (end_vertex - first_vertex) * WorkBudget::kElementCost / 4);
    const std::string_view orient = trim_whitespace((*marker)["orient"]);
    const double fixed_degrees = parse_angle_degrees(orient).value_or(0);
    const double extra_degrees = orient == "auto-start-reverse" && is_start ? 180 : 0;
    const double scale =
        (*marker)["markerUnits"] == "userSpaceOnUse" ? 1 : state.resolve(state["stroke-width"].length, Axis::kDiagonal);
    InheritedState inner_state = context.make_definition_state(*marker, state);
    inner_state.context_paints = &paints;
    for (std::size_t i = first_vertex; i < end_vertex; ++i) {
      const double degrees =
          orient.starts_with("auto") ? vertices[i].get_angle_degrees() + extra_degrees : fixed_degrees;
      const Transform placement = Transform::translation(vertices[i].point.x, vertices[i].point.y) *
                                  Transform::rotation(degrees) * Transform::scaling(scale, scale);
      inner_state.to_page = state.to_page * placement;
      const Placed content = context
                                 .get_instance(InstanceKey::kMarker, *marker, inner_state, {},
                                               [&] { return Instance{convert_marker(context, *marker, inner_state)}; })
                                 .placed;
      if (!content.drawing.empty()) out.push_back({content.drawing, placement * content.transform});
    }
  };
  add_marker_range(links[0], 0, 1, true);
  add_marker_range(links[1], 1, vertices.size() - 1, false);
  add_marker_range(links[2], vertices.size() - 1, vertices.size(), false);
}

}  // namespace kerf::svg
