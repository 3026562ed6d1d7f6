#include "mesh/mesh_repair.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <set>
#include <span>
#include <utility>
#include <vector>

#include "mesh/face.h"
#include "mesh/mesh.h"
#include "mesh/shells.h"

namespace kerf {
namespace {

/// Cracks narrower than this fraction of the bounding box diagonal are treated as rounding error.
constexpr double kMaxCrackFraction = 1e-5;
/// Holes are patched if that adds at most this fraction of the surface area, which allows a box with one face missing.
constexpr double kMaxPatchAreaFraction = 0.3;
/// The area limit for ambiguous patches: non-planar ones, and all those of a non-manifold mesh.
constexpr double kMaxAmbiguousPatchAreaFraction = 0.05;

/// An edge of one triangle.
struct HalfEdge {
  std::pair<std::uint32_t, std::uint32_t> endpoints;  ///< The lower index first.
  std::uint32_t triangle;
  bool is_forward;  ///< Whether the triangle traverses the edge from the lower index to the higher.
};

/// Calls `visit` once for each undirected edge, with a span of its half-edges.
template <class Visit>
void for_each_edge(const Mesh& mesh, Visit visit) {
  const auto for_each_half_edge = [&](auto visit_half_edge) {
    for (std::uint32_t t = 0; t < mesh.triangles.size(); ++t) {
      for (int k = 0; k < 3; ++k) {
        const std::uint32_t from = mesh.triangles[t][k];
        const std::uint32_t to = mesh.triangles[t][(k + 1) % 3];
        visit_half_edge(HalfEdge{std::minmax(from, to), t, from < to});
      }
    }
  };
  // A counting sort by the lower endpoint leaves only a few half-edges to compare at each vertex.
  std::vector<std::uint32_t> offsets(mesh.vertices.size() + 1);
  for_each_half_edge([&](const HalfEdge& half_edge) { ++offsets[half_edge.endpoints.first]; });
  std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
  std::vector<HalfEdge> half_edges(offsets.back());
  for_each_half_edge([&](const HalfEdge& half_edge) { half_edges[--offsets[half_edge.endpoints.first]] = half_edge; });
  for (std::size_t vertex = 0; vertex < mesh.vertices.size(); ++vertex) {
    std::ranges::sort(half_edges.begin() + offsets[vertex], half_edges.begin() + offsets[vertex + 1], {},
                      &HalfEdge::endpoints);
  }
  for (auto first = half_edges.begin(); first != half_edges.end();) {
    const auto last = std::find_if(first, half_edges.end(),
                                   [&](const HalfEdge& half_edge) { return half_edge.endpoints != first->endpoints; });
    visit(std::span<const HalfEdge>(first, last));
    first = last;
  }
}

/// Returns whether an edge has 3, 5, 7, ... faces, so that patching alone cannot make the mesh a solid.
bool has_odd_non_manifold_edge(const Mesh& mesh) {
  bool found = false;
  for_each_edge(mesh, [&](std::span<const HalfEdge> half_edges) {
    found |= half_edges.size() > 1 && half_edges.size() % 2 == 1;
  });
  return found;
}

void remove_duplicate_faces(Mesh& mesh) {
  for (Triangle& t : mesh.triangles) std::rotate(t.begin(), std::ranges::min_element(t), t.end());
  std::ranges::sort(mesh.triangles);
  mesh.triangles.erase(std::unique(mesh.triangles.begin(), mesh.triangles.end()), mesh.triangles.end());
}

/// Removes each face whose three edges all have one face too many, such as a reversed duplicate.
void remove_redundant_faces(Mesh& mesh) {
  std::vector<int> redundant_edge_counts(mesh.triangles.size());
  for_each_edge(mesh, [&](std::span<const HalfEdge> half_edges) {
    const auto forward_count = std::ranges::count(half_edges, true, &HalfEdge::is_forward);
    if (half_edges.size() != 3) return;
    for (const HalfEdge& half_edge : half_edges)
      redundant_edge_counts[half_edge.triangle] += half_edge.is_forward == (forward_count >= 2) ? 1 : 0;
  });
  std::vector<Triangle> remaining_triangles;
  for (std::size_t t = 0; t < redundant_edge_counts.size(); ++t) {
    if (redundant_edge_counts[t] < 3) remaining_triangles.push_back(mesh.triangles[t]);
  }
  mesh.triangles = std::move(remaining_triangles);
}

/// Merges the nearly coincident vertices of boundary edges.
void close_cracks(Mesh& mesh) {
  std::set<std::uint32_t> boundary_vertices;
  for_each_edge(mesh, [&](std::span<const HalfEdge> half_edges) {
    if (half_edges.size() == 1)
      boundary_vertices.insert({half_edges[0].endpoints.first, half_edges[0].endpoints.second});
  });
  Box bounds;
  for (const Vec3& vertex : mesh.vertices) bounds.add(vertex);
  const double max_distance = kMaxCrackFraction * glm::length(bounds.size());
  std::map<std::array<int, 3>, Vec3> anchors;
  for (const std::uint32_t index : boundary_vertices) {
    Vec3& vertex = mesh.vertices[index];
    const Vec3 cell = (vertex - bounds.low) / (2 * max_distance) + 1.0;
    const auto to_cell_key = [](const Vec3& coordinates) {
      return std::array{int(coordinates.x), int(coordinates.y), int(coordinates.z)};
    };
    for (int octant = 0; octant < 8; ++octant) {
      const auto anchor = anchors.find(to_cell_key(cell + Vec3(octant & 1, octant >> 1 & 1, octant >> 2) - 0.5));
      if (anchor != anchors.end() && glm::distance(anchor->second, vertex) <= max_distance) vertex = anchor->second;
    }
    anchors.emplace(to_cell_key(cell), vertex);
  }
  weld_vertices(mesh);
}

/// Orients each connected component consistently, to the orientation of the majority of its faces. Returns whether any
/// face was flipped.
bool orient_components(Mesh& mesh) {
  bool has_flipped = false;
  std::vector<std::vector<std::pair<std::uint32_t, bool>>> neighbors(mesh.triangles.size());
  for_each_edge(mesh, [&](std::span<const HalfEdge> half_edges) {
    if (half_edges.size() != 2) return;
    for (int k = 0; k < 2; ++k) {
      neighbors[half_edges[k].triangle].emplace_back(half_edges[1 - k].triangle,
                                                     half_edges[0].is_forward == half_edges[1].is_forward);
    }
  });
  std::vector<bool> visited(mesh.triangles.size());
  for (std::uint32_t seed = 0; seed < visited.size(); ++seed) {
    if (visited[seed]) continue;
    visited[seed] = true;
    std::vector<std::pair<std::uint32_t, bool>> component{{seed, false}};
    std::size_t opposed_count = 0;
    for (std::size_t i = 0; i < component.size(); ++i) {
      const auto [triangle, is_opposed] = component[i];
      opposed_count += is_opposed ? 1 : 0;
      for (const auto& [neighbor, is_inconsistent] : neighbors[triangle]) {
        if (!visited[neighbor]) component.emplace_back(neighbor, is_opposed != is_inconsistent);
        visited[neighbor] = true;
      }
    }
    for (const auto& [triangle, is_opposed] : component) {
      if (is_opposed == (2 * opposed_count > component.size())) continue;
      flip_triangle(mesh.triangles[triangle]);
      has_flipped = true;
    }
  }
  return has_flipped;
}

/// Triangulates `loop`. Returns the area of the patch if it is non-planar, and otherwise 0.
double add_patch(Mesh& mesh, std::span<const std::uint32_t> loop) {
  const std::size_t first = mesh.triangles.size();
  add_face(mesh, loop);
  double total_area = 0;
  Vec3 area_vector_sum(0);
  for (const Triangle& triangle : std::span(mesh.triangles).subspan(first)) {
    total_area += glm::length(compute_area_vector(mesh, triangle));
    area_vector_sum += compute_area_vector(mesh, triangle);
  }
  return glm::length(area_vector_sum) < 0.99 * total_area ? total_area : 0;
}

/// Adds a face over each loop of unmatched half-edges, which makes `mesh` watertight. Returns the area of the
/// non-planar patches.
double patch_holes(Mesh& mesh) {
  double non_planar_area = 0;
  std::multimap<std::uint32_t, std::uint32_t> missing_edges;
  for_each_edge(mesh, [&](std::span<const HalfEdge> half_edges) {
    const auto [low, high] = half_edges[0].endpoints;
    auto excess = 2 * std::ranges::count(half_edges, true, &HalfEdge::is_forward) - std::ssize(half_edges);
    for (; excess > 0; --excess) missing_edges.emplace(high, low);
    for (; excess < 0; ++excess) missing_edges.emplace(low, high);
  });
  // Each vertex has equal in-degree and out-degree in `missing_edges`, so a walk can end only where it started.
  std::vector<std::uint32_t> walk;
  std::vector<bool> is_on_walk(mesh.vertices.size());
  while (!missing_edges.empty()) {
    auto edge = walk.empty() ? missing_edges.begin() : missing_edges.find(walk.back());
    if (walk.empty()) is_on_walk[walk.emplace_back(edge->first)] = true;
    const std::uint32_t to = edge->second;
    missing_edges.erase(edge);
    if (is_on_walk[to]) {
      const auto start = std::find(walk.rbegin(), walk.rend(), to).base() - 1;
      non_planar_area += add_patch(mesh, {start, walk.end()});
      for (auto vertex = start; vertex != walk.end(); ++vertex) is_on_walk[*vertex] = false;
      walk.erase(start, walk.end());
      if (walk.empty()) continue;
    }
    is_on_walk[walk.emplace_back(to)] = true;
  }
  return non_planar_area;
}

}  // namespace

RepairedMesh repair_mesh(Mesh mesh, RepairWarnings warnings) {
  weld_vertices(mesh);
  std::string_view warning;
  Mesh open_mesh;
  const auto report_defect = [&](std::string_view defect) {
    if (warnings == RepairWarnings::kAll) warning = defect;
  };
  const bool is_non_manifold = !is_watertight(mesh) && has_odd_non_manifold_edge(mesh);
  for (const auto remove_faces : {remove_duplicate_faces, remove_redundant_faces}) {
    if (is_watertight(mesh)) break;
    const std::size_t triangle_count = mesh.triangles.size();
    remove_faces(mesh);
    if (mesh.triangles.size() < triangle_count)
      report_defect("has duplicate faces, which were removed; OpenSCAD cannot export it");
  }
  if (!is_watertight(mesh)) close_cracks(mesh);
  if (!is_watertight(mesh) && orient_components(mesh))
    report_defect("has faces with reversed winding order, which were flipped; OpenSCAD cannot export it");
  if (!is_watertight(mesh)) {
    const std::size_t triangle_count = mesh.triangles.size();
    const double open_area = compute_area(mesh);
    const double non_planar_fraction = patch_holes(mesh) / open_area;
    const double patched_fraction = compute_area(mesh) / open_area - 1;
    if (patched_fraction > kMaxPatchAreaFraction ||
        (is_non_manifold ? patched_fraction : non_planar_fraction) > kMaxAmbiguousPatchAreaFraction) {
      mesh.triangles.resize(triangle_count);
      return {make_open_shape(std::move(mesh)), "has holes that are too large to patch, so it is drawn as a surface"};
    }
    if (warning.empty()) report_defect("has T-junctions, which were closed; OpenSCAD cannot export it");
    if (patched_fraction > kMaxCrackFraction) {
      warning = "is not closed, so its holes were patched";
      open_mesh = mesh;
      open_mesh.triangles.resize(triangle_count);
    }
  }
  orient_shells_outward(mesh);
  return {make_shape(std::move(mesh)), warning, std::move(open_mesh)};
}

}  // namespace kerf
