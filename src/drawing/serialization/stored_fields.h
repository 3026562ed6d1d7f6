// The fields of each type in a serialized drawing. Their order is part of the format, and so are the numbers of
// enumerators and of variant alternatives.
#pragma once

#include <tuple>

#include "drawing/tree/bitmap_source.h"
#include "drawing/tree/drawing_node.h"
#include "kerf/filter.h"

namespace kerf {

/// The member pointers of a struct, or the last enumerator of an enum.
template <class T>
inline constexpr std::nullptr_t kStoredFields = nullptr;

// NOLINTBEGIN(bugprone-macro-parentheses): the first argument is a type.
#define KERF_STORE_STRUCT(Type, ...)               \
  template <>                                      \
  inline constexpr auto kStoredFields<Type> = [] { \
    using T [[maybe_unused]] = Type;               \
    return std::make_tuple(__VA_ARGS__);           \
  }()
#define KERF_STORE_ENUM(Type, last) \
  template <>                       \
  inline constexpr Type kStoredFields<Type> = Type::last
// NOLINTEND(bugprone-macro-parentheses)

KERF_STORE_ENUM(Path::Verb, kClose);
KERF_STORE_ENUM(FillRule, kEvenOdd);
KERF_STORE_ENUM(Edges, kCrisp);
KERF_STORE_ENUM(Stroke::Join, kBevel);
KERF_STORE_ENUM(Stroke::Cap, kSquare);
KERF_STORE_ENUM(Gradient::Spread, kRepeat);
KERF_STORE_ENUM(BlendMode, kLuminosity);
KERF_STORE_ENUM(effect::Convolution::Border, kNone);
KERF_STORE_ENUM(effect::Lighting::Source, kSpot);
KERF_STORE_ENUM(effect::Composite::Operator, kArithmetic);

KERF_STORE_STRUCT(Point2, &T::x, &T::y);
KERF_STORE_STRUCT(Transform, &T::a, &T::b, &T::c, &T::d, &T::e, &T::f);
KERF_STORE_STRUCT(Rectangle, &T::left, &T::top, &T::right, &T::bottom);
KERF_STORE_STRUCT(Color, &T::red, &T::green, &T::blue, &T::alpha);

KERF_STORE_STRUCT(Gradient::Stop, &T::offset, &T::color);
KERF_STORE_STRUCT(Gradient, &T::start, &T::end, &T::radii, &T::stops, &T::spread);
KERF_STORE_STRUCT(Pattern, &T::content, &T::cell);
KERF_STORE_STRUCT(Bitmap, &T::width, &T::height, &T::pixels, &T::source);
KERF_STORE_STRUCT(Paint, &T::source, &T::transform, &T::opacity, &T::pixelated);
KERF_STORE_STRUCT(Stroke, &T::width, &T::join, &T::cap, &T::miter_limit, &T::dashes, &T::dash_offset, &T::in_pixels);

KERF_STORE_STRUCT(effect::Flood, &T::color);
KERF_STORE_STRUCT(effect::Picture, &T::drawing);
KERF_STORE_STRUCT(effect::Turbulence, &T::frequency, &T::octaves, &T::seed, &T::fractal, &T::stitch);
KERF_STORE_STRUCT(effect::Blur, &T::deviation);
KERF_STORE_STRUCT(effect::Offset, &T::shift);
KERF_STORE_STRUCT(effect::Morphology, &T::radius, &T::dilate);
KERF_STORE_STRUCT(effect::Tile);
KERF_STORE_STRUCT(effect::ColorMatrix, &T::values);
KERF_STORE_STRUCT(effect::Transfer::Function, &T::amplitude, &T::exponent, &T::offset, &T::table, &T::discrete);
KERF_STORE_STRUCT(effect::Transfer, &T::channels);
KERF_STORE_STRUCT(effect::Convolution, &T::columns, &T::rows, &T::target_x, &T::target_y, &T::weights, &T::bias,
                  &T::border, &T::preserve_alpha);
KERF_STORE_STRUCT(effect::Lighting, &T::source, &T::position, &T::points_at, &T::spot_exponent, &T::cone_degrees,
                  &T::color, &T::surface_scale, &T::constant, &T::specular_exponent);
KERF_STORE_STRUCT(effect::Blend, &T::mode);
KERF_STORE_STRUCT(effect::Composite, &T::op, &T::k);
KERF_STORE_STRUCT(effect::Displacement, &T::scale, &T::x_channel, &T::y_channel);
KERF_STORE_STRUCT(effect::Merge);
KERF_STORE_STRUCT(FilterStep, &T::effect, &T::inputs, &T::region, &T::linear_rgb);
KERF_STORE_STRUCT(Filter, &T::region, &T::steps);

KERF_STORE_STRUCT(Layer, &T::filter, &T::clip, &T::mask, &T::opacity, &T::blend);
KERF_STORE_STRUCT(Placed, &T::drawing, &T::transform);
KERF_STORE_STRUCT(PaintedPath, &T::path, &T::paint, &T::stroke, &T::rule, &T::edges);
KERF_STORE_STRUCT(LayeredDrawing, &T::content, &T::layer);
KERF_STORE_STRUCT(DrawingNode, &T::kind);

#undef KERF_STORE_STRUCT
#undef KERF_STORE_ENUM

}  // namespace kerf
