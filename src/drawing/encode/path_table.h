#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "drawing/encode/records.h"
#include "path/simplicity.h"
#include "support/index_table.h"

namespace kerf {

/// The encoded paths and stroke styles of a scene. The table is append-only, and must not outlive the paths.
class PathTable {
 public:
  /// Encodes `path`, or returns its cached record. Throws `Error` if the segment count exceeds its limit.
  PathRecord add(const Path& path);
  /// Returns an index into `stroke_styles`. `transform` is the object's, and affects only the dashes of a non-scaling
  /// stroke.
  std::uint32_t add_stroke_style(const Stroke& stroke, const PathRecord& path, const Transform& transform);
  /// Returns whether the fill of `path`, or its `stroke` if that is not null, is known not to overlap itself.
  bool is_outline_simple(const PathRecord& path, const Stroke* stroke) const;

  std::vector<const Path*> paths;  ///< The points are referenced, not copied.
  std::vector<Segment> segments;
  std::vector<Rectangle> chunk_bounds;
  std::vector<double> lengths;
  std::vector<StrokeStyle> stroke_styles;
  std::vector<DashPattern> dash_patterns;

 private:
  PathRecord encode(const Path& path);
  void end_subpath(const Point2* points, std::size_t first_segment, std::uint32_t last_point, bool closed);
  std::uint32_t add_dash_pattern(const Stroke& stroke, const PathRecord& path, const Transform& transform);

  std::vector<PathRecord> records_;
  std::vector<Simplicity> simplicities_;
  IndexTable index_;
};

}  // namespace kerf
