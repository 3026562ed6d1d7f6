#include "mesh/shells.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <numeric>
#include <optional>
#include <utility>
#include <vector>

#include "math/box_tree.h"
#include "mesh/mesh.h"
#include "support/deadline.h"

namespace kerf {
namespace {

/// A connected component of a watertight mesh.
struct Shell {
  std::vector<std::uint32_t> triangles;
  Box bounds;
  double volume = 0;                     ///< Six times the signed volume.
  std::optional<BoxTree> triangle_tree;  ///< Built by the first containment test.
};

std::vector<Shell> find_shells(const Mesh& mesh) {
  std::vector<std::uint32_t> parent(mesh.vertices.size());
  std::iota(parent.begin(), parent.end(), 0);
  const auto find_root = [&](std::uint32_t vertex) {
    while (parent[vertex] != vertex) vertex = parent[vertex] = parent[parent[vertex]];
    return vertex;
  };
  for (const auto& [a, b, c] : mesh.triangles) {
    const std::array roots{find_root(a), find_root(b), find_root(c)};
    for (const std::uint32_t root : roots) parent[root] = std::ranges::min(roots);
  }

  std::vector<Shell> shells;
  std::vector<std::uint32_t> shell_indices(mesh.vertices.size());
  for (std::uint32_t vertex = 0; vertex < parent.size(); ++vertex) {
    shell_indices[vertex] = find_root(vertex) == vertex ? shells.size() : shell_indices[find_root(vertex)];
    if (shell_indices[vertex] == shells.size()) shells.emplace_back();
    shells[shell_indices[vertex]].bounds.add(mesh.vertices[vertex]);
  }
  for (std::uint32_t t = 0; t < mesh.triangles.size(); ++t) {
    Shell& shell = shells[shell_indices[mesh.triangles[t][0]]];
    const auto get_position = [&](int k) { return mesh.vertices[mesh.triangles[t][k]] - shell.bounds.low; };
    shell.volume += glm::dot(get_position(0), glm::cross(get_position(1), get_position(2)));
    shell.triangles.push_back(t);
  }
  return shells;
}

/// Returns whether `shell` has a nonzero winding number at `point`, by counting the crossings of a ray along +z.
bool contains_point(const Mesh& mesh, Shell& shell, const Vec3& point) {
  if (!shell.triangle_tree) {
    std::vector<BoxTree::Item> items;
    for (const std::uint32_t t : shell.triangles) {
      items.push_back({{}, t});
      for (const std::uint32_t vertex : mesh.triangles[t]) items.back().box.add(mesh.vertices[vertex]);
    }
    shell.triangle_tree.emplace(std::move(items));
  }
  int winding = 0;
  shell.triangle_tree->for_each_overlapping({point, {point.x, point.y, kInfinity}}, [&](std::uint32_t t) {
    const auto get_position = [&](int k) { return mesh.vertices[mesh.triangles[t][k % 3]] - point; };
    Vec3 weights;
    double height = 0;
    for (int k = 0; k < 3; ++k) {
      weights[k] = cross(Vec2(get_position(k + 1)), Vec2(get_position(k + 2)));
      height += weights[k] * get_position(k).z;
    }
    if (height > 0 && glm::all(glm::greaterThan(weights, Vec3(0)))) ++winding;
    if (height < 0 && glm::all(glm::lessThan(weights, Vec3(0)))) --winding;
  });
  return winding != 0;
}

/// Tests points just beneath some faces of `inner`, so that the shells may touch.
bool encloses_shell(const Mesh& mesh, Shell& outer, const Shell& inner) {
  constexpr std::size_t kMaxSampleCount = 12;
  // Irregular weights keep the rays off the edges of a symmetric model.
  constexpr Vec3 kBarycentricWeights{0.2718281828, 0.3141592654, 0.4140125518};
  const double inset = std::copysign(1e-6 * glm::length(inner.bounds.size()), inner.volume);
  const std::size_t sample_count = std::min(inner.triangles.size(), kMaxSampleCount);
  for (std::size_t i = 0; i < sample_count; ++i) {
    const Triangle& triangle = mesh.triangles[inner.triangles[i * inner.triangles.size() / sample_count]];
    const Vec3 normal = glm::normalize(compute_area_vector(mesh, triangle));
    const glm::dmat3 vertices(mesh.vertices[triangle[0]], mesh.vertices[triangle[1]], mesh.vertices[triangle[2]]);
    if (is_finite(normal) && !contains_point(mesh, outer, vertices * kBarycentricWeights - normal * inset))
      return false;
  }
  return true;
}

}  // namespace

void orient_shells_outward(Mesh& mesh) {
  std::vector<Shell> shells = find_shells(mesh);
  if (std::ranges::none_of(shells, [](const Shell& shell) { return shell.volume < 0; })) return;

  std::vector<BoxTree::Item> boxes(shells.size());
  for (std::uint32_t i = 0; i < shells.size(); ++i) boxes[i] = {shells[i].bounds, i};
  const BoxTree tree(std::move(boxes));
  std::vector<std::uint32_t> inverted_triangles;
  std::vector<Shell*> candidates;
  for (const Shell& shell : shells) {
    check_deadline();
    candidates.clear();
    tree.for_each_overlapping({shell.bounds.low, shell.bounds.low}, [&](std::uint32_t i) {
      if (std::abs(shells[i].volume) > std::abs(shell.volume) && box_contains(shells[i].bounds, shell.bounds))
        candidates.push_back(&shells[i]);
    });
    std::ranges::sort(candidates, std::greater(), [](const Shell* candidate) { return std::abs(candidate->volume); });
    const auto outermost =
        std::ranges::find_if(candidates, [&](Shell* candidate) { return encloses_shell(mesh, *candidate, shell); });
    if ((outermost != candidates.end() ? (*outermost)->volume : shell.volume) < 0)
      inverted_triangles.insert(inverted_triangles.end(), shell.triangles.begin(), shell.triangles.end());
  }
  for (const std::uint32_t t : inverted_triangles) flip_triangle(mesh.triangles[t]);
}

}  // namespace kerf
