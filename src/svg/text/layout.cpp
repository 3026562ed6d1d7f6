#include "svg/text/layout.h"

#include <algorithm>
#include <optional>
#include <span>
#include <string_view>
#include <utility>

namespace kerf::svg {
namespace {

/// Rotates line space, where the line runs along x, to user space for vertical text.
constexpr Transform kVerticalLineToUser{0, 1, -1, 0};

/// Adjusts the clusters of `span` to a total of `text_length`. Clusters that a nested span has fitted are unchanged.
void apply_text_length(const TextContent& content, const TextSpan& span, double text_length,
                       std::vector<Cluster>& clusters, std::vector<bool>& is_fitted) {
  std::vector<Cluster*> adjustable;
  double fixed_length = 0;
  double adjustable_length = 0;
  for (Cluster& cluster : clusters) {
    if (cluster.start < span.start || cluster.start >= span.end) continue;
    const Point2 offset = content.characters[cluster.start].offset;
    if (cluster.start > span.start) fixed_length += content.is_vertical ? offset.y : offset.x;
    (is_fitted[cluster.start] ? fixed_length : adjustable_length) += cluster.get_advance();
    if (!is_fitted[cluster.start]) adjustable.push_back(&cluster);
    is_fitted[cluster.start] = true;
  }
  if ((*span.element)["lengthAdjust"] == "spacingAndGlyphs") {
    for (Cluster* cluster : adjustable)
      cluster->scale = adjustable_length > 0 ? std::max(text_length - fixed_length, 0.0) / adjustable_length : 1;
  } else {
    for (std::size_t i = 0; i + 1 < adjustable.size(); ++i)
      adjustable[i]->extra_advance = (text_length - fixed_length - adjustable_length) / (adjustable.size() - 1);
  }
}

/// Returns the height of the alignment baseline of `span` above its alphabetic baseline.
double compute_baseline_height(const TextContent& content, const TextSpan& span, bool is_upright) {
  const Style& style = *span.style;
  const Value* baseline = &style["alignment-baseline"];
  if (baseline->is_keyword("auto") || baseline->is_keyword("baseline")) baseline = &style["dominant-baseline"];
  for (const TextSpan* outer = &span; baseline->is_keyword("no-change") && outer->parent >= 0;) {
    outer = &content.spans[outer->parent];
    baseline = &(*outer->style)["dominant-baseline"];
  }
  const FontMetrics& metrics = span.face->metrics;
  const double central = (metrics.ascent + metrics.descent) / 2;
  const std::string_view name = baseline->text;
  double height = content.is_vertical && name != "alphabetic" ? central : 0;
  if (name == "central") height = central;
  if (name == "middle") height = metrics.x_height / 2;
  if (name == "hanging") height = metrics.ascent * 0.8;
  if (name == "mathematical") height = metrics.ascent / 2;
  if (name.ends_with("before-edge") || name == "text-top") height = metrics.ascent;
  if (name.ends_with("after-edge") || name == "text-bottom" || name == "ideographic") height = metrics.descent;
  // An upright glyph's origin is already on the central baseline.
  return (is_upright ? height - central : height) * span.font_size;
}

/// The text cursor, which positions consecutive chunks. `position_` is in line space, where x runs along the line.
class Pen {
 public:
  explicit Pen(const TextContent& content)
      : content_(content), to_user_(content.is_vertical ? kVerticalLineToUser : Transform{}) {}

