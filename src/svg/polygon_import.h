#pragma once

#include <atomic>
#include <filesystem>
#include <string>
#include <vector>

#include "polygon/polygon_set.h"

namespace kerf::svg {

struct ImportOptions {
  double dpi = 72;    ///< The resolution of a page size that has no unit.
  std::string id;     ///< If not empty, only the element with this id is imported.
  std::string layer;  ///< If not empty, only the Inkscape layer with this label is imported.
  /// OpenSCAD's development version has butt caps by default, and applies `dpi` to a page size in percent.
  bool is_development_dialect = false;
  /// For each Bézier curve and each quarter of an arc. Fewer than 20 are never used.
  int curve_segment_count = 0;
  /// If not null, it is set if the drawing refers to another file.
  std::atomic<bool>* has_linked_files = nullptr;
};

/// Imports `file` as OpenSCAD does: in millimeters, with y up from the bottom of the page, ignoring paint. Closed
/// subpaths are filled by the even-odd rule, and open subpaths are stroked. Throws `Error`.
PolygonSet import_svg_polygons(const std::filesystem::path& file, const ImportOptions& options,
                               std::vector<std::string>& warnings);

}  // namespace kerf::svg
