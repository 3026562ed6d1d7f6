// The supported CSS properties. They are in `xml` because their names are interned with those of attributes.
#pragma once

#include <cstdint>
#include <iterator>
#include <string_view>

namespace kerf::svg {

struct Property {
  /// The type of a value that is not one of `keywords`.
  enum Type : std::uint8_t { kKeyword, kPaint, kColor, kFraction, kNumber, kLength, kLengthList, kTokens, kText };
  /// Bit flags. A `kCssOnly` property has no presentation attribute, and a `kHtmlOnly` one has no effect on SVG.
  enum Traits : std::uint8_t { kNotInherited = 0, kInherited = 1, kCssOnly = 2, kHtmlOnly = 4 };
  static constexpr int kInheritedByHtml = kInherited | kCssOnly | kHtmlOnly;

  std::string_view name;
  Type type;
  int traits;
  std::string_view initial;
  /// Separated by spaces, in the order of the corresponding enumeration if there is one.
  std::string_view keywords;
};

inline constexpr std::string_view kBlendModes =
    "normal multiply screen overlay darken lighten color-dodge color-burn hard-light soft-light difference exclusion "
    "hue saturation color luminosity";

inline constexpr std::string_view kBaselines =
    "auto baseline alphabetic ideographic hanging mathematical central middle text-before-edge before-edge text-top "
    "text-after-edge after-edge text-bottom use-script no-change reset-size";

inline constexpr Property kProperties[] = {
    {"alignment-baseline", Property::kKeyword, Property::kNotInherited, "auto", kBaselines},
    {"background-color", Property::kColor, Property::kCssOnly, "transparent", "currentcolor"},
    {"baseline-shift", Property::kLength, Property::kNotInherited, "baseline", "baseline sub super"},
    {"border-collapse", Property::kKeyword, Property::kInheritedByHtml, "separate", "separate collapse"},
    {"border-spacing", Property::kLengthList, Property::kInheritedByHtml, "0"},
    {"clip-path", Property::kText, Property::kNotInherited, "none", "none"},
    {"clip-rule", Property::kKeyword, Property::kInherited, "nonzero", "nonzero evenodd"},
    {"color", Property::kColor, Property::kInherited, "black", "currentcolor"},
    {"color-interpolation", Property::kKeyword, Property::kInherited, "srgb", "auto srgb linearrgb"},
    {"color-interpolation-filters", Property::kKeyword, Property::kInherited, "linearrgb", "auto srgb linearrgb"},
    {"color-scheme", Property::kTokens, Property::kInherited | Property::kCssOnly, "normal", "normal"},
    {"direction", Property::kKeyword, Property::kInherited, "ltr", "ltr rtl"},
    {"display", Property::kTokens, Property::kNotInherited, "inline", "none"},
    {"dominant-baseline", Property::kKeyword, Property::kInherited, "auto", kBaselines},
    {"enable-background", Property::kTokens, Property::kNotInherited, "accumulate", "accumulate"},
    {"fill", Property::kPaint, Property::kInherited, "black", "none currentcolor context-fill context-stroke"},
    {"fill-opacity", Property::kFraction, Property::kInherited, "1"},
    {"fill-rule", Property::kKeyword, Property::kInherited, "nonzero", "nonzero evenodd"},
    {"filter", Property::kText, Property::kNotInherited, "none", "none"},
    {"flood-color", Property::kColor, Property::kNotInherited, "black", "currentcolor"},
    {"flood-opacity", Property::kFraction, Property::kNotInherited, "1"},
    {"font-family", Property::kText, Property::kInherited, "Times New Roman"},
    {"font-feature-settings", Property::kText, Property::kInherited | Property::kCssOnly, "normal", "normal"},
    {"font-kerning", Property::kKeyword, Property::kInherited | Property::kCssOnly, "auto", "auto normal none"},
    {"font-size", Property::kLength, Property::kInherited, "medium",
     "xx-small x-small small medium large x-large xx-large xxx-large smaller larger"},
    {"font-size-adjust", Property::kNumber, Property::kInherited, "none", "none"},
    {"font-stretch", Property::kLength, Property::kInherited, "100",
     "ultra-condensed extra-condensed condensed semi-condensed normal semi-expanded expanded extra-expanded "
     "ultra-expanded narrower wider"},
    {"font-style", Property::kTokens, Property::kInherited, "normal", "normal italic oblique"},
    {"font-variant", Property::kTokens, Property::kInherited, "normal", "normal"},
    {"font-variant-ligatures", Property::kTokens, Property::kInherited | Property::kCssOnly, "normal", "normal none"},
    {"font-weight", Property::kNumber, Property::kInherited, "400", "normal bold bolder lighter"},
    {"glyph-orientation-vertical", Property::kKeyword, Property::kInherited, "auto", "auto 0 0deg 90 90deg"},
    {"image-rendering", Property::kKeyword, Property::kInherited, "auto",
     "auto smooth high-quality optimizequality optimizespeed pixelated crisp-edges"},
    {"isolation", Property::kKeyword, Property::kCssOnly, "auto", "auto isolate"},
    {"kerning", Property::kLength, Property::kInherited, "auto", "auto"},
    {"letter-spacing", Property::kLength, Property::kInherited, "normal", "normal"},
    {"lighting-color", Property::kColor, Property::kNotInherited, "white", "currentcolor"},
    {"line-height", Property::kLength, Property::kInheritedByHtml, "normal", "normal"},
    {"list-style-position", Property::kKeyword, Property::kInheritedByHtml, "outside", "outside inside"},
    {"list-style-type", Property::kKeyword, Property::kInheritedByHtml, "disc",
     "none disc circle square decimal lower-alpha lower-latin upper-alpha upper-latin lower-roman upper-roman"},
    {"marker-end", Property::kText, Property::kInherited, "none", "none"},
    {"marker-mid", Property::kText, Property::kInherited, "none", "none"},
    {"marker-start", Property::kText, Property::kInherited, "none", "none"},
    {"mask", Property::kText, Property::kNotInherited, "none", "none"},
    {"mask-type", Property::kKeyword, Property::kNotInherited, "luminance", "luminance alpha"},
    {"mix-blend-mode", Property::kKeyword, Property::kCssOnly, "normal", kBlendModes},
    {"opacity", Property::kFraction, Property::kNotInherited, "1"},
    {"overflow", Property::kKeyword, Property::kNotInherited, "visible", "visible auto hidden scroll clip"},
    {"overflow-wrap", Property::kKeyword, Property::kInheritedByHtml, "normal", "normal break-word anywhere"},
    {"paint-order", Property::kTokens, Property::kInherited, "normal", "normal"},
    {"rotate", Property::kTokens, Property::kCssOnly, "none", "none"},
    {"scale", Property::kTokens, Property::kCssOnly, "none", "none"},
    {"shape-rendering", Property::kKeyword, Property::kInherited, "auto",
     "auto geometricprecision optimizespeed crispedges"},
    {"stop-color", Property::kColor, Property::kNotInherited, "black", "currentcolor"},
    {"stop-opacity", Property::kFraction, Property::kNotInherited, "1"},
    {"stroke", Property::kPaint, Property::kInherited, "none", "none currentcolor context-fill context-stroke"},
    {"stroke-dasharray", Property::kLengthList, Property::kInherited, "none", "none"},
    {"stroke-dashoffset", Property::kLength, Property::kInherited, "0"},
    {"stroke-linecap", Property::kKeyword, Property::kInherited, "butt", "butt round square"},
    {"stroke-linejoin", Property::kKeyword, Property::kInherited, "miter", "miter miter-clip round bevel"},
    {"stroke-miterlimit", Property::kNumber, Property::kInherited, "4"},
    {"stroke-opacity", Property::kFraction, Property::kInherited, "1"},
    {"stroke-width", Property::kLength, Property::kInherited, "1"},
    {"tab-size", Property::kNumber, Property::kInheritedByHtml, "8"},
    {"text-align", Property::kKeyword, Property::kInheritedByHtml, "start",
     "start end justify left -webkit-left center -webkit-center right -webkit-right"},
    {"text-anchor", Property::kKeyword, Property::kInherited, "start", "start middle end"},
    {"text-decoration", Property::kTokens, Property::kNotInherited, "none", "none"},
    {"text-indent", Property::kLength, Property::kInheritedByHtml, "0"},
    {"text-orientation", Property::kKeyword, Property::kInherited | Property::kCssOnly, "mixed",
     "mixed upright sideways"},
    {"text-rendering", Property::kKeyword, Property::kInherited, "auto",
     "auto optimizespeed optimizelegibility geometricprecision"},
    {"text-transform", Property::kKeyword, Property::kInherited | Property::kCssOnly, "none",
     "none uppercase lowercase capitalize"},
    {"transform", Property::kText, Property::kCssOnly, "auto", "auto none"},
    {"transform-box", Property::kKeyword, Property::kCssOnly, "view-box",
     "view-box fill-box content-box stroke-box border-box"},
    {"transform-origin", Property::kTokens, Property::kNotInherited, "auto", "auto"},
    {"translate", Property::kTokens, Property::kCssOnly, "none", "none"},
    {"unicode-bidi", Property::kKeyword, Property::kNotInherited, "normal",
     "normal embed bidi-override isolate isolate-override plaintext"},
    {"vector-effect", Property::kKeyword, Property::kNotInherited, "none", "none non-scaling-stroke"},
    {"visibility", Property::kKeyword, Property::kInherited, "visible", "visible hidden collapse"},
    {"white-space", Property::kKeyword, Property::kInherited | Property::kCssOnly, "normal",
     "normal nowrap pre-line pre pre-wrap break-spaces"},
    {"word-break", Property::kKeyword, Property::kInheritedByHtml, "normal", "normal break-all keep-all break-word"},
    {"word-spacing", Property::kLength, Property::kInherited, "normal", "normal"},
    {"writing-mode", Property::kKeyword, Property::kInherited, "horizontal-tb",
     "horizontal-tb lr lr-tb rl rl-tb tb tb-rl vertical-rl vertical-lr"},
};

inline constexpr std::size_t kPropertyCount = std::size(kProperties);

}  // namespace kerf::svg
