#include "common/measured_solid.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <stdexcept>
#include <variant>

#include "mesh/implicit_shapes.h"

namespace kerf::testing {
namespace {

/// Sums the signed face crossings of a ray from `point`, in an arbitrary direction that no test model is aligned with.
int compute_winding_number(const Mesh& mesh, const Vec3& point) {
  const Vec3 ray(0.2137, 0.3719, 0.9033);
  int winding = 0;
  for (const Triangle& triangle : mesh.triangles) {
    const Vec3 a = mesh.vertices[triangle[0]] - point;
    const Vec3 b = mesh.vertices[triangle[1]] - point;
    const Vec3 c = mesh.vertices[triangle[2]] - point;
    const double orientation = glm::dot(glm::cross(a, b), c);
    const auto is_inside_edge = [&](const Vec3& u, const Vec3& v) {
      return orientation * glm::dot(glm::cross(u, v), ray) > 0;
    };
    if (is_inside_edge(a, b) && is_inside_edge(b, c) && is_inside_edge(c, a)) winding += orientation > 0 ? 1 : -1;
  }
  return winding;
}

void collect_leaves(const SolidNode& node, Affine transform, Leaf inherited, std::vector<Leaf>& leaves) {
  if (const auto* local_transform = std::get_if<Affine>(&node.content)) transform = transform * *local_transform;
  if (const auto* color = std::get_if<Color>(&node.content); color && !inherited.color) inherited.color = *color;
  if (const auto* modifier = std::get_if<Modifier>(&node.content)) {
    inherited.background |= *modifier == Modifier::kBackground;
    inherited.highlight |= *modifier == Modifier::kHighlight;
  }
  if (const auto* shape = std::get_if<ShapePtr>(&node.content)) {
    inherited.shape = get_explicit_shape(*shape);
    for (const Vec3& vertex : inherited.shape->mesh.vertices) inherited.bounds.add(transform(vertex));
    leaves.push_back(inherited);
  }
  for (const SolidPtr& child : node.children) collect_leaves(*child, transform, inherited, leaves);
}

}  // namespace

MeasuredSolid::MeasuredSolid(const SolidPtr& solid) : root_(solid ? build_node(*solid, {}) : Node{}) {}

MeasuredSolid::Node MeasuredSolid::build_node(const SolidNode& solid, const Affine& transform) {
  Node node;
  if (const auto* modifier = std::get_if<Modifier>(&solid.content); modifier && *modifier == Modifier::kBackground)
    return node;
  if (const auto* shape = std::get_if<ShapePtr>(&solid.content)) {
    node = {.shape = get_explicit_shape(*shape), .transform = transform, .inverse_transform = transform.inverse()};
    for (const Vec3& vertex : node.shape->mesh.vertices) node.bounds.add(transform(vertex));
  }
  if (const auto* operation = std::get_if<Boolean>(&solid.content)) node.operation = *operation;
  const auto* local_transform = std::get_if<Affine>(&solid.content);
  for (const SolidPtr& child : solid.children) {
    node.children.push_back(build_node(*child, local_transform ? transform * *local_transform : transform));
    if (node.operation != Boolean::kDifference || node.children.size() == 1)
      node.bounds.add(node.children.back().bounds);
  }
  return node;
}

bool MeasuredSolid::contains(const Node& node, const Vec3& point) {
  if (!node.bounds.overlaps({point, point})) return false;
  if (node.shape) {
    const Vec3 local = node.inverse_transform(point);
    if (!node.shape->is_convex()) return compute_winding_number(node.shape->mesh, local) > 0;
    return std::ranges::all_of(node.shape->planes,
                               [&](const Plane& plane) { return plane.get_signed_distance(local) <= 0; });
  }
  const auto contains_point = [&](const Node& child) { return contains(child, point); };
  const auto& children = node.children;
  if (node.operation == Boolean::kUnion) return std::ranges::any_of(children, contains_point);
  if (node.operation == Boolean::kIntersection) return std::ranges::all_of(children, contains_point);
  return contains_point(children.front()) && std::none_of(children.begin() + 1, children.end(), contains_point);
}

double MeasuredSolid::compute_volume(const Node& node) {
  if (node.operation != Boolean::kUnion)
    throw std::logic_error("compute_volume requires a union; use estimate_volume for other Booleans");
  double sum = 0;
  for (const Node& child : node.children) sum += compute_volume(child);
  if (!node.shape) return sum;
  const auto& [vertices, triangles] = node.shape->mesh;
  for (const auto& [a, b, c] : triangles) sum += glm::dot(glm::cross(vertices[a], vertices[b]), vertices[c]) / 6;
  return sum * std::abs(glm::determinant(node.transform.linear));
}

double MeasuredSolid::estimate_volume() const {
  if (get_bounds().empty()) return 0;
  // A low-discrepancy additive recurrence covers the box more evenly than random points do.
  constexpr int kSampleCount = 10'000;
  const Vec3 step(0.8191725133961645, 0.6710436067037893, 0.5497004779019703);
  const Vec3 size = get_bounds().size();
  int inside_count = 0;
  for (int i = 1; i <= kSampleCount; ++i)
    inside_count += contains(get_bounds().low + size * glm::fract(step * (1.0 * i))) ? 1 : 0;
  return size.x * size.y * size.z * inside_count / kSampleCount;
}

std::vector<Leaf> collect_leaves(const Model& model) {
  std::vector<Leaf> leaves;
  if (model.solid.node()) collect_leaves(*model.solid.node(), {}, {}, leaves);
  return leaves;
}

double compute_polygon_area(int side_count, double radius) {
  return side_count * radius * radius * std::sin(2 * std::numbers::pi / side_count) / 2;
}

}  // namespace kerf::testing
