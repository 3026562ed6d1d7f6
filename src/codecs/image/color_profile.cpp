#include "codecs/image/color_profile.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <memory>

#define CMS_NO_REGISTER_KEYWORD
#include <lcms2.h>

#include "support/deadline.h"
#include "support/lazy_function.h"

namespace kerf {
namespace {

constexpr const char* kLittleCms = "liblcms2.so.2";
KERF_LAZY_FUNCTION(kLittleCms, cmsCloseProfile);
KERF_LAZY_FUNCTION(kLittleCms, cmsCreate_sRGBProfile);
KERF_LAZY_FUNCTION(kLittleCms, cmsCreateTransform);
KERF_LAZY_FUNCTION(kLittleCms, cmsDeleteTransform);
KERF_LAZY_FUNCTION(kLittleCms, cmsDoTransform);
KERF_LAZY_FUNCTION(kLittleCms, cmsGetColorSpace);
KERF_LAZY_FUNCTION(kLittleCms, cmsOpenProfileFromMem);

using ColorProfile = std::unique_ptr<void, cmsBool (*)(cmsHPROFILE)>;
using ColorTransform = std::unique_ptr<void, void (*)(cmsHTRANSFORM)>;

/// Returns whether `transform` leaves a grid of RGB colors within one level, as the many variants of sRGB do.
bool is_identity(const ColorTransform& transform) {
  constexpr std::array<std::uint8_t, 6> kLevels{0, 12, 40, 100, 180, 255};
  for (std::size_t index = 0; index < 216; ++index) {
    const Pixel input{kLevels[index % 6], kLevels[index / 6 % 6], kLevels[index / 36], 255};
    Pixel output = input;
    cmsDoTransform(transform.get(), &input, &output, 1);
    if (std::max({std::abs(input.red - output.red), std::abs(input.green - output.green),
                  std::abs(input.blue - output.blue)}) > 1)
      return false;
  }
  return true;
}

}  // namespace

bool convert_to_srgb(std::span<Pixel> pixels, ColorModel model, std::string_view profile) {
  const ColorProfile source(cmsOpenProfileFromMem(profile.data(), static_cast<cmsUInt32Number>(profile.size())),
                            cmsCloseProfile);
  const ColorProfile srgb(cmsCreate_sRGBProfile(), cmsCloseProfile);
  if (!source || !srgb) return false;
  constexpr cmsUInt32Number kPaddedGrayFormat = TYPE_GRAY_8 | EXTRA_SH(3);
  const cmsUInt32Number format = model == ColorModel::kCmyk ? TYPE_CMYK_8_REV
                                 : model == ColorModel::kGrayAlpha && cmsGetColorSpace(source.get()) == cmsSigGrayData
                                     ? kPaddedGrayFormat
                                     : TYPE_RGBA_8;
  const auto create_transform = [&](cmsUInt32Number flags) {
    return ColorTransform(cmsCreateTransform(source.get(), format, srgb.get(), TYPE_RGBA_8, INTENT_PERCEPTUAL, flags),
                          cmsDeleteTransform);
  };
  // An unoptimized transform is much faster to create.
  const ColorTransform probe = create_transform(cmsFLAGS_NOOPTIMIZE);
  if (!probe) return false;
  if (format == TYPE_RGBA_8 && is_identity(probe)) return true;
  const ColorTransform transform = create_transform(0);
  if (!transform) return false;
  constexpr std::size_t kBatchPixelCount = 1 << 20;
  for (std::size_t first = 0; first < pixels.size(); first += kBatchPixelCount) {
    check_deadline();
    cmsDoTransform(transform.get(), &pixels[first], &pixels[first],
                   static_cast<cmsUInt32Number>(std::min(kBatchPixelCount, pixels.size() - first)));
  }
  if (model == ColorModel::kCmyk) {
    for (Pixel& pixel : pixels) pixel.alpha = 255;
  }
  return true;
}

}  // namespace kerf
