#include "mesh/clamp_mesh.h"

#include <algorithm>
#include <map>
#include <utility>

#include "mesh/mesh.h"

namespace kerf {
namespace {

/// Splits the triangles that cross the plane where coordinate `axis` equals `position`.
void split_triangles(Mesh& mesh, int axis, double position) {
  std::map<std::pair<std::uint32_t, std::uint32_t>, std::uint32_t> crossing_indices;
  const auto get_offset = [&](std::uint32_t index) { return mesh.vertices[index][axis] - position; };
  const auto add_crossing = [&](std::uint32_t from, std::uint32_t to) {
    const auto [entry, is_new] = crossing_indices.try_emplace(std::minmax(from, to), mesh.vertices.size());
    if (is_new) {
      const double fraction = get_offset(from) / (get_offset(from) - get_offset(to));
      Vec3 crossing = mesh.vertices[from] + fraction * (mesh.vertices[to] - mesh.vertices[from]);
      crossing[axis] = position;
      mesh.vertices.push_back(crossing);
    }
    return entry->second;
  };
  // A split at one edge may leave another crossing edge, in this triangle or in the appended one.
  for (std::size_t index = 0; index < mesh.triangles.size(); ++index) {
    for (int corner = 0; corner < 3; ++corner) {
      const Triangle triangle = mesh.triangles[index];
      const std::uint32_t from = triangle[corner], to = triangle[(corner + 1) % 3];
      if (get_offset(from) * get_offset(to) >= 0) continue;
      const std::uint32_t crossing = add_crossing(from, to);
      mesh.triangles[index][(corner + 1) % 3] = crossing;
      mesh.triangles.push_back({crossing, to, triangle[(corner + 2) % 3]});
    }
  }
}

}  // namespace

Mesh clamp_mesh(Mesh mesh, const Box& box) {
  for (int axis = 0; axis < 3; ++axis) {
    split_triangles(mesh, axis, box.low[axis]);
    split_triangles(mesh, axis, box.high[axis]);
    for (Vec3& vertex : mesh.vertices) vertex[axis] = std::clamp(vertex[axis], box.low[axis], box.high[axis]);
  }
  weld_vertices(mesh);
  return mesh;
}

}  // namespace kerf
