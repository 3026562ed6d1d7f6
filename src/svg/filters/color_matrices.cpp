#include "svg/filters/color_matrices.h"

#include <array>
#include <cmath>
#include <numbers>

namespace kerf::svg {
namespace {

using RgbMatrix = std::array<double, 9>;

constexpr RgbMatrix kGrayscale{0.213, 0.715, 0.072, 0.213, 0.715, 0.072, 0.213, 0.715, 0.072};
constexpr RgbMatrix kSepia{0.393, 0.769, 0.189, 0.349, 0.686, 0.168, 0.272, 0.534, 0.131};
constexpr RgbMatrix kHueRotationSineTerm{-0.213, -0.715, 0.928, 0.143, 0.140, -0.283, -0.787, 0.715, 0.072};

/// Returns `rgb_matrix` if `amount` is 0, and the identity if it is 1.
effect::ColorMatrix lerp_to_identity(const RgbMatrix& rgb_matrix, double amount) {
  effect::ColorMatrix matrix = make_linear_matrix(1, 0);
  for (int i = 0; i < 9; ++i)
    matrix.values[i / 3 * 5 + i % 3] = std::lerp(rgb_matrix[i], i % 4 == 0 ? 1.0 : 0.0, amount);
  return matrix;
}

}  // namespace

effect::ColorMatrix make_saturation_matrix(double amount) {
  return lerp_to_identity(kGrayscale, amount);
}

effect::ColorMatrix make_hue_rotation_matrix(double degrees) {
  const double angle = degrees * std::numbers::pi / 180;
  effect::ColorMatrix matrix = make_saturation_matrix(std::cos(angle));
  for (int i = 0; i < 9; ++i) matrix.values[i / 3 * 5 + i % 3] += kHueRotationSineTerm[i] * std::sin(angle);
  return matrix;
}

effect::ColorMatrix make_sepia_matrix(double amount) {
  return lerp_to_identity(kSepia, 1 - amount);
}

effect::ColorMatrix make_luminance_to_alpha_matrix() {
  return {{0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0.2125F, 0.7154F, 0.0721F, 0, 0}};
}

effect::ColorMatrix make_linear_matrix(double slope, double intercept, double opacity) {
  effect::ColorMatrix matrix{};
  for (int row = 0; row < 3; ++row) {
    matrix.values[6 * row] = slope;
    matrix.values[5 * row + 4] = intercept;
  }
  matrix.values[18] = opacity;
  return matrix;
}

}  // namespace kerf::svg
