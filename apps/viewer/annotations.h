#pragma once

#include "inspector.h"

namespace kerf::viewer {

/// Draws the picks, their dimensions and the bounding box, as `view` shows them, into Dear ImGui's background draw
/// list. Labels stay within `label_area`, in window coordinates.
void draw_annotations(const Inspector& inspector, const ViewState& view, double pixel_ratio,
                      const Rectangle& label_area);

}  // namespace kerf::viewer
