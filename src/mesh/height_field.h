#pragma once

#include <cstdint>
#include <vector>

#include "mesh/shape.h"

namespace kerf {

/// Heights at integer x and y, starting at 0, in row-major order.
struct HeightField {
  std::uint32_t column_count = 0;
  std::uint32_t row_count = 0;
  std::vector<double> heights;

  std::size_t count_cells() const { return std::size_t{column_count - 1} * (row_count - 1); }
  Vec3 get_vertex(std::uint32_t x, std::uint32_t y) const { return {x, y, heights[std::size_t{y} * column_count + x]}; }
};

/// Returns the solid between z = `base_z` and `field`, which must be at least 2 by 2 and nowhere below `base_z`. Each
/// cell is four triangles that meet at its mean height. A large field gives an implicit shape.
ShapePtr make_height_field_shape(HeightField field, double base_z);

}  // namespace kerf
