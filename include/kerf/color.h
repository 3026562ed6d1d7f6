#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "kerf/export.h"

namespace kerf {

/// An sRGB color with straight alpha. Each channel is in [0, 1].
struct KERF_API Color {
  float red = 0;
  float green = 0;
  float blue = 0;
  float alpha = 1;

  /// Parses a CSS color: a name, hexadecimal digits, `rgb()`, `hsl()`, `hwb()`, `lab()`, `lch()`, `oklab()`, `oklch()`,
  /// `color()`, `color-mix()` or `light-dark()`. Out-of-gamut channels are clamped. Throws `Error` if `css` is invalid.
  static Color parse(std::string_view css);
  /// Like `parse`, but returns nullopt if `css` is invalid.
  static std::optional<Color> try_parse(std::string_view css);

  /// Returns the opaque color 0xRRGGBB.
  static constexpr Color from_rgb(std::uint32_t rgb) {
    const auto get_channel = [rgb](int shift) { return static_cast<float>(rgb >> shift & 255) / 255; };
    return {get_channel(16), get_channel(8), get_channel(0)};
  }

  bool operator==(const Color&) const = default;
};

}  // namespace kerf
