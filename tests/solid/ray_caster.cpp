#include "solid/ray_caster.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <utility>
#include <variant>

#include <glm/ext/matrix_transform.hpp>

#include "mesh/implicit_shapes.h"

namespace kerf::testing {
namespace {

/// Crossings closer than this in depth are merged, which regularizes coincident faces.
constexpr double kDepthEpsilon = 1e-7;

struct Event {
  RayHit hit;
  std::size_t operand_index;
  int winding_delta;
};

/// Sweeps `events` by depth, and returns the hits at which `is_inside(windings)` changes.
template <class Predicate>
std::vector<RayHit> sweep_events(std::vector<Event> events, std::size_t operand_count, Predicate is_inside) {
  std::ranges::sort(events, {}, [](const Event& event) { return event.hit.depth; });
  std::vector<int> windings(operand_count);
  std::vector<RayHit> transitions;
  for (std::size_t i = 0; i < events.size(); ++i) {
    windings[events[i].operand_index] += events[i].winding_delta;
    if (i + 1 < events.size() && events[i + 1].hit.depth - events[i].hit.depth < kDepthEpsilon) continue;
    if (is_inside(windings) != (transitions.size() % 2 == 1)) transitions.push_back(events[i].hit);
  }
  return transitions;
}

}  // namespace

RayCaster::RayCaster(const SolidPtr& solid, const Camera& camera, int width, int height)
    : camera_(camera), width_(width), height_(height) {
  glm::dmat4 rotation(1);
  for (int axis = 0; axis < 3; ++axis) {
    rotation = glm::rotate(rotation, glm::radians(-camera.rotation[axis]), glm::dmat3(1)[axis]);
  }
  const glm::dmat3 linear(rotation);
  const Vec3 target(camera.target[0], camera.target[1], camera.target[2]);
  if (solid) root_ = build_node(*solid, {linear, -(linear * target) - Vec3(0, 0, camera.distance)});
}

RayCaster::Node RayCaster::build_node(const SolidNode& solid, const Affine& transform) {
  Node node;
  if (const auto* shape = std::get_if<ShapePtr>(&solid.content)) {
    const Mesh& mesh = get_explicit_shape(*shape)->mesh;
    for (auto [a, b, c] : mesh.triangles) {
      if (transform.is_mirroring()) std::swap(b, c);
      node.triangles.push_back({transform(mesh.vertices[a]), transform(mesh.vertices[b]), transform(mesh.vertices[c])});
    }
  } else if (const auto* operation = std::get_if<Boolean>(&solid.content)) {
    node.operation = *operation;
    for (const SolidPtr& child : solid.children) node.children.push_back(build_node(*child, transform));
  } else {
    const auto* local_transform = std::get_if<Affine>(&solid.content);
    return build_node(*solid.children.front(), local_transform != nullptr ? transform * *local_transform : transform);
  }
  return node;
}

std::vector<RayHit> RayCaster::find_crossings(const Node& node, const Vec3& origin, const Vec3& direction) {
  std::vector<Event> events;
  for (const auto& [a, b, c] : node.triangles) {
    const auto compute_edge_function = [&](const Vec3& from, const Vec3& to) {
      return glm::dot(glm::cross(from - origin, to - origin), direction);
    };
    const double first_edge = compute_edge_function(a, b);
    if (first_edge * compute_edge_function(b, c) <= 0 || first_edge * compute_edge_function(c, a) <= 0) continue;
    const Vec3 normal = glm::normalize(glm::cross(b - a, c - a));
    const double normal_dot_direction = glm::dot(normal, direction);
    events.push_back({{glm::dot(normal, a - origin) / normal_dot_direction, normal, std::abs(normal_dot_direction)},
                      0,
                      normal_dot_direction < 0 ? 1 : -1});
  }
  for (std::size_t child_index = 0; child_index < node.children.size(); ++child_index) {
    int winding_delta = -1;
    for (const RayHit& hit : find_crossings(node.children[child_index], origin, direction))
      events.push_back({hit, child_index, winding_delta = -winding_delta});
  }
  return sweep_events(
      std::move(events), std::max<std::size_t>(node.children.size(), 1), [&](const std::vector<int>& windings) {
        const auto inside_count =
            static_cast<std::size_t>(std::ranges::count_if(windings, [](int winding) { return winding > 0; }));
        if (node.operation == Boolean::kIntersection) return inside_count == windings.size();
        if (node.operation == Boolean::kDifference) return inside_count == 1 && windings[0] > 0;
        return inside_count > 0;
      });
}

std::vector<RayHit> RayCaster::find_visible_crossings(double x, double y) const {
  const double focal_length_pixels = height_ / 2.0 / std::tan(glm::radians(camera_.field_of_view / 2));
  const Vec3 offset((x - width_ / 2.0) / focal_length_pixels, (height_ / 2.0 - y) / focal_length_pixels, 0);
  const bool is_perspective = camera_.projection == Projection::kPerspective;
  const Vec3 forward(0, 0, -1);
  if (!is_perspective) return find_crossings(root_, offset * camera_.distance, forward);
  std::vector<RayHit> hits = find_crossings(root_, Vec3(0), forward + offset);
  std::erase_if(hits, [](const RayHit& hit) { return hit.depth <= 0; });
  return hits;
}

std::optional<RayHit> RayCaster::cast_ray(double x, double y) const {
  const std::vector<RayHit> hits = find_visible_crossings(x, y);
  return hits.empty() ? std::nullopt : std::optional(hits.front());
}

double compute_brightness(const Vec3& normal) {
  return 0.2 + std::abs(glm::dot(normal, glm::normalize(Vec3(-1, 1, 1))));
}

}  // namespace kerf::testing
