#pragma once

#include <cstdint>
#include <map>
#include <tuple>
#include <vector>

#include "mesh/shape.h"
#include "solid/encode/records.h"
#include "support/memory/huge_page_allocator.h"

namespace kerf {

struct EncodedShapes {
  SharedArray<ShapeRecord> records;
  SharedArray<float> planes;
  SharedArray<BvhNode> nodes;
  SharedArray<TrianglePack> triangles;
  SharedArray<std::uint32_t> vertex_colors;  ///< See `SceneData`.
};

/// Assigns indices to shapes, and encodes each shape once. A table is reused across scenes, since an edited or
/// sectioned model keeps most of its shapes.
class ShapeTable {
 public:
  /// Marks every entry as unused.
  void begin_scene();

  /// Returns the index of `shape`, adding it if it is new. Throws `Error` if its coordinates are too large.
  std::uint32_t add(const ShapePtr& shape);
  /// Like `add`, but stores coordinates relative to `origin`, so that faces are precise near that point.
  std::uint32_t add_recentered(const ShapePtr& shape, const Vec3& origin);

  /// Returns the origin of an entry's encoded coordinates, in the shape's own coordinates.
  const Vec3& get_origin(std::uint32_t index) const { return entries_[index].origin; }

  /// Whether the scene adds shapes to a table that is mostly unused, so that a new table would be cheaper.
  bool is_stale() const;

  /// Encodes the entries added since the last call. Arrays returned by earlier calls are not modified.
  EncodedShapes encode();

 private:
  struct Entry {
    ShapePtr shape;
    Vec3 origin;
    bool is_used;
  };

  std::vector<Entry> entries_;
  std::map<std::tuple<const Shape*, double, double, double>, std::uint32_t> indices_;
  EncodedShapes encoded_;
};

}  // namespace kerf
