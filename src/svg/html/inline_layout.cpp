#include "svg/html/inline_layout.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <numeric>
#include <string_view>
#include <vector>

#include "svg/html/line_breaker.h"

namespace kerf::svg {
namespace {

using ItemKind = InlineItem::Kind;

double compute_line_height(const TextSpan& span) {
  const Value& value = (*span.style)["line-height"];
  const FontMetrics& metrics = span.face->metrics;
  if (value.is_keyword("normal")) {
    const double line_gap = std::max(metrics.line_height - metrics.ascent + metrics.descent, 0.0);
    return compute_font_extent(metrics, span.font_size).get_height() + std::round(line_gap * span.font_size);
  }
  const double height = value.get_number() * (parse_unitless_number(value.text) ? span.style->get_font_size() : 1);
  return std::floor(height / kLayoutTolerance + 1e-6) * kLayoutTolerance;
}

/// Returns the font's extent plus the leading of `line-height`.
VerticalExtent compute_line_extent(const TextSpan& span) {
  const VerticalExtent font = compute_font_extent(span.face->metrics, span.font_size);
  const double line_height = compute_line_height(span);
  const double ascent = font.ascent + std::floor((line_height - font.get_height()) / 2);
  return {ascent, line_height - ascent};
}

/// Returns how far `vertical-align` puts the baseline of `box`, which has `extent`, below that of `parent`.
double compute_baseline_shift(const BoxSource& box, const VerticalExtent& extent, const TextSpan& parent) {
  const std::string_view alignment = box["vertical-align"].text;
  const VerticalExtent parent_font = compute_font_extent(parent.face->metrics, parent.font_size);
  if (alignment == "sub") return parent.font_size / 5 + 1;
  if (alignment == "super") return -(parent.font_size / 3 + 1);
  if (alignment == "text-top") return extent.ascent - parent_font.ascent;
  if (alignment == "text-bottom") return parent_font.descent - extent.descent;
  // These two are exact if the parent determines the height of the line. An atomic inline is aligned to the line
  // itself.
  if (alignment == "top") return extent.ascent - compute_line_extent(parent).ascent;
  if (alignment == "bottom") return compute_line_extent(parent).descent - extent.descent;
  if (alignment == "middle")
    return (extent.ascent - extent.descent - parent.face->metrics.x_height * parent.font_size) / 2;
  return -box.resolve_length("vertical-align", compute_line_height(parent)).value_or(0);
}

/// Returns the extent of the margin box of an atomic inline.
VerticalExtent compute_atomic_extent(const Box& box) {
  const double height = box.get_margin_box_size().y;
  const std::optional<double> baseline = box.kind != Box::Kind::kBlock ? box.first_baseline
                                         : box.clips_overflow()        ? std::nullopt
                                                                       : box.last_baseline;
  const double ascent = baseline ? box.margin.top + *baseline : height;
  return {ascent, height - ascent};
}

class ParagraphLayout {
 public:
  ParagraphLayout(ConversionContext& context, Box& box, double width) : context_(context), box_(box), width_(width) {
    context.budget.consume(*box.element, paragraph_.items.size() * WorkBudget::kElementCost / 16);
    for (std::size_t span = 0; span < spans_.size(); ++span) measure_inline_box(span);
  }

  /// `get_atomic_width` returns the width of the margin box of an atomic inline.
  template <class GetAtomicWidth>
  std::vector<Line> break_lines(double max_width, bool breaks_long_words, GetAtomicWidth get_atomic_width) {
    advances_.clear();
    for (std::size_t i = 0; i < clusters_.size(); ++i) {
      const ItemKind kind = paragraph_.get_kind(i);
      const bool has_no_width =
          kind == ItemKind::kForcedBreak || kind == ItemKind::kEmpty || kind == ItemKind::kSoftHyphen;
      const double advance = kind == ItemKind::kAtomic ? get_atomic_width(get_atomic(i))
                             : has_no_width            ? 0
                                                       : clusters_[i].get_advance();
      advances_.push_back(edges_[i].left + advance + edges_[i].right);
    }
    return break_paragraph(paragraph_, advances_, {max_width, get_indent(), breaks_long_words});
  }

