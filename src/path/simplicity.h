// Sufficient conditions for a simple outline: one whose winding numbers are only 0 and 1, or only 0 and -1.
#pragma once

#include "kerf/path.h"

namespace kerf {

struct Simplicity {
  bool has_simple_fill = false;
  /// A solid stroke with at most this half width is simple. It is infinite for a single line.
  double max_half_width = 0;
};

/// Recognizes convex and monotone paths, and returns at the first control point that rules them out.
Simplicity estimate_simplicity(const Path& path);

/// Tests a coarse polygon of a short path, such as a glyph, for intersections and for the nesting of its subpaths. It
/// takes microseconds, so it suits paths that are drawn many times.
bool verify_simple_fill(const Path& path);

}  // namespace kerf
