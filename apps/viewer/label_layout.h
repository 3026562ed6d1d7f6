#pragma once

#include <span>
#include <vector>

#include "kerf/path.h"

namespace kerf::viewer {

/// Moves each of `labels` the shortest tried distance at which it lies within `area`, and covers neither an obstacle
/// nor an earlier label. A label for which `area` has no such position stays at the nearest one within `area`.
void separate_labels(std::span<Rectangle> labels, std::vector<Rectangle> obstacles, const Rectangle& area);

}  // namespace kerf::viewer
