#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "kerf/image.h"

namespace kerf {

/// The meaning of a pixel's four bytes. Gray is replicated in the first three, and CMYK is inverted, as in JPEG.
enum class ColorModel : std::uint8_t { kRgba, kGrayAlpha, kCmyk };

/// Converts `pixels` from the ICC `profile` to sRGB with straight alpha. Returns false, with `pixels` unchanged, if the
/// profile is invalid or does not apply to `model`.
bool convert_to_srgb(std::span<Pixel> pixels, ColorModel model, std::string_view profile);

}  // namespace kerf
