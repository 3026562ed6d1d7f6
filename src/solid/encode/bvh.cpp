#include "solid/encode/bvh.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <ranges>
#include <span>

#include "support/parallel.h"

namespace kerf {
namespace {

constexpr std::uint32_t kMaxSerialTriangleCount = 2048;

template <class Body>
void for_each_index(std::size_t count, bool is_parallel, Body body) {
  if (is_parallel) return parallel_for_index(count, body);
  for (std::size_t i = 0; i < count; ++i) body(i);
}

/// Returns the bounds of the vertices of `packs`, projected along `slope` onto the plane at `offset` on `axis`.
FloatBox compute_cross_section(std::span<const TrianglePack> packs, Float4 slope, int axis, float offset) {
  const auto load_lanes = [](const float* values) { return Float4{values[0], values[1], values[2], values[3]}; };
  FloatBox cross_section{Float4{} + offset, Float4{} + offset};
  for (const int other_axis : {(axis + 1) % 3, (axis + 2) % 3}) {
    const float other_slope = slope[other_axis];
    FloatBox lane_ranges;
    for (const TrianglePack& pack : packs) {
      for (const auto& vertex : pack.vertices) {
        for (int first = 0; first < kPackSize; first += 4) {
          const Float4 projected =
              load_lanes(vertex[other_axis] + first) - other_slope * (load_lanes(vertex[axis] + first) - offset);
          lane_ranges.add({projected, projected});
        }
      }
    }
    const auto [low, high] = lane_ranges;
    cross_section.low[other_axis] = std::min(std::min(low[0], low[1]), std::min(low[2], low[3]));
    cross_section.high[other_axis] = std::max(std::max(high[0], high[1]), std::max(high[2], high[3]));
  }
  return cross_section;
}

/// Writes the bounds of a child whose triangles are `packs`: `bounds`, or a box swept along `edge` if that is tighter.
void write_child_bounds(const FloatBox& bounds, Float4 edge, std::span<const TrianglePack> packs, BvhNode& node,
                        std::size_t slot) {
  Float4 center = (bounds.low + bounds.high) / 2;
  Float4 half_size = (bounds.high - bounds.low) / 2;
  Float4 sweep{};
  const int sweep_axis = find_largest_axis(glm::abs(Vec3(edge[0], edge[1], edge[2])));
  if (std::fabs(edge[sweep_axis]) > half_size[sweep_axis] / 2) {
    const Float4 slope = edge / edge[sweep_axis];
    const FloatBox cross_section = compute_cross_section(packs, slope, sweep_axis, center[sweep_axis]);
    const auto sum_components = [](Float4 size) { return size[0] + size[1] + size[2]; };
    if (const Float4 section_half_size = (cross_section.high - cross_section.low) / 2;
        sum_components(section_half_size) < 0.8F * (sum_components(half_size) - half_size[sweep_axis])) {
      sweep = slope * half_size[sweep_axis];
      center = (cross_section.low + cross_section.high) / 2;
      half_size = section_half_size;
    }
  }
  for (int axis = 0; axis < 3; ++axis) {
    node.center[axis][slot] = center[axis];
    node.half_size[axis][slot] =
        half_size[axis] + 1e-6F * (half_size[axis] + std::fabs(center[axis]) + std::fabs(sweep[axis]));
    node.sweep[axis][slot] = sweep[axis];
  }
}

}  // namespace

inline std::array<Float4, 3> Bvh::get_vertices(std::uint32_t triangle_index) const {
  const auto get_vertex = [&](int k) {
    const glm::vec3 point(mesh_->vertices[mesh_->triangles[triangle_index][k]] - origin_);
    return Float4{point.x, point.y, point.z, 0};
  };
  return {get_vertex(0), get_vertex(1), get_vertex(2)};
}

Bvh::Bvh(const Mesh& mesh, const Vec3& origin) : mesh_(&mesh), origin_(origin), triangle_boxes_(mesh.triangles.size()) {
  // A block is one huge page, which only one thread then faults in.
  constexpr std::size_t kBlockSize = 65536;
  const std::size_t triangle_count = mesh.triangles.size();
  for_each_index((triangle_count + kBlockSize - 1) / kBlockSize, triangle_count > kBlockSize, [&](std::size_t block) {
    for (std::size_t i = block * kBlockSize; i < std::min(triangle_count, (block + 1) * kBlockSize); ++i) {
      const auto [a, b, c] = get_vertices(i);
      TriangleBox box{{compute_minimum(compute_minimum(a, b), c), compute_maximum(compute_maximum(a, b), c)}};
      box.set_index(i);
      triangle_boxes_[i] = box;
    }
  });
  root_.triangles = {triangle_boxes_.data(), triangle_count};
  subdivide(root_);
}

void Bvh::subdivide(BuildNode& build_node) {
  const std::size_t triangle_count = build_node.triangles.size();
  if (triangle_count <= kPackSize) {
    build_node.pack_count = 1;
    return;
  }
  // Rounding the child size up to a complete subtree fills the bottom nodes, not the root.
  std::size_t child_size = kPackSize;
  while (child_size * 10 < triangle_count) child_size *= 10;
  std::vector<BuildNode>& children = build_node.children;
  children.reserve(kPackSize);
  children.push_back({build_node.triangles});
  while (children.size() < kPackSize) {
    std::span<TriangleBox>& largest = std::ranges::max_element(children, {}, [](const BuildNode& child) {
                                        return child.triangles.size();
                                      })->triangles;
    if (largest.size() <= child_size) break;
    const std::uint32_t first_part_size = partition_triangles(largest);
    children.push_back({largest.subspan(first_part_size)});
    largest = largest.first(first_part_size);
  }
  for_each_index(children.size(), triangle_count > kMaxSerialTriangleCount,
                 [&](std::size_t i) { subdivide(children[i]); });
  build_node.node_count = 1;
  for (const BuildNode& child : children) {
    build_node.node_count += child.node_count;
    build_node.pack_count += child.pack_count;
  }
}

/// Returns the mean of the longest edges of a few of `triangles`, as the direction of their sweep.
Float4 Bvh::compute_mean_long_edge(std::span<const TriangleBox> triangles) const {
  constexpr std::size_t kSampleCount = 4;
  // The result is in every lane, so that selecting by it takes no branch.
  const auto dot = [](Float4 a, Float4 b) {
    const Float4 product = a * b;
    return (product[0] + product[1] + product[2]) - Float4{};
  };
  const auto select_longer = [&](Float4 a, Float4 b) { return dot(b, b) > dot(a, a) ? b : a; };
  Float4 sum{};
  for (std::size_t sample = 0; sample < kSampleCount; ++sample) {
    const auto [a, b, c] =
        get_vertices(triangles[(2 * sample + 1) * triangles.size() / (2 * kSampleCount)].get_index());
    const Float4 longest_edge = select_longer(select_longer(a - b, b - c), c - a);
    sum += dot(sum, longest_edge) < 0 ? -longest_edge : longest_edge;
  }
  return sum / static_cast<float>(kSampleCount);
}

/// Unused slots repeat the last triangle, so that loops over a pack have a constant length.
void Bvh::write_pack(std::span<const TriangleBox> triangles, TrianglePack& pack) const {
  double coordinates[3][3][kPackSize];
  for (std::size_t slot = 0; slot < kPackSize; ++slot) {
    const Triangle& triangle = mesh_->triangles[triangles[std::min(slot, triangles.size() - 1)].get_index()];
#pragma GCC unroll 3
    for (int k = 0; k < 3; ++k) {
      const Vec3 vertex = mesh_->vertices[triangle[k]] - origin_;
      coordinates[k][0][slot] = vertex.x;
      coordinates[k][1][slot] = vertex.y;
      coordinates[k][2][slot] = vertex.z;
    }
  }
  for (int k = 0; k < 3; ++k) {
    for (int axis = 0; axis < 3; ++axis) {
      for (int slot = 0; slot < kPackSize; ++slot)
        pack.vertices[k][axis][slot] = static_cast<float>(coordinates[k][axis][slot]);
    }
  }
  for (int slot = 0; slot < kPackSize; ++slot) {
    const auto get_vertex = [&](int k) {
      return Vec3(coordinates[k][0][slot], coordinates[k][1][slot], coordinates[k][2][slot]);
    };
    // The offset gives a degenerate triangle a normal without a branch. Its square does not underflow.
    const Vec3 area_normal =
        glm::cross(get_vertex(1) - get_vertex(0), get_vertex(2) - get_vertex(0)) + Vec3(0, 0, 1e-150);
    const Vec3 normal = area_normal * (1 / glm::length(area_normal));
    pack.plane[0][slot] = static_cast<float>(normal.x);
    pack.plane[1][slot] = static_cast<float>(normal.y);
    pack.plane[2][slot] = static_cast<float>(normal.z);
    pack.plane[3][slot] = static_cast<float>(glm::dot(normal, get_vertex(0)));
  }
}

Bvh::WrittenSubtree Bvh::write_subtree(const BuildNode& build_node, BvhNode* nodes, std::uint32_t node_index,
                                       TrianglePack* packs, std::uint32_t pack_index) const {
  FloatBox bounds;
  if (build_node.children.empty()) {
    write_pack(build_node.triangles, packs[pack_index]);
    for (const TriangleBox& triangle : build_node.triangles) bounds.add(triangle);
    return {pack_index * kBvhRefScale + static_cast<std::uint32_t>(build_node.triangles.size()), bounds};
  }
  if (build_node.node_count == 1) {
    for (const TriangleBox& triangle : build_node.triangles)
      __builtin_prefetch(&mesh_->triangles[triangle.get_index()]);
  }
  BvhNode& record = nodes[node_index];
  std::ranges::fill(record.half_size[0], -1.0F);
  std::array<std::uint32_t, kPackSize + 1> first_nodes{node_index + 1};
  std::array<std::uint32_t, kPackSize + 1> first_packs{pack_index};
  for (std::size_t slot = 0; slot < build_node.children.size(); ++slot) {
    first_nodes[slot + 1] = first_nodes[slot] + build_node.children[slot].node_count;
    first_packs[slot + 1] = first_packs[slot] + build_node.children[slot].pack_count;
  }
  std::array<FloatBox, kPackSize> child_bounds;
  const auto write_child = [&](std::size_t slot) {
    const BuildNode& child = build_node.children[slot];
    const WrittenSubtree subtree = write_subtree(child, nodes, first_nodes[slot], packs, first_packs[slot]);
    record.child[slot] = subtree.root;
    child_bounds[slot] = subtree.bounds;
    write_child_bounds(subtree.bounds, compute_mean_long_edge(child.triangles),
                       {packs + first_packs[slot], child.pack_count}, record, slot);
  };
  for_each_index(build_node.children.size(), build_node.triangles.size() > kMaxSerialTriangleCount, write_child);
  for (const FloatBox& box : child_bounds) bounds.add(box);
  return {node_index * kBvhRefScale, bounds};
}

void Bvh::write_colors(const std::vector<TriangleColors>& triangle_colors, std::uint32_t* destination) const {
  for (std::vector<const BuildNode*> stack{&root_}; !stack.empty();) {
    const BuildNode& build_node = *stack.back();
    stack.pop_back();
    for (const BuildNode& child : std::views::reverse(build_node.children)) stack.push_back(&child);
    if (!build_node.children.empty()) continue;
    for (std::uint32_t slot = 0; slot < build_node.triangles.size(); ++slot)
      std::ranges::copy(triangle_colors[build_node.triangles[slot].get_index()], destination + 3 * slot);
    destination += kColorsPerPack;
  }
}

BvhRef Bvh::write_records(BvhNode* nodes, std::uint32_t first_node, TrianglePack* packs,
                          std::uint32_t first_pack) const {
  return write_subtree(root_, nodes, first_node, packs, first_pack).root;
}

}  // namespace kerf
