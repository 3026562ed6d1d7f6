#pragma once

#include <filesystem>

#include "kerf/export.h"
#include "kerf/renderer.h"

namespace kerf {

/// Returns whether `file` has the extension `.svg` or `.svgz`, or is a regular file whose contents are SVG, which may
/// be compressed. "-" is the standard input. Nothing is read from a pipe.
KERF_API bool is_drawing(const std::filesystem::path& file);

/// Returns the bounds of what `drawing` paints. Unlike `Drawing::bounds`, they follow curves, joins and caps. A filter
/// counts with its region, and a dashed stroke as a solid one.
KERF_API Rectangle compute_content_bounds(const Drawing& drawing);

/// The output size in pixels. If `width` or `height` is 0, it follows from the aspect ratio; if both are 0, from
/// `zoom`. If both are given, the image fits within them.
struct PageOptions {
  int width = 0;
  int height = 0;
  double zoom = 1;
};

/// The image size and the viewport that show one rectangle of a drawing.
struct KERF_API Page {
  FrameOptions size;
  Viewport viewport;

  /// Rounds the width and the height up to integers, and scales `area` to fill them. Throws `Error`.
  static Page of(const Rectangle& area, const PageOptions& options = {});
};

}  // namespace kerf
