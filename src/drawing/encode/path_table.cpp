#include "drawing/encode/path_table.h"

#include <algorithm>
#include <cmath>
#include <format>

#include "drawing/tree/drawing_node.h"
#include "kerf/error.h"
#include "path/cubic.h"
#include "support/memory/huge_page_allocator.h"

namespace kerf {
namespace {

constexpr std::size_t kMaxSegmentCount = std::size_t{1} << 25;

}  // namespace

PathRecord PathTable::add(const Path& path) {
  const Path* address = &path;
  const auto path_count = static_cast<std::uint32_t>(paths.size());
  const std::uint32_t index = index_.find_or_add(hash_bytes<const Path*>({&address, 1}), path_count,
                                                 [&](std::uint32_t other) { return paths[other] == address; });
  if (index == path_count) {
    records_.push_back(encode(path));
    paths.push_back(address);
    simplicities_.push_back(estimate_simplicity(path));
  }
  return records_[index];
}

bool PathTable::is_outline_simple(const PathRecord& path, const Stroke* stroke) const {
  const Simplicity& simplicity = simplicities_[path.path_index];
  if (stroke == nullptr) return simplicity.has_simple_fill;
  if (!stroke->dashes.empty()) return false;
  return stroke->in_pixels ? std::isinf(simplicity.max_half_width) : stroke->width / 2 <= simplicity.max_half_width;
}

void PathTable::end_subpath(const Point2* points, std::size_t first_segment, std::uint32_t last_point, bool closed) {
  const bool is_point = segments.size() == first_segment;
  const bool has_gap = !is_point && points[last_point] != points[segments[first_segment].first_point];
  if (has_gap || is_point) {
    const auto subpath_span = static_cast<std::uint32_t>(segments.size() - first_segment);
    segments.push_back({.first_point = last_point,
                        .degree = 1,
                        .is_closing_line = 1,
                        .fill_only = has_gap && !closed,
                        .subpath_span = subpath_span});
  }
  const std::size_t last_segment = segments.size() - (has_gap && !closed ? 2 : 1);
  segments[first_segment].is_first = segments[last_segment].is_last = 1;
  for (const std::size_t end : {first_segment, last_segment}) {
    segments[end].closed = closed && !is_point;
    segments[end].subpath_span = last_segment - first_segment;
  }
}

PathRecord PathTable::encode(const Path& path) {
  const std::vector<Path::Verb>& verbs = path.verbs();
  if (segments.size() + verbs.size() > kMaxSegmentCount)
    throw Error(std::format("the drawing has at least {} path segments, over the limit of {}",
                            segments.size() + verbs.size(), kMaxSegmentCount));
  grow_with_huge_pages(segments, verbs.size());
  const std::size_t first_segment = segments.size();
  const Point2* points = path.points().data();
  auto next_arc = path.get_arc_verb_indices().begin();
  std::uint32_t point_index = 0;
  for (std::size_t verb = 0; verb < verbs.size(); ++point_index) {
    const std::size_t move_verb = verb++;
    const std::size_t subpath_start = segments.size();
    for (; verb < verbs.size() && verbs[verb] != Path::Verb::kMove; ++verb) {
      const std::uint32_t degree = Path::points_of(verbs[verb]);
      bool has_length = false;
      for (std::uint32_t i = 1; i <= degree; ++i) has_length |= points[point_index + i] != points[point_index];
      if (has_length) segments.push_back({point_index, degree});
      if (degree == 3 && next_arc != path.get_arc_verb_indices().end() && *next_arc == verb) {
        ++next_arc;
        if (has_length) segments.back().is_arc = 1;
      }
      point_index += degree;
    }
    if (verb > move_verb + 1) end_subpath(points, subpath_start, point_index, verbs[verb - 1] == Path::Verb::kClose);
  }

  const PathRecord record{static_cast<std::uint32_t>(paths.size()), static_cast<std::uint32_t>(first_segment),
                          static_cast<std::uint32_t>(segments.size() - first_segment),
                          static_cast<std::uint32_t>(chunk_bounds.size())};
  const PathData data{points, segments.data() + first_segment};
  for (std::uint32_t first = 0; first < record.segment_count; first += kSegmentsPerChunk) {
    const std::uint32_t end = std::min(first + kSegmentsPerChunk, record.segment_count);
    const Segment last = data.segments[end - 1];
    Rectangle bounds;
    for (const Point2* point = points + data.segments[first].first_point;
         point < points + last.first_point + last.degree; ++point)
      bounds.add(*point);
    bounds.add(data.get_end(end - 1));
    // Only the chunk's first subpath can close to a point that precedes the chunk.
    const auto* closing_line =
        std::find_if(data.segments + first, data.segments + end, [](Segment s) { return s.is_closing_line; });
    if (closing_line != data.segments + end) bounds.add(data.get_end(closing_line - data.segments));
    chunk_bounds.push_back(bounds);
  }
  return record;
}

std::uint32_t PathTable::add_dash_pattern(const Stroke& stroke, const PathRecord& path, const Transform& transform) {
  DashPattern record{.first_interval = static_cast<std::uint32_t>(lengths.size()),
                     .dash_count = static_cast<std::uint32_t>(stroke.dashes.size() / 2)};
  const double cap_length = stroke.cap == Stroke::Cap::kButt ? 0 : stroke.width;
  double uncovered_length = 0;
  for (std::size_t i = 0; i < stroke.dashes.size(); ++i) {
    lengths.push_back(record.period);
    record.period += stroke.dashes[i];
    if (i % 2 == 1) uncovered_length += std::max(stroke.dashes[i] - cap_length, 0.0);
  }
  record.offset = stroke.dash_offset - std::floor(stroke.dash_offset / record.period) * record.period;
  if (!(record.offset > 0 && record.offset < record.period)) record.offset = 0;
  record.coverage = static_cast<float>(1 - uncovered_length / record.period);
  record.first_length = static_cast<std::uint32_t>(lengths.size());
  if (lengths.size() + path.segment_count > kMaxSegmentCount) {
    throw Error(std::format("the drawing has at least {} dash array entries and dashed segments, over the limit of {}",
                            lengths.size() + path.segment_count, kMaxSegmentCount));
  }
  double length = 0;
  const PathData data{paths[path.path_index]->points().data(), segments.data() + path.first_segment};
  for (std::uint32_t index = 0; index < path.segment_count; ++index) {
    const double segment_length = data.get_curve(index).apply_transform(transform).compute_length(0.0, 1.0);
    record.path_length += segment_length;
    length = (data.segments[index].is_first ? 0 : length) + segment_length;
    lengths.push_back(length);
  }
  dash_patterns.push_back(record);
  return static_cast<std::uint32_t>(dash_patterns.size() - 1);
}

std::uint32_t PathTable::add_stroke_style(const Stroke& stroke, const PathRecord& path, const Transform& transform) {
  const StrokeStyle style{
      stroke.width / 2,
      static_cast<float>(stroke.miter_limit),
      static_cast<float>(compute_stroke_outset(stroke)),
      stroke.join,
      stroke.cap,
      stroke.in_pixels,
      stroke.dashes.empty() ? kNoRecord : add_dash_pattern(stroke, path, stroke.in_pixels ? transform : Transform{})};
  if (stroke_styles.empty() || stroke_styles.back() != style) stroke_styles.push_back(style);
  return static_cast<std::uint32_t>(stroke_styles.size() - 1);
}

}  // namespace kerf