  /// Positions `line` below `top`, and returns its bottom.
  double position_line(const Line& line, double top) {
    const VerticalExtent extent = compute_line_box_extent(line);
    const double baseline = top + extent.ascent;
    box_.last_baseline = baseline;
    if (!box_.first_baseline) box_.first_baseline = baseline;

    const auto [line_left, space_expansion] = align_line(line);
    double x = line_left;
    std::map<int, Rectangle> fragments;
    for (const std::size_t i : sort_visually(line)) {
      Cluster& cluster = clusters_[i];
      const InlineMetrics& metrics = metrics_[get_span_index(i)];
      cluster.is_hidden = i >= line.content_end || paragraph_.get_kind(i) == ItemKind::kAtomic ||
                          (paragraph_.get_kind(i) == ItemKind::kSoftHyphen && advances_[i] == 0);
      if (i >= line.content_end) continue;
      cluster.extra_advance = is_expandable(i) ? space_expansion : 0;
      const Point2 origin = Point2{x + edges_[i].left, baseline + metrics.baseline_shift} + metrics.relative_offset;
      cluster.to_user = Transform::translation(origin.x, origin.y);
      if (paragraph_.get_kind(i) == ItemKind::kAtomic) position_atomic(i, origin, top, top + extent.get_height());
      const double right = x + advances_[i] + cluster.extra_advance;
      extend_fragments(fragments, i,
                       {origin.x - metrics.relative_offset.x, baseline, right - edges_[i].right, baseline});
      x = right;
    }
    for (const auto& [span, bounds] : fragments) add_fragment(span, bounds, line);
    position_anchors(line, {line_left, top, x, top + extent.get_height()});
    return top + extent.get_height();
  }

 private:
  /// The resolved style of an inline box. Its offsets include those of its ancestors.
  struct InlineMetrics {
    Insets margin, border, padding;
    VerticalExtent line_extent;
    double baseline_shift = 0;
    Point2 relative_offset;
    std::size_t first_cluster = 0, last_cluster = 0;
  };

  int get_span_index(std::size_t cluster) const { return paragraph_.content.characters[clusters_[cluster].start].span; }
  Box& get_atomic(std::size_t cluster) const {
    return box_.children[paragraph_.items[clusters_[cluster].start].child_index];
  }
  double get_indent() const { return box_.resolve_length("text-indent", width_).value_or(0); }
  bool is_expandable(std::size_t cluster) const { return paragraph_.get_kind(cluster) == ItemKind::kCollapsibleSpace; }

  std::size_t find_cluster(std::size_t character) const {
    return std::max<std::size_t>(
               std::ranges::upper_bound(clusters_, character, {}, &Cluster::start) - clusters_.begin(), 1) -
           1;
  }

  void measure_inline_box(std::size_t index) {
    const TextSpan& span = spans_[index];
    const InlineBox& box = paragraph_.inline_boxes[index];
    InlineMetrics metrics{box.resolve_insets("margin-top", width_), box.resolve_border(),
                          box.resolve_insets("padding-top", width_), compute_line_extent(span)};
    if (span.parent >= 0 && !clusters_.empty()) {
      const InlineMetrics& parent = metrics_[span.parent];
      metrics.baseline_shift =
          parent.baseline_shift + compute_baseline_shift(box, metrics.line_extent, spans_[span.parent]);
      metrics.relative_offset = parent.relative_offset + box.resolve_relative_offset(width_, std::nullopt);
      metrics.first_cluster = find_cluster(span.start);
      metrics.last_cluster = find_cluster(span.end - 1);
      const Insets edges = metrics.margin + metrics.border + metrics.padding;
      if (box.has_start_edge) edges_[metrics.first_cluster].left += edges.left;
      if (box.has_end_edge) edges_[metrics.last_cluster].right += edges.right;
    }
    metrics_.push_back(metrics);
  }

  double compute_atomic_shift(std::size_t cluster) const {
    const Box& atomic = get_atomic(cluster);
    return compute_baseline_shift(atomic, compute_atomic_extent(atomic), spans_[get_span_index(cluster)]);
  }

