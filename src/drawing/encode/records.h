// The flat records of an encoded drawing, which the kernels read. No record depends on the viewport.
#pragma once

#include <cstdint>

#include "kerf/drawing.h"
#include "path/cubic.h"

namespace kerf {

/// A line or Bezier curve of a path. Its length is zero only in a subpath that is a single point.
struct Segment {
  std::uint32_t first_point : 30;  ///< Index into the path's points.
  std::uint32_t degree : 2;
  std::uint32_t is_arc : 1;    ///< Whether a cubic approximates an elliptical arc.
  std::uint32_t is_first : 1;  ///< Whether the segment starts its subpath.
  std::uint32_t is_last : 1;
  std::uint32_t closed : 1;
  std::uint32_t is_closing_line : 1;  ///< A line to the subpath's first point.
  std::uint32_t fill_only : 1;  ///< The implicit closing line of an open subpath. It follows the `is_last` segment.
  /// On the first segment, the index distance to the last. On the last and on a closing line, the distance to the
  /// first. It fills the record, because a padding bit makes GCC read each new record back from the stack.
  std::uint32_t subpath_span : 26;
};

/// A non-owning view of one path's points and segments.
struct PathData {
  const Point2* points;
  const Segment* segments;

  constexpr Point2 get_start(std::uint32_t index) const { return points[segments[index].first_point]; }
  constexpr Point2 get_end(std::uint32_t index) const {
    const Segment segment = segments[index];
    return segment.is_closing_line ? get_start(index - segment.subpath_span)
                                   : points[segment.first_point + segment.degree];
  }
  constexpr Cubic get_curve(std::uint32_t index) const {
    const Segment segment = segments[index];
    return segment.degree == 1 ? Cubic(get_start(index), get_end(index))
                               : Cubic(points + segment.first_point, segment.degree);
  }
};

/// Paths are culled and flattened in chunks of this many segments.
inline constexpr std::uint32_t kSegmentsPerChunk = 32;

/// The location of one path in the arrays of `DrawingData`.
struct PathRecord {
  std::uint32_t path_index = 0;
  std::uint32_t first_segment = 0;
  std::uint32_t segment_count = 0;
  std::uint32_t first_chunk = 0;

  constexpr std::uint32_t get_chunk_count() const {
    return (segment_count + kSegmentsPerChunk - 1) / kSegmentsPerChunk;
  }
};

/// The null value of a record index.
inline constexpr std::uint32_t kNoRecord = ~0U;

/// The parameters of a stroke. `in_pixels` selects a non-scaling stroke.
struct StrokeStyle {
  double half_width;
  float miter_limit;
  float outset;  ///< Maximum distance from the path to the outline, in half widths.
  Stroke::Join join;
  Stroke::Cap cap;
  bool in_pixels;
  std::uint32_t dash_index;  ///< Index into `dash_patterns`, or `kNoRecord` for a solid stroke.

  bool operator==(const StrokeStyle&) const = default;
};

/// A dash array applied to one path. `first_interval` and `first_length` are indices into `DrawingData::lengths`.
struct DashPattern {
  double period;
  double offset;                 ///< In [0, period).
  double path_length;            ///< Sum over all subpaths.
  std::uint32_t first_interval;  ///< The start and the end of each dash within the period.
  std::uint32_t dash_count;      ///< Dashes per period, excluding gaps.
  std::uint32_t first_length;    ///< For each segment, the arc length from the subpath's start to its end.
  float coverage;                ///< Fraction of the stroke that the dashes and their caps cover.
};

/// RGBA with 16 bits per channel, where `kWideChannelOne` is 1. Red and green are in the low halves.
struct WideColor {
  std::uint32_t red_blue, green_alpha;
};
inline constexpr std::uint32_t kWideChannelOne = 255 << 8;

/// The interval of a gradient between two stops, with straight alpha. `scale` is 65535 / (end - start).
struct Ramp {
  float start, end, scale;
  WideColor start_color, end_color;
};

/// One mip level of premultiplied RGBA8 texels. Levels of half the size follow it, down to 1x1.
struct MipLevel {
  std::uint32_t first_texel;
  int width, height;
};

/// A paint that varies across pixels.
struct PaintRecord {
  enum class Kind : std::uint8_t { kLinear, kRadial, kBitmap, kOffscreen };

  /// From coordinates relative to the object's offset to paint space. In paint space, a linear gradient runs along x
  /// from 0 to 1, a radial gradient starts at the origin, and a bitmap has texels of unit size.
  Transform to_source;
  std::uint32_t first_index;  ///< Of the ramps, mip levels or offscreen targets, according to `kind`.
  std::uint32_t entry_count;
  /// Of a radial gradient: the end circle's center, the start radius, and the end radius minus the start radius.
  float center_x, center_y, radius, radius_delta;
  Kind kind;
  Gradient::Spread spread;
  bool opaque;
  bool pixelated;
};

/// A layer is encoded as `kBeginLayer` or `kBeginClip`, its content, optionally `kBeginMask` and the mask's content,
/// and `kEndLayer`.
enum class DrawCommand : std::uint8_t { kPath, kBeginLayer, kBeginClip, kBeginMask, kEndLayer };

/// The properties of a `DrawObject` that compositing reads.
struct DrawStyle {
  WideColor color;      ///< Premultiplied. For other paints and for layers, white times the opacity.
  std::uint32_t paint;  ///< Index into `paints`, or `kNoRecord` for a solid color.
  DrawCommand command;
  FillRule rule;
  Edges edges;
  BlendMode blend;
  /// For a path, whether it is opaque. For a clip, whether it has no effect on a tile that it covers fully.
  bool opaque_or_passthrough;
  bool luminance;  ///< Whether a mask uses its luminance instead of its alpha.
  bool dashed;
  bool is_simple;  ///< Whether the outline is known not to overlap itself, so that signed areas suffice.
  bool shared;     ///< Whether the object is instanced at several offsets.
};

/// A path with its stroke and paint under the linear transform (a, b, c, d), or a layer command.
struct DrawObject {
  Rectangle bounds;  ///< In drawing units, relative to the offset. A layer command has the bounds of its layer.
  double a, b, c, d;
  PathRecord path;
  std::uint32_t stroke_index;  ///< Index into `stroke_styles`, or `kNoRecord` for a fill.
  DrawStyle style;
};

/// A leaf of the group tree: the index of a `DrawObject`, and its offset from the group.
struct Leaf {
  double x, y;
  std::uint32_t object;
};

/// The arrays of an encoded drawing, in device memory.
struct DrawingData {
  const Point2* const* points;  ///< Indexed by `PathRecord::path_index`.
  const Segment* segments;
  const Rectangle* chunk_bounds;
  const double* lengths;
  const StrokeStyle* stroke_styles;
  const DashPattern* dash_patterns;
  const PaintRecord* paints;
  const Ramp* ramps;
  const MipLevel* mip_levels;
  const std::uint32_t* texels;
  const DrawObject* objects;
  const Leaf* leaves;
};

}  // namespace kerf
