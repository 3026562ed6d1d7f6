#include "svg/text/text.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <utility>
#include <variant>

#include "svg/convert/layers.h"
#include "svg/convert/painting.h"
#include "svg/text/layout.h"

namespace kerf::svg {
namespace {

enum Decoration : std::uint8_t { kUnderline = 1, kOverline = 2, kLineThrough = 4 };

using Clusters = std::span<const Cluster>;

/// Returns the union of the glyph cells, each of which extends from its font's ascent to its descent.
Rectangle compute_text_bbox(const TextContent& content, Clusters clusters) {
  Rectangle bbox;
  for (const Cluster& cluster : clusters) {
    if (cluster.is_hidden) continue;
    const TextSpan& span = content.get_span(cluster.start);
    const FontMetrics& metrics = span.face->metrics;
    const double central_baseline = cluster.is_upright ? (metrics.ascent + metrics.descent) / 2 : 0;
    bbox.add(Rectangle{0, (central_baseline - metrics.ascent) * span.font_size, cluster.width,
                       (central_baseline - metrics.descent) * span.font_size}
                 .mapped(cluster.to_user));
  }
  return bbox;
}

/// A decoration's distance below the baseline, and its thickness.
using DecorationBand = std::pair<double, double>;

DecorationBand locate_decoration(const TextSpan& span, Decoration line) {
  const FontMetrics& metrics = span.face->metrics;
  const double height = line == kUnderline ? metrics.underline : line == kOverline ? metrics.ascent : metrics.strikeout;
  return {(-height - metrics.line_thickness / 2) * span.font_size, metrics.line_thickness * span.font_size};
}

/// Chromium derives the lines from the font size, and aligns them to CSS pixels.
DecorationBand locate_html_decoration(const TextSpan& span, Decoration line) {
  const double thickness = std::max(span.font_size / 10, 1.0);
  const double ascent = std::round(span.face->metrics.ascent * span.font_size);
  const double top = line == kUnderline  ? std::ceil(thickness / 2)
                     : line == kOverline ? -ascent - std::floor(thickness)
                                         : std::round(-ascent / 3 - thickness / 2);
  return {top, std::floor(thickness)};
}

/// Returns rectangles from `top` to `bottom` along `clusters`. Contiguous, collinear clusters share one rectangle.
Path make_decoration_path(Clusters clusters, double top, double bottom) {
  Path path;
  for (std::size_t i = 0; i < clusters.size();) {
    const Cluster& first = clusters[i++];
    if (first.is_hidden || !first.to_user.is_regular()) continue;
    Rectangle band{0, top, first.get_advance() / first.scale, bottom};
    for (; i < clusters.size() && clusters[i].to_user.without_shift() == first.to_user.without_shift(); ++i) {
      const Point2 origin = first.to_user.inverse()({clusters[i].to_user.e, clusters[i].to_user.f});
      const double end = origin.x + clusters[i].get_advance() / first.scale;
      const double tolerance = (bottom - top) * 1e-3;
      if (clusters[i].is_hidden || std::abs(origin.y) > tolerance || origin.x > band.right + tolerance ||
          end < band.left - tolerance)
        break;
      band.add({origin.x, top, end, bottom});
    }
    path.append(Path::rectangle(band), first.to_user);
  }
  return path;
}

class TextPainter {
 public:
  TextPainter(ConversionContext& context, const TextContent& content, const ShapedContent& shaped,
              const InheritedState& state, DrawList& out, const std::function<void(int)>& paint_background)
      : context_(context),
        content_(content),
        shaped_(shaped),
        state_(state),
        out_(out),
        paint_background_(paint_background),
        bbox_(compute_text_bbox(content, shaped.clusters)) {}

  Rectangle paint() {
    paint_span();
    return bbox_;
  }

 private:
  /// Paints the span at `next_span_` and its descendants.
  void paint_span() {
    const int index = next_span_++;
    const TextSpan& span = content_.spans[index];
    const std::size_t start_index = out_.size();
    if (paint_background_) paint_background_(index);
    while (next_span_ < std::ssize(content_.spans) && content_.spans[next_span_].parent == index) {
      paint_clusters_until(content_.spans[next_span_].start, span);
      paint_span();
    }
    paint_clusters_until(span.end, span);
    if (index == 0 || !has_layer_effects(*span.style)) return;
    Placed content = apply_layer_effects(context_, *span.element, state_.with_style(*span.style),
                                         pop_group(out_, start_index), bbox_);
    out_.push_back(std::move(content));
  }

  void paint_clusters_until(std::size_t end, const TextSpan& span) {
    const std::size_t first = next_cluster_;
    while (next_cluster_ < shaped_.clusters.size() && shaped_.clusters[next_cluster_].start < end) ++next_cluster_;
    const Clusters clusters = Clusters(shaped_.clusters).subspan(first, next_cluster_ - first);
    if (clusters.empty() || !span.style->is_visible()) return;
    paint_decorations(clusters, span, kUnderline | kOverline);
    for_each_paint(span, [&](const Paint& paint, const InheritedState* stroke_state) {
      paint_glyphs(clusters, span, paint, stroke_state);
    });
    if (!state_.is_in_clip_path) {
      for_each_glyph(clusters, [&](const PositionedGlyph& glyph, const Transform& transform) {
        if (!glyph.color_glyph.empty()) out_.push_back({apply_fill_opacity(glyph.color_glyph, *span.style), transform});
      });
    }
    paint_decorations(clusters, span, kLineThrough);
  }

  static Drawing apply_fill_opacity(const Drawing& color_glyph, const Style& style) {
    const auto opacity = static_cast<float>(style["fill-opacity"].get_number());
    return opacity < 1 ? color_glyph.layered({.opacity = opacity}) : color_glyph;
  }

