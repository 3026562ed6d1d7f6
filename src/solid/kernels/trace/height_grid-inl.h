// Generates the triangles of a height field's BVH leaf, a run of cells in one row. A lane is a triangle.

namespace kerf::KERF_TARGET {

struct TriangleLanes {
  LaneVec3 vertices[3];
};

KERF_INLINE bool is_height_grid_leaf(BvhRef ref) {
  return ref % kBvhRefScale > kPackSize;
}

KERF_INLINE int count_leaf_triangles(BvhRef ref) {
  const auto count = static_cast<int>(ref % kBvhRefScale);
  return is_height_grid_leaf(ref) ? 4 * (count - kPackSize) : count;
}

/// Returns the triangles of the leaf `ref`, from its triangle `first`. Each joins a side of its cell to the center.
KERF_CPU_NOINLINE TriangleLanes generate_cell_triangles(const float* values, ImplicitFaces faces, BvhRef ref,
                                                        int first) {
  const float* table = values + faces.first_value;
  const std::uint32_t sample_index = ref / kBvhRefScale;
  const std::uint32_t row = sample_index / faces.row_length;
  const Uint triangle = min_int(get_lane_index() + Uint(static_cast<std::uint32_t>(first)),
                                Uint(static_cast<std::uint32_t>(count_leaf_triangles(ref) - 1)));
  const auto get_height = [&](std::uint32_t offset) {
    return gather_float(table + kHeightGridHeaderSize + sample_index + offset, triangle >> 2);
  };
  const Float heights[2][2] = {{get_height(0), get_height(1)},
                               {get_height(faces.row_length), get_height(faces.row_length + 1)}};
  const Float left = to_float(triangle >> 2) + (static_cast<float>(sample_index % faces.row_length) + table[0]);
  const Float bottom = static_cast<float>(row) + table[1];
  // Corners are numbered counter-clockwise from the cell's origin.
  const auto get_corner = [&](Uint corner) {
    const Mask is_right = equal((corner + Uint(1U)) & Uint(2U), Uint(2U));
    const Mask is_top = equal(corner & Uint(2U), Uint(2U));
    return LaneVec3{
        select(is_right, left + 1.0F, left), select(is_top, bottom + 1.0F, bottom),
        select(is_top, select(is_right, heights[1][1], heights[1][0]), select(is_right, heights[0][1], heights[0][0]))};
  };
  const Float mean_height = ((heights[0][0] + heights[0][1]) + (heights[1][0] + heights[1][1])) * 0.25F;
  return {{get_corner(triangle), get_corner(triangle + Uint(1U)), {left + 0.5F, bottom + 0.5F, mean_height}}};
}

/// Returns the planes of the triangles that `generate_cell_triangles` returns.
KERF_CPU_NOINLINE PlaneLanes generate_cell_planes(const float* values, ImplicitFaces faces, BvhRef ref, int first) {
  const TriangleLanes triangles = generate_cell_triangles(values, faces, ref, first);
  const LaneVec3& center = triangles.vertices[2];
  const LaneVec3 a = advance_point(triangles.vertices[0], center, -1.0F);
  const LaneVec3 b = advance_point(triangles.vertices[1], center, -1.0F);
  const LaneVec3 product{a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
  const Float scale = 1.0F / sqrt(dot(product, product));
  const LaneVec3 normal{product.x * scale, product.y * scale, product.z * scale};
  return {normal, dot(normal, center)};
}

}  // namespace kerf::KERF_TARGET
