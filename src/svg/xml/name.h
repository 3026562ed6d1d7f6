#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

#include "support/index_table.h"
#include "svg/xml/box_properties.h"

namespace kerf::svg {

// clang-format off
/// The built-in names, other than CSS properties.
inline constexpr std::string_view kElementAndAttributeNames[] = {
    // Elements. "#characters" is a text node, and "#foreign" is an element that is neither SVG nor embedded HTML.
    "#characters", "#foreign", "a", "animate", "animateColor", "animateMotion", "animateTransform", "circle",
    "clipPath", "defs", "desc", "ellipse", "feBlend", "feColorMatrix", "feComponentTransfer", "feComposite",
    "feConvolveMatrix", "feDiffuseLighting", "feDisplacementMap", "feDistantLight", "feDropShadow", "feFlood",
    "feFuncA", "feFuncB", "feFuncG", "feFuncR", "feGaussianBlur", "feImage", "feMerge", "feMergeNode", "feMorphology",
    "feOffset", "fePointLight", "feSpecularLighting", "feSpotLight", "feTile", "feTurbulence", "font", "font-face",
    "foreignObject", "g", "image", "img", "line", "linearGradient", "marker", "metadata", "path", "pattern", "polygon",
    "polyline", "radialGradient", "rect", "script", "set", "stop", "style", "svg", "switch", "symbol", "text",
    "textPath", "title", "tref", "tspan", "use", "view",
    // Attributes.
    "amplitude", "azimuth", "baseFrequency", "bias", "class", "clipPathUnits", "cx", "cy", "d", "diffuseConstant",
    "divisor", "dx", "dy", "edgeMode", "elevation", "exponent", "filterUnits", "fr", "fx", "fy", "gradientTransform",
    "gradientUnits", "href", "id", "in", "in2", "intercept", "k1", "k2", "k3", "k4", "kernelMatrix", "lang",
    "lengthAdjust", "limitingConeAngle", "markerHeight", "markerUnits", "markerWidth", "maskContentUnits",
    "maskUnits", "media", "mode", "numOctaves", "offset", "operator", "orient", "pathLength",
    "patternContentUnits", "patternTransform", "patternUnits", "points", "pointsAtX", "pointsAtY", "pointsAtZ",
    "preserveAlpha", "preserveAspectRatio", "primitiveUnits", "r", "radius", "refX", "refY", "requiredExtensions",
    "requiredFeatures", "result", "rx", "ry", "seed", "side", "slope", "specularConstant",
    "specularExponent", "spreadMethod", "src", "startOffset", "stdDeviation", "stitchTiles", "surfaceScale",
    "systemLanguage", "tableValues", "targetX", "targetY", "textLength", "type", "values", "version", "viewBox",
    "x", "x1", "x2", "xChannelSelector", "xlink:href", "xml:space", "y", "y1", "y2",
    "yChannelSelector", "z",
    // Declarations that are not part of a computed style. For "#unknown", see `Declaration`.
    "#unknown", "animation", "animation-direction", "animation-fill-mode", "animation-iteration-count",
    "animation-name",
};
// clang-format on

/// The interned name of an element, attribute or property. A string literal converts at compile time, and fails to
/// compile unless it is built in. Properties have the lowest indices, and box properties the next ones.
class Name {
 public:
  static constexpr std::uint32_t kBoxPropertyEnd = kPropertyCount + kBoxPropertyCount;
  static constexpr std::uint32_t kBuiltinCount = kBoxPropertyEnd + std::size(kElementAndAttributeNames);

  consteval Name(const char* text) {
    while (get_builtin_text(index_) != text) ++index_;
  }
  static constexpr Name from_index(std::uint32_t index) { return Name(index); }

  static constexpr std::string_view get_builtin_text(std::uint32_t index) {
    return index < kBoxPropertyEnd ? Name(index).get_property().name
                                   : kElementAndAttributeNames[index - kBoxPropertyEnd];
  }

  constexpr std::uint32_t get_index() const { return index_; }
  constexpr bool is_property() const { return index_ < kPropertyCount; }
  constexpr bool is_box_property() const { return !is_property() && index_ < kBoxPropertyEnd; }
  /// The name must be a property or a box property.
  constexpr const Property& get_property() const {
    return is_property() ? kProperties[index_] : kBoxProperties[index_ - kPropertyCount];
  }
  /// For the top longhand of four, returns that of `side`: 0 to 3, clockwise.
  constexpr Name get_side(int side) const { return Name(index_ + side); }
  bool operator==(const Name&) const = default;

 private:
  constexpr explicit Name(std::uint32_t index) : index_(index) {}

  std::uint32_t index_ = 0;
};

/// Returns the index of `name` at compile time, for use as a `case` label or an array index.
consteval std::uint32_t to_index(Name name) {
  return name.get_index();
}

/// Interns names. The table stores views, so the text of a name must outlive it.
class NameTable {
 public:
  NameTable();

  Name operator[](std::string_view text) {
    // A direct-mapped cache, keyed by length and the last eight bytes. Most names fit in that suffix, and so need
    // neither a full hash nor a string comparison.
    std::uint64_t suffix = 0;
    for (const char c : text) suffix = suffix << 8 | static_cast<unsigned char>(c);
    CacheEntry& entry = cache_[(suffix + text.size()) * 0x9E3779B97F4A7C15 >> 56];
    if (entry.suffix != suffix || entry.size != text.size() || (text.size() > 8 && texts_[entry.index] != text)) {
      entry = {suffix, static_cast<std::uint32_t>(text.size()), intern(text)};
    }
    return Name::from_index(entry.index);
  }

  std::string_view get_text(Name name) const { return texts_[name.get_index()]; }

 private:
  struct CacheEntry {
    std::uint64_t suffix = 1;
    std::uint32_t size = 0;
    std::uint32_t index = 0;
  };

  std::uint32_t intern(std::string_view text);

  std::array<CacheEntry, 256> cache_;
  IndexTable table_{Name::kBuiltinCount};
  std::vector<std::string_view> texts_;
};

}  // namespace kerf::svg
