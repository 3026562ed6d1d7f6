// The properties of CSS boxes, which only HTML and the root's background use. None is inherited, so they are not in
// `Style`, whose size every SVG element pays for.
#pragma once

#include <iterator>
#include <string_view>

#include "svg/xml/properties.h"

namespace kerf::svg {

inline constexpr std::string_view kAlignments =
    "auto normal stretch flex-start start self-start left center flex-end end self-end right space-between "
    "space-around space-evenly";
inline constexpr std::string_view kBorderStyles = "none hidden solid dashed dotted double inset outset groove ridge";
inline constexpr std::string_view kBorderWidths = "thin medium thick";
inline constexpr std::string_view kSizeKeywords = "auto none min-content max-content fit-content";

/// The longhands of a side are consecutive, clockwise from the top.
inline constexpr Property kBoxProperties[] = {
    {"align-content", Property::kKeyword, Property::kCssOnly, "normal", kAlignments},
    {"align-items", Property::kKeyword, Property::kCssOnly, "normal", kAlignments},
    {"align-self", Property::kKeyword, Property::kCssOnly, "auto", kAlignments},
    // This also holds the layers of the `background` shorthand, with their positions and sizes.
    {"background-image", Property::kText, Property::kCssOnly, "none", "none"},
    {"background-position", Property::kTokens, Property::kCssOnly, "auto", "auto"},
    {"background-repeat", Property::kTokens, Property::kCssOnly, "repeat", "repeat"},
    {"background-size", Property::kTokens, Property::kCssOnly, "auto", "auto"},
    {"border-top-color", Property::kColor, Property::kCssOnly, "currentcolor", "currentcolor"},
    {"border-right-color", Property::kColor, Property::kCssOnly, "currentcolor", "currentcolor"},
    {"border-bottom-color", Property::kColor, Property::kCssOnly, "currentcolor", "currentcolor"},
    {"border-left-color", Property::kColor, Property::kCssOnly, "currentcolor", "currentcolor"},
    {"border-top-style", Property::kKeyword, Property::kCssOnly, "none", kBorderStyles},
    {"border-right-style", Property::kKeyword, Property::kCssOnly, "none", kBorderStyles},
    {"border-bottom-style", Property::kKeyword, Property::kCssOnly, "none", kBorderStyles},
    {"border-left-style", Property::kKeyword, Property::kCssOnly, "none", kBorderStyles},
    {"border-top-width", Property::kLength, Property::kCssOnly, "medium", kBorderWidths},
    {"border-right-width", Property::kLength, Property::kCssOnly, "medium", kBorderWidths},
    {"border-bottom-width", Property::kLength, Property::kCssOnly, "medium", kBorderWidths},
    {"border-left-width", Property::kLength, Property::kCssOnly, "medium", kBorderWidths},
    {"border-top-left-radius", Property::kLength, Property::kCssOnly, "0"},
    {"border-top-right-radius", Property::kLength, Property::kCssOnly, "0"},
    {"border-bottom-right-radius", Property::kLength, Property::kCssOnly, "0"},
    {"border-bottom-left-radius", Property::kLength, Property::kCssOnly, "0"},
    {"box-sizing", Property::kKeyword, Property::kCssOnly, "content-box", "content-box border-box"},
    {"column-gap", Property::kLength, Property::kCssOnly, "normal", "normal"},
    {"flex-basis", Property::kLength, Property::kCssOnly, "auto", "auto content"},
    {"flex-direction", Property::kKeyword, Property::kCssOnly, "row", "row row-reverse column column-reverse"},
    {"flex-grow", Property::kNumber, Property::kCssOnly, "0"},
    {"flex-shrink", Property::kNumber, Property::kCssOnly, "1"},
    {"flex-wrap", Property::kKeyword, Property::kCssOnly, "nowrap", "nowrap wrap"},
    {"height", Property::kLength, Property::kCssOnly, "auto", kSizeKeywords},
    {"justify-content", Property::kKeyword, Property::kCssOnly, "normal", kAlignments},
    {"margin-top", Property::kLength, Property::kCssOnly, "0", "auto"},
    {"margin-right", Property::kLength, Property::kCssOnly, "0", "auto"},
    {"margin-bottom", Property::kLength, Property::kCssOnly, "0", "auto"},
    {"margin-left", Property::kLength, Property::kCssOnly, "0", "auto"},
    {"max-height", Property::kLength, Property::kCssOnly, "none", "auto none"},
    {"max-width", Property::kLength, Property::kCssOnly, "none", "auto none"},
    {"min-height", Property::kLength, Property::kCssOnly, "auto", "auto"},
    {"min-width", Property::kLength, Property::kCssOnly, "auto", "auto"},
    {"object-fit", Property::kKeyword, Property::kCssOnly, "fill", "fill contain cover"},
    {"order", Property::kNumber, Property::kCssOnly, "0"},
    {"padding-top", Property::kLength, Property::kCssOnly, "0"},
    {"padding-right", Property::kLength, Property::kCssOnly, "0"},
    {"padding-bottom", Property::kLength, Property::kCssOnly, "0"},
    {"padding-left", Property::kLength, Property::kCssOnly, "0"},
    {"position", Property::kKeyword, Property::kCssOnly, "static", "static sticky relative absolute fixed"},
    {"row-gap", Property::kLength, Property::kCssOnly, "normal", "normal"},
    {"top", Property::kLength, Property::kCssOnly, "auto", "auto"},
    {"right", Property::kLength, Property::kCssOnly, "auto", "auto"},
    {"bottom", Property::kLength, Property::kCssOnly, "auto", "auto"},
    {"left", Property::kLength, Property::kCssOnly, "auto", "auto"},
    {"vertical-align", Property::kLength, Property::kCssOnly, "baseline",
     "baseline sub super text-top text-bottom middle top bottom"},
    {"width", Property::kLength, Property::kCssOnly, "auto", kSizeKeywords},
    {"z-index", Property::kNumber, Property::kCssOnly, "auto", "auto"},
};

inline constexpr std::size_t kBoxPropertyCount = std::size(kBoxProperties);

}  // namespace kerf::svg
