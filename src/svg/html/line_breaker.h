#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "svg/html/box.h"

namespace kerf::svg {

/// A range of clusters. Those from `content_end` on are trailing spaces and the forced break, and take no room.
struct Line {
  std::size_t start, content_end, end;
  double width;  ///< Includes the indentation.
};

struct LineBreakOptions {
  double max_width;
  double first_line_indent = 0;
  /// Whether `overflow-wrap: break-word` applies, which it does not to the min-content width.
  bool breaks_long_words = true;
};

/// Breaks `paragraph` greedily. `advances` has the width of each cluster, and receives the widths of tabs and visible
/// soft hyphens.
std::vector<Line> break_paragraph(const Paragraph& paragraph, std::span<double> advances,
                                  const LineBreakOptions& options);

}  // namespace kerf::svg
