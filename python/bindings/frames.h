#pragma once

#include <algorithm>

#include "conversions.h"

namespace kerf::python {

/// A `Frame` with the metadata that determines the shapes of its Python arrays.
template <Memory kMemory>
struct PythonFrame : Frame {
  int view_count =
      0;  ///< The length of the camera list, or 0 for a single view, whose arrays have no leading view axis.
  bool with_alpha = false;

  int get_view_height() const { return color.height / std::max(view_count, 1); }
};

}  // namespace kerf::python