  VerticalExtent compute_line_box_extent(const Line& line) const {
    VerticalExtent extent = metrics_[0].line_extent;
    const auto include = [&](const VerticalExtent& other, double shift) {
      extent = {std::max(extent.ascent, other.ascent - shift), std::max(extent.descent, other.descent + shift)};
    };
    double top_aligned_height = 0, bottom_aligned_height = 0;
    for (std::size_t i = line.start; i < line.end; ++i) {
      for (int span = get_span_index(i); span > 0; span = spans_[span].parent) {
        context_.budget.consume(*box_.element, 4);
        include(metrics_[span].line_extent, metrics_[span].baseline_shift);
      }
      if (paragraph_.get_kind(i) != ItemKind::kAtomic) continue;
      const VerticalExtent atomic = compute_atomic_extent(get_atomic(i));
      const std::string_view alignment = get_atomic(i)["vertical-align"].text;
      if (alignment == "top" || alignment == "bottom") {
        double& height = alignment == "top" ? top_aligned_height : bottom_aligned_height;
        height = std::max(height, atomic.get_height());
      } else {
        include(atomic, metrics_[get_span_index(i)].baseline_shift + compute_atomic_shift(i));
      }
    }
    extent.descent = std::max(extent.descent, top_aligned_height - extent.ascent);
    extent.ascent = std::max(extent.ascent, bottom_aligned_height - extent.descent);
    return extent;
  }

  /// Returns the left end of the content of `line`, and what justification adds to each space.
  std::pair<double, double> align_line(const Line& line) const {
    const std::string_view alignment = box_["text-align"].text;
    const bool is_right_to_left = box_.is_right_to_left();
    const double indent = line.start == 0 && !is_right_to_left ? get_indent() : 0;
    const double free_space = width_ - line.width;
    if (free_space > 0 && alignment == "justify" && line.end < clusters_.size() &&
        paragraph_.get_kind(line.end - 1) != ItemKind::kForcedBreak) {
      int space_count = 0;
      for (std::size_t i = line.start; i < line.content_end; ++i) space_count += is_expandable(i);
      if (space_count > 0) return {indent, free_space / space_count};
    }
    // A line that overflows is aligned to its start.
    double fraction = is_right_to_left ? 1 : 0;
    if (free_space > 0 && alignment != "start" && alignment != "justify")
      fraction = alignment == "end"              ? 1 - fraction
                 : alignment.ends_with("center") ? 0.5
                 : alignment.ends_with("right")  ? 1
                                                 : 0;
    return {indent + free_space * fraction, 0};
  }

  /// The glyphs are stored in the visual order of the unbroken paragraph, and a line keeps that relative order.
  std::vector<std::size_t> sort_visually(const Line& line) const {
    std::vector<std::size_t> order(line.end - line.start);
    std::iota(order.begin(), order.end(), line.start);
    std::ranges::sort(order, {}, [&](std::size_t i) { return clusters_[i].first_glyph; });
    return order;
  }

  void position_atomic(std::size_t cluster, Point2 origin, double line_top, double line_bottom) {
    Box& atomic = get_atomic(cluster);
    const VerticalExtent extent = compute_atomic_extent(atomic);
    const Value& alignment = atomic["vertical-align"];
    const double top = alignment.is_keyword("top")      ? line_top
                       : alignment.is_keyword("bottom") ? line_bottom - extent.get_height()
                                                        : origin.y + compute_atomic_shift(cluster) - extent.ascent;
    atomic.position = Point2{origin.x, top} + atomic.margin.get_top_left();
  }

  /// Sets the static positions of the absolute boxes in `line`, whose content fills `bounds`.
  void position_anchors(const Line& line, const Rectangle& bounds) {
    for (; next_anchor_ < paragraph_.anchors.size(); ++next_anchor_) {
      const auto [child_index, previous_character] = paragraph_.anchors[next_anchor_];
      const std::size_t cluster = find_cluster(previous_character);
      if (cluster >= line.end) return;
      Box& child = box_.children[child_index];
      if (!child["display"].text.starts_with("inline") || paragraph_.get_kind(cluster) == ItemKind::kForcedBreak) {
        child.position = {0, bounds.bottom};
      } else {
        child.position = {cluster < line.content_end ? clusters_[cluster].to_user.e + advances_[cluster] : bounds.right,
                          bounds.top};
      }
    }
  }

