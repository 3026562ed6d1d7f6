#pragma once

#include <cstdint>

#include "mesh/height_field.h"
#include "solid/encode/records.h"

namespace kerf {

/// The BVH over the cells of a height field is a regular grid on each level. Returns its node count, which includes a
/// root.
std::uint32_t count_height_grid_nodes(const HeightField& field);

/// Writes that BVH to `nodes` from `first_node`, relative to `origin`, and returns its root. The root's second child is
/// `walls`, the BVH of the shape's stored triangles, which lie within `bounds`.
BvhRef write_height_grid_nodes(const HeightField& field, const Box& bounds, const Vec3& origin, BvhRef walls,
                               BvhNode* nodes, std::uint32_t first_node);

}  // namespace kerf