  /// Calls `visit(paint, stroke_state)` for the fill and the stroke, in paint order. `stroke_state` is null for the
  /// fill.
  template <class Visitor>
  void for_each_paint(const TextSpan& span, Visitor visit) {
    const InheritedState state = state_.with_style(*span.style);
    for (const PaintPass pass : get_paint_order(*span.style)) {
      if (pass == PaintPass::kMarkers) continue;
      const std::optional<Paint> paint =
          resolve_paint(context_, *span.element, state, pass == PaintPass::kFill ? Name("fill") : "stroke", bbox_);
      if (paint) visit(*paint, pass == PaintPass::kStroke ? &state : nullptr);
    }
  }

  template <class Visitor>
  void for_each_glyph(Clusters clusters, Visitor visit) {
    for (const Cluster& cluster : clusters) {
      for (std::size_t i = cluster.first_glyph; i < cluster.end_glyph && !cluster.is_hidden; ++i) {
        visit(shaped_.glyphs[i], cluster.to_user * shaped_.glyphs[i].to_cluster);
      }
    }
  }

  Edges get_edge_mode() const {
    return state_["text-rendering"].is_keyword("optimizespeed") ? Edges::kCrisp : Edges::kSmooth;
  }

  void paint_path(Path path, const Paint& paint, const InheritedState* stroke_state) {
    auto shared_path = std::make_shared<const Path>(std::move(path));
    out_.push_back({stroke_state
                        ? Drawing::stroke(std::move(shared_path), paint, resolve_stroke(*stroke_state), get_edge_mode())
                        : Drawing::fill(std::move(shared_path), paint, FillRule::kNonZero, get_edge_mode())});
  }

  void paint_glyphs(Clusters clusters, const TextSpan& span, const Paint& paint, const InheritedState* stroke_state) {
    const Color* solid_color = std::get_if<Color>(&paint.source);
    context_.budget.consume(*span.element, span.style->long_value_bytes);
    // The glyphs are merged into one path, because a gradient spans them all, and a clip is fastest as one path.
    if (!solid_color || state_.is_in_clip_path) {
      Path merged_path;
      for_each_glyph(clusters, [&](const PositionedGlyph& glyph, const Transform& transform) {
        if (glyph.color_glyph.empty() || state_.is_in_clip_path) merged_path.append(*glyph.outline, transform);
      });
      context_.budget.consume(*span.element, merged_path.points().size());
      return paint_path(std::move(merged_path), paint, stroke_state);
    }
    Color color = *solid_color;
    color.alpha *= paint.opacity;
    Typesetter& typesetter = context_.get_typesetter();
    for_each_glyph(clusters, [&](const PositionedGlyph& glyph, const Transform& transform) {
      if (!glyph.color_glyph.empty() || glyph.outline->verbs().empty()) return;
      out_.push_back({stroke_state ? typesetter.get_stroked_glyph(glyph.outline, color, get_edge_mode(), *stroke_state,
                                                                  span.font_size)
                                   : typesetter.get_filled_glyph(glyph.outline, color, get_edge_mode()),
                      transform});
    });
  }

  /// Paints the decorations in `requested_mask`. Each uses the paint and font of the span that declares it, or of the
  /// `text` element if a container declares it.
  void paint_decorations(Clusters clusters, const TextSpan& span, unsigned requested_mask) {
    if (span.parent >= 0) paint_decorations(clusters, content_.spans[span.parent], requested_mask);
    const unsigned active_mask =
        requested_mask & (get_decoration_mask(*span.style) | (span.parent < 0 ? state_.decoration_mask : 0));
    for (const Decoration line : {kUnderline, kOverline, kLineThrough}) {
      if ((active_mask & line) == 0) continue;
      context_.budget.consume(*span.element, WorkBudget::kElementCost + clusters.size() * WorkBudget::kElementCost / 4);
      const auto [top, thickness] =
          content_.is_html ? locate_html_decoration(span, line) : locate_decoration(span, line);
      const Path band = make_decoration_path(clusters, top, top + thickness);
      for_each_paint(
          span, [&](const Paint& paint, const InheritedState* stroke_state) { paint_path(band, paint, stroke_state); });
    }
  }

  ConversionContext& context_;
  const TextContent& content_;
  const ShapedContent& shaped_;
  const InheritedState& state_;
  DrawList& out_;
  const std::function<void(int)>& paint_background_;
  Rectangle bbox_;
  int next_span_ = 0;
  std::size_t next_cluster_ = 0;
};

}  // namespace

unsigned get_decoration_mask(const Style& style) {
  const Value& value = style["text-decoration"];
  if (value.keyword_index == 0) return 0;
  const auto get_bit = [&](std::string_view name, unsigned line) {
    return find_keyword_index(value.text, name) >= 0 ? line : 0;
  };
  return get_bit("underline", kUnderline) | get_bit("overline", kOverline) | get_bit("line-through", kLineThrough);
}

Rectangle paint_text(ConversionContext& context, const TextContent& content, const ShapedContent& shaped,
                     const InheritedState& state, DrawList& out,
                     const std::function<void(int span)>& paint_background) {
  return TextPainter(context, content, shaped, state, out, paint_background).paint();
}

Rectangle add_text(ConversionContext& context, const Element& text, const InheritedState& state, DrawList& out) {
  if (text.descendant_count == 0) return {};
  const TextContent content = read_text(context, text, state);
  ShapedContent shaped = shape_content(context, content, state);
  lay_out_clusters(context, content, state, shaped.clusters);
  return paint_text(context, content, shaped, state, out);
}

}  // namespace kerf::svg