  void position_chunk(std::span<Cluster> chunk) {
    const std::size_t start = std::ranges::min(chunk, {}, &Cluster::start).start;
    const TextSpan& span = content_.get_span(start);
    const TextPath* text_path = span.text_path.get();
    if (text_path && text_path != text_path_) position_ = {};
    text_path_ = text_path;
    const Character& first = content_.characters[start];
    if (const std::optional<double>& inline_position = content_.is_vertical ? first.y : first.x)
      position_.x = *inline_position;
    if (const std::optional<double>& block_position = content_.is_vertical ? first.x : first.y;
        block_position && !text_path) {
      position_.y = content_.is_vertical ? -*block_position : *block_position;
    }

    // The first character's offset moves the anchor.
    position_ = position_ + to_user_.inverse()(first.offset);
    const double anchor = position_.x;
    origins_.clear();
    for (const Cluster& cluster : chunk) {
      if (cluster.start != start) position_ = position_ + to_user_.inverse()(content_.characters[cluster.start].offset);
      origins_.push_back(position_);
      position_.x += cluster.get_advance();
      // The offsets of a ligature's later characters move the following clusters.
      for (std::size_t i = cluster.start + 1; i < cluster.end; ++i)
        position_ = position_ + to_user_.inverse()(content_.characters[i].offset);
    }
    const bool is_right_to_left = (*span.style)["direction"].is_keyword("rtl");
    const double anchor_fraction = (*span.style)["text-anchor"].keyword_index / 2.0;
    const double anchor_offset = (anchor - position_.x) * (is_right_to_left ? 1 - anchor_fraction : anchor_fraction);
    for (std::size_t i = 0; i < chunk.size(); ++i)
      set_cluster_transform(chunk[i], origins_[i] + Point2{anchor_offset, 0});
    if (is_right_to_left) position_.x = 2 * anchor - position_.x;
  }

  /// Moves the pen to the end of the current text path if `next` is not on that path.
  void leave_text_path(const Cluster& next) {
    if (!text_path_ || content_.get_span(next.start).text_path.get() == text_path_) return;
    position_ = to_user_.inverse()(sample_text_path(text_path_->measure.get_length()).point);
  }

 private:
  PathMeasure::Sample sample_text_path(double distance) const {
    if (!text_path_->is_reversed) return text_path_->measure.get_sample(distance);
    const auto [point, direction] = text_path_->measure.get_sample(text_path_->measure.get_length() - distance);
    return {point, direction * -1};
  }

  void set_cluster_transform(Cluster& cluster, Point2 origin) const {
    const TextSpan& span = content_.get_span(cluster.start);
    Transform transform = to_user_ * Transform::translation(origin.x, origin.y);
    if (text_path_) {
      const double half_width = cluster.width * cluster.scale / 2;
      const double distance = text_path_->start_offset + origin.x + half_width;
      cluster.is_hidden = !(distance >= 0 && distance <= text_path_->measure.get_length());
      if (cluster.is_hidden) return;
      const auto [point, tangent] = sample_text_path(distance);
      transform = Transform{tangent.x, tangent.y, -tangent.y, tangent.x, point.x, point.y} *
                  Transform::translation(-half_width, origin.y);
    }
    transform = transform * Transform::translation(
                                0, compute_baseline_height(content_, span, cluster.is_upright) - span.baseline_shift);
    if (const double degrees = content_.characters[cluster.start].rotation_degrees; degrees != 0)
      transform = transform * Transform::rotation(degrees);
    cluster.to_user = transform * Transform::scaling(cluster.scale, 1);
  }

  const TextContent& content_;
  Transform to_user_;
  Point2 position_;
  const TextPath* text_path_ = nullptr;

  std::vector<Point2> origins_;
};

}  // namespace

void lay_out_clusters(ConversionContext& context, const TextContent& content, const InheritedState& state,
                      std::vector<Cluster>& clusters) {
  std::vector<bool> is_fitted;
  for (auto span = content.spans.rbegin(); span != content.spans.rend(); ++span) {
    const double text_length =
        context.get_length(*span->element, state.with_style(*span->style), "textLength", Axis::kHorizontal)
            .value_or(-1);
    if (text_length < 0) continue;
    context.budget.consume(*span->element, clusters.size());
    is_fitted.resize(content.text.size());
    apply_text_length(content, *span, text_length, clusters, is_fitted);
  }
  Pen pen(content);
  for (auto first = clusters.begin(); first != clusters.end();) {
    const auto last = std::ranges::find_if(first + 1, clusters.end(), &Cluster::starts_chunk);
    pen.leave_text_path(*first);
    pen.position_chunk({std::exchange(first, last), last});
  }
  if (!std::ranges::is_sorted(clusters, {}, &Cluster::start)) std::ranges::sort(clusters, {}, &Cluster::start);
}

}  // namespace kerf::svg
