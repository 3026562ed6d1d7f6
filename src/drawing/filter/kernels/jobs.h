// The parameters of each filter kernel. Coordinates are in the pixels of the image that they refer to.
#pragma once

#include <array>
#include <cstdint>
#include <variant>

#include "compute/device_image.h"
#include "compute/launch.h"
#include "drawing/encode/records.h"
#include "kerf/filter.h"

namespace kerf {

struct PixelRect {
  int left = 0, top = 0, width = 0, height = 0;
};

/// An intermediate image of a filter: premultiplied pixels in `rect`, and transparent elsewhere. A vector load may
/// overrun either end of a row.
struct FilterImage {
  /// The two planes of `WideColor`. If `green_alpha` is null, `red_blue` holds RGBA8 pixels.
  std::uint32_t *red_blue = nullptr, *green_alpha = nullptr;
  PixelRect rect;
  int stride = 0;
};

/// A work item is this many rows of `work_item_width` pixels of the output.
inline constexpr int kFilterRowsPerWorkItem = 8;

struct FilterImageJob {
  Launch launch;
  int work_item_width;
  FilterImage output;
  /// The clip rectangle, relative to the output's top left. Each pixel is scaled by its coverage of the rectangle.
  float left, top, right, bottom;
};

struct FloodJob : FilterImageJob {
  WideColor color;
};

enum class Conversion : std::uint8_t { kNone, kToLinear, kToSrgb, kToAlpha };

/// Translates or resamples an image, and converts its colors.
struct CopyJob : FilterImageJob {
  FilterImage input;
  double scale_x = 1, scale_y = 1;    ///< Input pixels per output pixel; powers of two.
  double offset_x = 0, offset_y = 0;  ///< The output's origin, in input coordinates.
  Conversion conversion = Conversion::kNone;
};

inline constexpr int kMaxBlurRadius = 16;

/// One pass of a separable Gaussian blur.
struct BlurJob : FilterImageJob {
  FilterImage input;
  bool horizontal;
  int radius;
  std::array<std::uint32_t, kMaxBlurRadius + 1> weights;  ///< By distance, in 1/65536, in both halves.
};

/// The vertical pass of a dilation or an erosion. A work item has `2 * radius + 1` rows.
struct MorphologyJob : FilterImageJob {
  FilterImage input;
  int radius;
  bool dilate;
};

struct TransposeJob : FilterImageJob {
  FilterImage input;
};

struct TileJob : FilterImageJob {
  FilterImage input;
  PixelRect tile;
};

struct ColorMatrixJob : FilterImageJob {
  FilterImage input;
  std::array<float, 20> values;
};

struct TransferJob : FilterImageJob {
  struct Function {
    float amplitude, exponent, offset;
    const std::uint32_t* table;  ///< Floats, bit-cast.
    int entry_count;
    bool discrete;
  };

  FilterImage input;
  std::array<Function, 4> channels;
};

struct ConvolutionJob : FilterImageJob {
  FilterImage input;
  PixelRect region;
  const float* weights;
  int column_count, row_count, target_x, target_y;
  float bias;
  effect::Convolution::Border border;
  bool preserve_alpha;
};

struct LightingJob : FilterImageJob {
  FilterImage input;
  PixelRect region;
  effect::Lighting::Source source;
  std::array<float, 3> position;  ///< Relative to the output's top left. For a distant light, a unit direction.
  std::array<float, 3> axis;
  float spot_exponent, cone_cosine;
  Color color;
  float surface_scale, constant;
  float specular_exponent;
  bool specular;
};

struct CombineJob : FilterImageJob {
  FilterImage source, backdrop;
  BlendMode mode = BlendMode::kNormal;
  effect::Composite composite;
};

struct DisplacementJob : FilterImageJob {
  FilterImage input, displacement_map;
  float scale_x, scale_y;
  int x_channel, y_channel;
};

inline constexpr int kLatticeSize = 256;

struct TurbulenceJob : FilterImageJob {
  struct Axis {
    double start, step;   ///< The first output pixel and the pixel size, in lattice cells of the first octave.
    double wrap, period;  ///< For stitching: the first cell that wraps, and the period. Otherwise 0.
  };

  /// The permutation table, then for each channel the x and the y components of the gradients, as bit-cast floats.
  const std::uint32_t* lattice;
  Axis x, y;
  int octave_count;
  bool fractal;
};

using FilterJob = std::variant<FloodJob, CopyJob, BlurJob, MorphologyJob, TransposeJob, TileJob, ColorMatrixJob,
                               TransferJob, ConvolutionJob, LightingJob, CombineJob, DisplacementJob, TurbulenceJob>;

}  // namespace kerf
