#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "mesh/height_field.h"

namespace kerf {

struct HeightMap {
  HeightField field;
  /// If true, the heights are an image's luminance in [0, 1], and the image's top row is the last row.
  bool is_image = false;
  /// The minimum of the numbers in a text table, excluding the zeros that pad short rows.
  double min_value = kInfinity;
};

/// Reads a PNG image, or a text table with one row of numbers per line. As in OpenSCAD, empty cells are skipped and
/// short rows are padded with zeros; both add to `warnings`. Throws `Error`, also for a cell such as `#N/A`.
HeightMap read_height_map(const std::filesystem::path& file, std::vector<std::string>& warnings);

}  // namespace kerf