  /// Adds `bounds`, the content of `cluster` on the baseline, to the border box of each inline box around it.
  void extend_fragments(std::map<int, Rectangle>& fragments, std::size_t cluster, Rectangle bounds) const {
    for (int span = get_span_index(cluster); span > 0; span = spans_[span].parent) {
      const InlineMetrics& metrics = metrics_[span];
      const bool is_start = paragraph_.inline_boxes[span].has_start_edge && cluster == metrics.first_cluster;
      const bool is_end = paragraph_.inline_boxes[span].has_end_edge && cluster == metrics.last_cluster;
      if (is_start) bounds.left -= metrics.border.left + metrics.padding.left;
      if (is_end) bounds.right += metrics.border.right + metrics.padding.right;
      fragments[span].add(bounds);
      if (is_start) bounds.left -= metrics.margin.left;
      if (is_end) bounds.right += metrics.margin.right;
    }
  }

  void add_fragment(int span, Rectangle bounds, const Line& line) {
    const InlineMetrics& metrics = metrics_[span];
    const VerticalExtent font = compute_font_extent(spans_[span].face->metrics, spans_[span].font_size);
    Insets border = metrics.border;
    if (!paragraph_.inline_boxes[span].has_start_edge || metrics.first_cluster < line.start) border.left = 0;
    if (!paragraph_.inline_boxes[span].has_end_edge || metrics.last_cluster >= line.end) border.right = 0;
    bounds.top += metrics.baseline_shift - font.ascent - metrics.padding.top - border.top;
    bounds.bottom += metrics.baseline_shift + font.descent + metrics.padding.bottom + border.bottom;
    paragraph_.fragments.push_back({span, bounds.moved(metrics.relative_offset), border});
  }

  ConversionContext& context_;
  Box& box_;
  double width_;
  Paragraph& paragraph_ = *box_.paragraph;
  const std::vector<TextSpan>& spans_ = paragraph_.content.spans;
  std::vector<Cluster>& clusters_ = paragraph_.shaped.clusters;
  std::vector<InlineMetrics> metrics_;
  /// For each cluster, the edges of the inline boxes that start or end at it, and its advance including them.
  std::vector<Insets> edges_ = std::vector<Insets>(clusters_.size());
  std::vector<double> advances_;
  std::size_t next_anchor_ = 0;
};

}  // namespace

VerticalExtent compute_font_extent(const FontMetrics& metrics, double font_size) {
  return {std::round(metrics.ascent * font_size), std::round(-metrics.descent * font_size)};
}

WidthRange compute_paragraph_widths(ConversionContext& context, Box& box) {
  ParagraphLayout layout(context, box, 0);
  const auto measure_longest_line = [&](double max_width, double WidthRange::* atomic_width) {
    double width = 0;
    const auto get_atomic_width = [&](Box& atomic) {
      return compute_width_contribution(context, atomic).*atomic_width;
    };
    for (const Line& line : layout.break_lines(max_width, false, get_atomic_width)) width = std::max(width, line.width);
    return width;
  };
  return {measure_longest_line(0, &WidthRange::min),
          measure_longest_line(std::numeric_limits<double>::infinity(), &WidthRange::max)};
}

double lay_out_paragraph(ConversionContext& context, Box& box, const ContentSize& size) {
  for (Box& atomic : box.children) {
    if (atomic.is_in_flow())
      lay_out_box(context, atomic,
                  {.containing_width = size.width, .containing_height = size.height, .shrinks_to_fit = true});
  }
  box.paragraph->fragments.clear();
  ParagraphLayout layout(context, box, size.width);
  double height = 0;
  for (const Line& line :
       layout.break_lines(size.width, true, [](const Box& atomic) { return atomic.get_margin_box_size().x; }))
    height = layout.position_line(line, height);
  std::ranges::stable_sort(box.paragraph->fragments, {}, &InlineFragment::span);
  return height;
}

}  // namespace kerf::svg
