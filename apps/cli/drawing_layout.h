#pragma once

#include "common/options.h"

namespace kerf::cli {

struct DrawingFrame {
  Page page;
  Drawing drawing;  ///< Clipped to its area, if the canvas shows more than that.
};

/// Applies the size, crop and canvas options to `svg`. Throws `Error`.
DrawingFrame lay_out_drawing(const Svg& svg, const apps::Options& options);

}  // namespace kerf::cli
