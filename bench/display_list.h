#pragma once

#include <filesystem>

#include "kerf/drawing.h"

namespace kerf::bench {

/// Writes `drawing` as a JSON display list, so that other renderers can replay the same paths (see report/replay/).
/// Filters, patterns and bitmaps are omitted, and set `"partial": true`.
void write_display_list(const std::filesystem::path& file, const Drawing& drawing, int width, int height);

}  // namespace kerf::bench
