// Conversions between the color spaces of CSS. They do not clamp to the sRGB gamut.
#pragma once

#include <array>
#include <optional>
#include <string_view>

namespace kerf {

using Channels = std::array<double, 3>;

/// Converts `channels` from `space` to sRGB, or returns nullopt if `space` is unknown. Hues are in degrees. The
/// lightness of `lab` and `lch` is in [0, 100], and other bounded channels are in [0, 1].
std::optional<Channels> to_srgb(std::string_view space, Channels channels);

/// Converts `srgb` to `space`. Returns nullopt unless `space` is `srgb`, `srgb-linear`, `oklab` or `oklch`.
std::optional<Channels> from_srgb(std::string_view space, Channels srgb);

}  // namespace kerf
