// OpenSCAD's color schemes.
#include <cstdint>
#include <format>
#include <optional>
#include <string>
#include <string_view>

#include "kerf/error.h"
#include "kerf/renderer.h"

namespace kerf {
namespace {

struct NamedScheme {
  std::string_view name;
  std::uint32_t background, solid, cut, axes;
  std::optional<std::uint32_t> horizon;
};

constexpr NamedScheme kSchemes[] = {
    {"Cornfield", 0xFFFFE5, 0xF9D72C, 0x9DCB51, 0x000000},
    {"Metallic", 0xAAAAFF, 0xDDDDFF, 0xDD22DD, 0x222233},
    {"Sunset", 0xAA4444, 0xFFAAAA, 0x882233, 0x220D0D},
    {"Starnight", 0x000000, 0xFFFFE0, 0x00FFFF, 0xE5E5E5},
    {"BeforeDawn", 0x333333, 0xCCCCCC, 0x5563DD, 0xC1C1C1},
    {"Nature", 0xFAFAFA, 0x16A085, 0xDBF4DA, 0x323232},
    {"DeepOcean", 0x333333, 0xEEEEEE, 0x0BABC8, 0xC1C1C1},
    {"Solarized", 0xFDF6E3, 0xB58800, 0x882233, 0x191816},
    {"Tomorrow", 0xF8F8F8, 0x4271AE, 0xF5871F, 0x181818},
    {"Tomorrow Night", 0x1D1F21, 0x81A2BE, 0xDE935F, 0xE8E8E8},
    {"Monotone", 0xFFFFE5, 0xF9D72C, 0xF9D72C, 0x191916},
    {"Daylight Gem", 0xF0F0F0, 0x02DAF7, 0x014DA1, 0x373947},
    {"Nocturnal Gem", 0x0C0C0C, 0x02DAF7, 0x014DA1, 0xA7A9B7},
    {"ClearSky", 0x87CEEB, 0xF9D72C, 0x9DCB51, 0x000000, 0xC9E9F6},
};

}  // namespace

ColorScheme ColorScheme::named(std::string_view name) {
  std::string scheme_names;
  for (const NamedScheme& scheme : kSchemes) {
    if (scheme.name == name) {
      return {.background = Color::from_rgb(scheme.background),
              .solid = Color::from_rgb(scheme.solid),
              .cut = Color::from_rgb(scheme.cut),
              .axes = Color::from_rgb(scheme.axes),
              .horizon = scheme.horizon ? std::optional(Color::from_rgb(*scheme.horizon)) : std::nullopt};
    }
    scheme_names += std::format("{}{}", scheme_names.empty() ? "" : ", ", scheme.name);
  }
  throw Error(std::format("unknown color scheme \"{}\"; expected one of {}", name, scheme_names));
}

}  // namespace kerf
