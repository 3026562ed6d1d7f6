// Polygon offsetting and polyline stroking. Arcs have `segment_count` segments per 360 degrees. Each function throws
// `Error` if the work exceeds a limit.
#pragma once

#include "polygon/polygon_set.h"

namespace kerf {

/// Like `offset_polygons`, but `polygons` must be simple and is not split into clusters.
PolygonSet offset_in_single_sweep(const PolygonSet& polygons, double distance, JoinStyle join_style, int segment_count);

/// Returns the simple polygon set that `stroke` covers along the open `polyline`. Ignores dashes.
PolygonSet stroke_contours(Contour polyline, const Stroke& stroke, int segment_count);

}  // namespace kerf
