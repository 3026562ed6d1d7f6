#include "mesh_input/dxf_solid.h"

#include <algorithm>
#include <format>
#include <span>
#include <utility>

#include "kerf/error.h"
#include "mesh/extrude.h"
#include "mesh/surface_shape.h"

namespace kerf {
namespace {

// Fractions of the drawing's diagonal. A slab is 1 mm thick, like any 2D shape, unless it would dwarf the drawing.
constexpr double kMaxThicknessFraction = 0.05;
constexpr double kLineWidthFraction = 1.0 / 400;
/// Contrasts with the solid color and the background of light and dark color schemes.
constexpr Color kOpenLineColor = Color::from_rgb(0x3070d0);

/// Returns a box with square caps around each of `lines`.
Mesh make_line_bars(std::span<const std::array<Vec2, 2>> lines, double width, double height) {
  // The bits of a corner's index select its end, its side and its height.
  constexpr std::uint32_t kFaces[6][4] = {{0, 2, 3, 1}, {4, 5, 7, 6}, {0, 1, 5, 4},
                                          {2, 6, 7, 3}, {0, 4, 6, 2}, {1, 3, 7, 5}};
  Mesh mesh;
  for (const auto& [from, to] : lines) {
    const Vec2 tangent = glm::normalize(to - from) * (width / 2);
    const Vec2 normal(-tangent.y, tangent.x);
    const auto first = static_cast<std::uint32_t>(mesh.vertices.size());
    for (int corner = 0; corner < 8; ++corner) {
      const Vec2 point = (corner & 1 ? to + tangent : from - tangent) + (corner & 2 ? normal : -normal);
      mesh.vertices.emplace_back(point, corner & 4 ? height / 2 : -height / 2);
    }
    for (const auto& [a, b, c, d] : kFaces) {
      mesh.triangles.push_back({first + a, first + b, first + c});
      mesh.triangles.push_back({first + a, first + c, first + d});
    }
  }
  return mesh;
}

SolidPtr make_outline_solid(DxfDrawing& drawing) {
  auto& [contours, lines] = drawing.outlines;
  if (contours.empty() && lines.empty()) return nullptr;
  const double diagonal = glm::length(drawing.bounds.size());
  if (!(diagonal > 1e-30 && diagonal < 1e30))
    throw Error(std::format("the size of the drawing must be in (1e-30, 1e30) units, got {:g}", diagonal));
  const double thickness = std::min(1 / drawing.unit_length, kMaxThicknessFraction * diagonal);
  // Shapes are relative to the center and the size of the drawing, which may be tiny or far from the origin.
  const Vec2 center(drawing.bounds.get_center());
  for (Contour& contour : contours) {
    for (Vec2& point : contour) point = (point - center) / diagonal;
  }
  for (auto& line : lines) {
    for (Vec2& point : line) point = (point - center) / diagonal;
  }
  const PolygonSet polygons = fill_contours(std::move(contours), FillRule::kEvenOdd);
  const SolidPtr slab = polygons.empty() ? nullptr : make_solid(make_unit_prism(polygons));
  // The bars rise above the slab, so that lines on it are visible.
  const SolidPtr bars = make_solid(
      make_surface_shape(make_line_bars(lines, kLineWidthFraction, thickness / diagonal + kLineWidthFraction)));
  return apply_transform(
      Affine::from_scale(Vec3(diagonal * drawing.unit_length), Vec3(center * drawing.unit_length, 0)),
      combine_operands(Boolean::kUnion, {apply_transform(Affine::from_scale({1, 1, thickness / diagonal}), slab),
                                         apply_color(kOpenLineColor, bars)}));
}

}  // namespace

SolidPtr make_dxf_solid(DxfDrawing drawing) {
  const SolidPtr faces = make_solid(make_surface_shape(std::move(drawing.faces)));
  return combine_operands(Boolean::kUnion, {make_outline_solid(drawing),
                                            apply_transform(Affine::from_scale(Vec3(drawing.unit_length)), faces)});
}

bool is_flat_drawing(const DxfDrawing& drawing) {
  Box bounds;
  for (const Vec3& vertex : drawing.faces.vertices) bounds.add(vertex);
  return bounds.empty() || bounds.size().z <= 1e-4 * glm::length(bounds.size());
}

}  // namespace kerf
