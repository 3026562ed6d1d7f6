#include "color/color_spaces.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace kerf {
namespace {

using Matrix = std::array<Channels, 3>;

constexpr double kRadiansPerDegree = std::numbers::pi / 180;

// "Linear" is sRGB without its transfer function. LMS is Oklab's long, medium and short cone response.
constexpr Matrix kLinearFromXyz65{
    {{3.2409699, -1.5373832, -0.4986108}, {-0.9692436, 1.8759675, 0.0415551}, {0.0556301, -0.2039770, 1.0569715}}};
constexpr Matrix kLinearFromXyz50{
    {{3.1341360, -1.6173863, -0.4906619}, {-0.9787955, 1.9162546, 0.0334427}, {0.0719554, -0.2289768, 1.4053861}}};
constexpr Matrix kLinearFromP3{
    {{1.2249402, -0.2249402, 0}, {-0.0420570, 1.0420570, 0}, {-0.0196376, -0.0786360, 1.0982736}}};
constexpr Matrix kLinearFromLms{
    {{4.0767417, -3.3077116, 0.2309699}, {-1.2684380, 2.6097574, -0.3413194}, {-0.0041961, -0.7034186, 1.7076147}}};
constexpr Matrix kLmsFromLinear{
    {{0.4122215, 0.5363325, 0.0514460}, {0.2119035, 0.6806995, 0.1073970}, {0.0883025, 0.2817188, 0.6299787}}};
constexpr Matrix kLmsFromOklab{{{1, 0.3963378, 0.2158038}, {1, -0.1055613, -0.0638542}, {1, -0.0894842, -1.2914855}}};
constexpr Matrix kOklabFromLms{
    {{0.2104543, 0.7936178, -0.0040720}, {1.9779985, -2.4285922, 0.4505937}, {0.0259040, 0.7827718, -0.8086758}}};

Channels apply_matrix(const Matrix& matrix, const Channels& c) {
  const auto dot_row = [&](int i) { return matrix[i][0] * c[0] + matrix[i][1] * c[1] + matrix[i][2] * c[2]; };
  return {dot_row(0), dot_row(1), dot_row(2)};
}

Channels map_channels(const Channels& c, double (*function)(double)) {
  return {function(c[0]), function(c[1]), function(c[2])};
}

Channels linear_to_srgb(const Channels& linear) {
  return map_channels(linear,
                      [](double v) { return v <= 0.0031308 ? 12.92 * v : 1.055 * std::pow(v, 1 / 2.4) - 0.055; });
}

Channels srgb_to_linear(const Channels& srgb) {
  return map_channels(srgb, [](double v) { return v <= 0.04045 ? v / 12.92 : std::pow((v + 0.055) / 1.055, 2.4); });
}

Channels lch_to_lab(const Channels& c) {
  const double chroma = std::max(c[1], 0.0);
  return {c[0], chroma * std::cos(c[2] * kRadiansPerDegree), chroma * std::sin(c[2] * kRadiansPerDegree)};
}

Channels hsl_to_srgb(double hue, double saturation, double lightness) {
  const double half_chroma = saturation * std::min(lightness, 1 - lightness);
  const auto compute_channel = [&](double peak_hue) {
    return lightness + half_chroma * std::clamp(3 - std::abs(std::remainder(hue - peak_hue, 360.0)) / 30, -1.0, 1.0);
  };
  return {compute_channel(0), compute_channel(120), compute_channel(240)};
}

Channels hwb_to_srgb(double hue, double white, double black) {
  const double sum = std::max(white + black, 1.0);
  Channels channels = hsl_to_srgb(hue, 1, 0.5);
  for (double& channel : channels) channel = (channel * (sum - white - black) + white) / sum;
  return channels;
}

Channels lab_to_srgb(const Channels& lab) {
  const double y = (lab[0] + 16) / 116;
  const Channels xyz = map_channels({y + lab[1] / 500, y, y - lab[2] / 200},
                                    [](double v) { return v > 6.0 / 29 ? v * v * v : (116 * v - 16) * 27 / 24389; });
  return linear_to_srgb(apply_matrix(kLinearFromXyz50, {xyz[0] * 0.9642957, xyz[1], xyz[2] * 0.8251046}));
}

Channels oklab_to_srgb(const Channels& lab) {
  return linear_to_srgb(
      apply_matrix(kLinearFromLms, map_channels(apply_matrix(kLmsFromOklab, lab), [](double v) { return v * v * v; })));
}

}  // namespace

std::optional<Channels> to_srgb(std::string_view space, Channels channels) {
  const auto clamp_channel = [&](int i) { return std::clamp(channels[i], 0.0, 1.0); };
  if (space == "srgb") return channels;
  if (space == "hsl") return hsl_to_srgb(channels[0], clamp_channel(1), clamp_channel(2));
  if (space == "hwb") return hwb_to_srgb(channels[0], clamp_channel(1), clamp_channel(2));
  if (space == "lab") return lab_to_srgb(channels);
  if (space == "lch") return lab_to_srgb(lch_to_lab(channels));
  if (space == "oklab") return oklab_to_srgb(channels);
  if (space == "oklch") return oklab_to_srgb(lch_to_lab(channels));
  if (space == "srgb-linear") return linear_to_srgb(channels);
  if (space == "display-p3") return linear_to_srgb(apply_matrix(kLinearFromP3, srgb_to_linear(channels)));
  if (space == "xyz" || space == "xyz-d65") return linear_to_srgb(apply_matrix(kLinearFromXyz65, channels));
  if (space == "xyz-d50") return linear_to_srgb(apply_matrix(kLinearFromXyz50, channels));
  return std::nullopt;
}

std::optional<Channels> from_srgb(std::string_view space, Channels srgb) {
  if (space == "srgb") return srgb;
  if (space == "srgb-linear") return srgb_to_linear(srgb);
  const Channels lab = apply_matrix(kOklabFromLms, map_channels(apply_matrix(kLmsFromLinear, srgb_to_linear(srgb)),
                                                                [](double v) { return std::cbrt(v); }));
  if (space == "oklab") return lab;
  if (space == "oklch")
    return Channels{lab[0], std::hypot(lab[1], lab[2]), std::atan2(lab[2], lab[1]) / kRadiansPerDegree};
  return std::nullopt;
}

}  // namespace kerf
