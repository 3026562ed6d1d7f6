#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "mesh/shape.h"
#include "solid/encode/bvh_split.h"
#include "solid/encode/records.h"
#include "support/memory/huge_page_allocator.h"

namespace kerf {

inline constexpr std::size_t kColorsPerPack = 3 * kPackSize;

/// Builds a BVH over a mesh, with up to `kPackSize` children in a node and `kPackSize` triangles in a leaf.
class Bvh {
 public:
  Bvh() = default;
  /// Stores coordinates relative to `origin`. `mesh` must have at least one triangle, and must outlive this object.
  Bvh(const Mesh& mesh, const Vec3& origin);

  std::uint32_t get_node_count() const { return root_.node_count; }
  std::uint32_t get_pack_count() const { return root_.pack_count; }

  /// Writes the tree to `nodes` from `first_node` and to `packs` from `first_pack`, and returns its root.
  BvhRef write_records(BvhNode* nodes, std::uint32_t first_node, TrianglePack* packs, std::uint32_t first_pack) const;
  /// Writes `kColorsPerPack` colors for each pack to `destination`, in the order of `write_records`.
  void write_colors(const std::vector<TriangleColors>& triangle_colors, std::uint32_t* destination) const;

 private:
  /// `node_count` and `pack_count` are totals for the subtree.
  struct BuildNode {
    std::span<TriangleBox> triangles;
    std::uint32_t node_count = 0;
    std::uint32_t pack_count = 0;
    std::vector<BuildNode> children;
  };

  struct WrittenSubtree {
    BvhRef root;
    FloatBox bounds;
  };

  static void subdivide(BuildNode& build_node);
  std::array<Float4, 3> get_vertices(std::uint32_t triangle_index) const;
  Float4 compute_mean_long_edge(std::span<const TriangleBox> triangles) const;
  void write_pack(std::span<const TriangleBox> triangles, TrianglePack& pack) const;
  WrittenSubtree write_subtree(const BuildNode& build_node, BvhNode* nodes, std::uint32_t node_index,
                               TrianglePack* packs, std::uint32_t pack_index) const;

  const Mesh* mesh_ = nullptr;
  Vec3 origin_{0};
  SharedArray<TriangleBox> triangle_boxes_;
  BuildNode root_;
};

}  // namespace kerf
