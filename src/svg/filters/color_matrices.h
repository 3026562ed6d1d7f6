// The color matrices of the Filter Effects specification.
#pragma once

#include "kerf/filter.h"

namespace kerf::svg {

effect::ColorMatrix make_saturation_matrix(double amount);
effect::ColorMatrix make_hue_rotation_matrix(double degrees);
effect::ColorMatrix make_sepia_matrix(double amount);
effect::ColorMatrix make_luminance_to_alpha_matrix();
/// Maps each of red, green and blue to `slope * value + intercept`, and multiplies alpha by `opacity`.
effect::ColorMatrix make_linear_matrix(double slope, double intercept, double opacity = 1);

}  // namespace kerf::svg
