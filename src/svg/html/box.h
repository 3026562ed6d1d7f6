// The box tree of the HTML in a `foreignObject`. Lengths are in CSS pixels.
#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "svg/html/box_source.h"
#include "svg/html/paragraph.h"
#include "svg/html/table_grid.h"

namespace kerf::svg {

/// Chromium's unit of layout. Content that overflows by less still fits.
inline constexpr double kLayoutTolerance = 1.0 / 64;

/// The min-content and max-content widths.
struct WidthRange {
  double min = 0, max = 0;

  void include(const WidthRange& other) { *this = {std::max(min, other.min), std::max(max, other.max)}; }
  WidthRange operator+(double extra) const { return {min + extra, max + extra}; }
};

/// Adjoining vertical margins, which collapse to the sum of the largest and the most negative one.
struct CollapsedMargin {
  double positive = 0, negative = 0;

  void include(double margin) { *this = {std::max(positive, margin), std::min(negative, margin)}; }
  void include(const CollapsedMargin& other) {
    include(other.positive);
    include(other.negative);
  }
  double get_size() const { return positive + negative; }
};

struct Box : BoxSource {
  /// Determines what the children are.
  enum class Kind : std::uint8_t {
    kBlock,      ///< Block-level boxes. A table cell is a block too.
    kParagraph,  ///< The atomic inlines of `paragraph`. The box is anonymous.
    kFlex,
    kTable,  ///< Rows.
    kRow,    ///< Cells.
    kReplaced,
    kBullet,  ///< A list marker that is a shape.
  };

  Kind kind = Kind::kBlock;
  bool is_cell = false;
  bool is_list_marker = false;
  std::vector<Box> children;
  std::unique_ptr<Paragraph> paragraph;
  std::unique_ptr<TableGrid> grid;
  Point2 natural_size;                     ///< Of a replaced box.
  const Style* inherited_style = nullptr;  ///< Of a replaced box: the style of its parent element.
  /// Of a nested `svg`: the fraction of the containing block that replaces the natural width.
  std::optional<double> natural_width_fraction;
  Insets border;
  /// In a table with collapsed borders, `border` is the inner half of each.
  bool has_collapsed_borders = false;
  std::optional<WidthRange> cached_content_widths;

  // The results of layout.

  Insets margin, padding;
  Point2 position;            ///< Of the border box, from that of the parent.
  Point2 size;                ///< Of the border box.
  double content_height = 0;  ///< What the content needs, whatever the `height` is.
  /// Of an absolute box: the point of its margin box that lies at the static position, in fractions of its size.
  Point2 static_alignment;
  /// From the top of the border box.
  std::optional<double> first_baseline, last_baseline;
  /// The margins of the children that adjoin those of this box.
  CollapsedMargin inner_top_margin, inner_bottom_margin;
  bool margins_collapse_through = false;

  bool is_absolute() const { return (*this)["position"].keyword_index >= 3; }
  bool is_in_flow() const { return !is_list_marker && !is_absolute(); }
  /// Returns the border plus the padding.
  Insets get_frame() const { return border + padding; }
  Point2 get_content_origin() const { return get_frame().get_top_left(); }
  Point2 get_margin_box_size() const { return size + margin.get_total(); }

  /// Takes the baselines of `child`, which is positioned and follows the children before it.
  void include_baselines(const Box& child) {
    if (!first_baseline && child.first_baseline) first_baseline = child.position.y + *child.first_baseline;
    if (child.last_baseline) last_baseline = child.position.y + *child.last_baseline;
  }
};

}  // namespace kerf::svg
