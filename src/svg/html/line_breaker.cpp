#include "svg/html/line_breaker.h"

#include <algorithm>
#include <cmath>
#include <optional>

#include "text/line_breaking.h"

namespace kerf::svg {
namespace {

using ItemKind = InlineItem::Kind;

const Style& get_cluster_style(const Paragraph& paragraph, std::size_t cluster) {
  return *paragraph.content.get_span(paragraph.shaped.clusters[cluster].start).style;
}

bool allows_wrapping(const Style& style) {
  return !style["white-space"].is_keyword("nowrap") && !style["white-space"].is_keyword("pre");
}

/// Returns whether `cluster` may overflow the end of a line.
bool can_hang(const Paragraph& paragraph, std::size_t cluster) {
  const ItemKind kind = paragraph.get_kind(cluster);
  return kind == ItemKind::kCollapsibleSpace || kind == ItemKind::kForcedBreak ||
         (kind == ItemKind::kPreservedSpace &&
          get_cluster_style(paragraph, cluster)["white-space"].is_keyword("pre-wrap"));
}

bool allows_break_before(const Paragraph& paragraph, std::size_t cluster) {
  const std::size_t index = paragraph.shaped.clusters[cluster].start;
  const InlineItem& item = paragraph.items[index];
  const ItemKind previous = paragraph.get_kind(cluster - 1);
  const Style& style = get_cluster_style(paragraph, cluster - 1);
  if (item.follows_wbr) return true;
  if (!allows_wrapping(style) || can_hang(paragraph, cluster)) return false;
  if (previous == ItemKind::kEmpty) return false;
  if (previous != ItemKind::kText || item.kind == ItemKind::kAtomic) return true;
  if (item.kind != ItemKind::kText) return false;
  return style["word-break"].is_keyword("break-all") ||
         allows_line_break(paragraph.content.text, index, !style["word-break"].is_keyword("keep-all"));
}

/// Returns whether a word that does not fit on a line may break at any cluster.
bool allows_emergency_break(const Style& style, const LineBreakOptions& options) {
  return allows_wrapping(style) &&
         (style["overflow-wrap"].is_keyword("anywhere") || style["word-break"].is_keyword("break-word") ||
          (options.breaks_long_words && style["overflow-wrap"].is_keyword("break-word")));
}

/// Returns the distance from `position` to the next tab stop.
double compute_tab_advance(const Paragraph& paragraph, std::size_t cluster, double position) {
  const double interval =
      get_cluster_style(paragraph, cluster)["tab-size"].get_number() * paragraph.shaped.clusters[cluster].width;
  return interval > 0 ? interval - std::fmod(position + kLayoutTolerance, interval) + kLayoutTolerance : 0;
}

/// Returns the width of the soft hyphen that a break before `cluster` shows, or 0.
double get_hyphen_width(const Paragraph& paragraph, std::size_t cluster) {
  return paragraph.get_kind(cluster - 1) == ItemKind::kSoftHyphen ? paragraph.shaped.clusters[cluster - 1].width : 0;
}

std::size_t find_line_end(const Paragraph& paragraph, std::span<double> advances, std::size_t start, double width,
                          const LineBreakOptions& options) {
  std::optional<std::size_t> last_opportunity;
  for (std::size_t i = start; i < advances.size(); ++i) {
    if (paragraph.get_kind(i) == ItemKind::kForcedBreak) return i + 1;
    if (i > start && allows_break_before(paragraph, i) &&
        (!last_opportunity || get_hyphen_width(paragraph, i) <= std::max(options.max_width - width, 0.0)))
      last_opportunity = i;
    if (paragraph.get_kind(i) == ItemKind::kTab) advances[i] = compute_tab_advance(paragraph, i, width);
    width += advances[i];
    if (i == start || width <= options.max_width + kLayoutTolerance || can_hang(paragraph, i)) continue;
    if (last_opportunity) return *last_opportunity;
    if (allows_emergency_break(get_cluster_style(paragraph, i), options)) return i;
  }
  return advances.size();
}

}  // namespace

std::vector<Line> break_paragraph(const Paragraph& paragraph, std::span<double> advances,
                                  const LineBreakOptions& options) {
  std::vector<Line> lines;
  for (std::size_t start = 0; start < advances.size(); start = lines.back().end) {
    const double indent = start == 0 ? options.first_line_indent : 0;
    const std::size_t end = find_line_end(paragraph, advances, start, indent, options);
    // Preserved spaces hang only at a soft wrap.
    const bool is_wrapped = end < advances.size() && paragraph.get_kind(end - 1) != ItemKind::kForcedBreak;
    if (is_wrapped) advances[end - 1] += get_hyphen_width(paragraph, end);
    Line line{start, end, end, indent};
    while (line.content_end > start && can_hang(paragraph, line.content_end - 1) &&
           (is_wrapped || paragraph.get_kind(line.content_end - 1) != ItemKind::kPreservedSpace)) {
      --line.content_end;
    }
    for (std::size_t i = start; i < line.content_end; ++i) line.width += advances[i];
    lines.push_back(line);
  }
  return lines;
}

}  // namespace kerf::svg
