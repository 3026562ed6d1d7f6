// The filter primitives of SVG. Lengths and positions are in the coordinates of the filtered drawing.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <variant>
#include <vector>

#include "kerf/drawing.h"

namespace kerf {
namespace effect {

// Effects with no input.

struct Flood {
  Color color;
};

/// SVG's `feImage`.
struct Picture {
  Drawing drawing;
};

struct Turbulence {
  /// Further octaves are ignored: their amplitude is below one 8-bit level.
  static constexpr int kMostOctaves = 10;

  Point2 frequency;
  int octaves = 1;
  int seed = 0;
  bool fractal = false;
  bool stitch = false;
};

// Effects with one input.

struct Blur {
  static constexpr double kReach = 3;  ///< The support radius, in standard deviations.

  Point2 deviation;
};

struct Offset {
  Point2 shift;
};

struct Morphology {
  Point2 radius;
  bool dilate = false;
};

/// Tiles the plane with the region of its input.
struct Tile {};

/// A row-major 4x5 matrix, applied to RGBA with straight alpha.
struct ColorMatrix {
  std::array<float, 20> values;
};

struct Transfer {
  /// Computes `amplitude * pow(value, exponent) + offset` if `table` is empty, and otherwise a table look-up.
  struct Function {
    float amplitude = 1, exponent = 1, offset = 0;
    std::vector<float> table;
    bool discrete = false;
  };

  std::array<Function, 4> channels;
};

/// A convolution kernel whose taps are one output pixel apart.
struct Convolution {
  enum class Border : std::uint8_t { kDuplicate, kWrap, kNone };

  int columns = 3, rows = 3;
  int target_x = 1, target_y = 1;
  std::vector<float> weights;  ///< In the order of `kernelMatrix`, already divided by `divisor`.
  float bias = 0;
  Border border = Border::kDuplicate;
  bool preserve_alpha = false;
};

struct Lighting {
  enum class Source : std::uint8_t { kDistant, kPoint, kSpot };

  Source source = Source::kDistant;
  std::array<double, 3> position{};  ///< For a distant light, the direction toward the light.
  std::array<double, 3> points_at{};
  float spot_exponent = 1;
  std::optional<float> cone_degrees;
  Color color{1, 1, 1};
  float surface_scale = 1;
  float constant = 1;
  std::optional<float> specular_exponent;  ///< Unset for diffuse lighting.
};

// Effects with two inputs: SVG's `in`, then `in2`.

struct Blend {
  BlendMode mode = BlendMode::kNormal;
};

struct Composite {
  enum class Operator : std::uint8_t { kOver, kIn, kOut, kAtop, kXor, kArithmetic };

  Operator op = Operator::kOver;
  std::array<float, 4> k{};
};

struct Displacement {
  Point2 scale;
  int x_channel = 3, y_channel = 3;  ///< Indices into RGBA.
};

/// Composites any number of inputs, from bottom to top.
struct Merge {};

}  // namespace effect

struct FilterStep {
  static constexpr int kSource = -1;
  static constexpr int kSourceAlpha = -2;

  std::variant<effect::Flood, effect::Picture, effect::Turbulence, effect::Blur, effect::Offset, effect::Morphology,
               effect::Tile, effect::ColorMatrix, effect::Transfer, effect::Convolution, effect::Lighting,
               effect::Blend, effect::Composite, effect::Displacement, effect::Merge>
      effect;
  std::vector<int> inputs;  ///< Indices of earlier steps, `kSource` or `kSourceAlpha`.
  Rectangle region;         ///< The result is transparent outside this rectangle.
  bool linear_rgb = true;   ///< The working color space. The effect's own colors are always given in sRGB.
};

struct Filter {
  Rectangle region;               ///< Clips the source and every step.
  std::vector<FilterStep> steps;  ///< The last step is the result. With no steps, the result is transparent.
};

}  // namespace kerf
