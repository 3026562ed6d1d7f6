#include "text/css_families.h"

#include <algorithm>
#include <cmath>
#include <format>
#include <utility>

#include "support/strings/ascii.h"

namespace kerf {
namespace {

/// The families whose metrics drawings assume. Fontconfig's own default for a generic family is usually wider.
constexpr std::pair<std::string_view, std::string_view> kMetricEquivalents[] = {{"serif", "Times New Roman"},
                                                                                {"sans-serif", "Arial"},
                                                                                {"helvetica", "Arial"},
                                                                                {"times", "Times New Roman"},
                                                                                {"courier", "Courier New"}};

/// The families that accept any font that fontconfig selects.
constexpr std::string_view kFontconfigGenerics[] = {"serif", "sans-serif", "sans", "monospace", "system-ui"};

/// The words of a PostScript name after its hyphen. A weight of 0 leaves it unchanged.
constexpr std::pair<std::string_view, double> kStyleWords[] = {
    {"thin", 100},  {"extralight", 200}, {"light", 300},    {"regular", 0}, {"roman", 0},
    {"book", 0},    {"medium", 500},     {"semibold", 600}, {"bold", 700},  {"extrabold", 800},
    {"black", 900}, {"italic", 0},       {"oblique", 0},    {"it", 0},      {"mt", 0}};

std::string escape_family_name(std::string_view family) {
  std::string text;
  for (const char c : family) {
    if (c == '\\' || c == '-' || c == ':' || c == ',') text += '\\';
    text += c;
  }
  return text;
}

std::string format_style_suffix(const CssFontStyle& style) {
  return std::format(":weight={}:width={}:slant={}", FcWeightFromOpenType(static_cast<int>(style.weight)),
                     std::lround(style.stretch), style.is_italic ? FC_SLANT_ITALIC : FC_SLANT_ROMAN);
}

/// `family` is in lower case. Returns the name to request, which is not that of the match if it is an alias.
std::optional<std::string> match_family(FontLibrary& library, std::string_view family, const CssFontStyle& style) {
  const auto is_installed = [&](std::string_view name) {
    return library.get_fallback_list(escape_family_name(name) + format_style_suffix(style), true)
        .has_equivalent_family();
  };
  const bool is_generic = std::ranges::contains(kFontconfigGenerics, family);
  if (!is_generic && is_installed(family)) return std::string(family);
  for (const auto& [name, equivalent] : kMetricEquivalents) {
    if (name == family && is_installed(equivalent)) return std::string(equivalent);
  }
  return is_generic ? std::optional(std::string(family)) : std::nullopt;
}

/// Returns the family of a lower-case name such as "arial-boldmt", and applies its style words to `style`. Fontconfig
/// ignores the missing spaces.
std::string_view parse_postscript_name(std::string_view name, CssFontStyle& style) {
  std::string_view family = name.substr(0, name.rfind('-'));
  for (std::string_view words = name.substr(std::min(family.size() + 1, name.size())); !words.empty();) {
    const auto* word =
        std::ranges::find_if(kStyleWords, [&](const auto& entry) { return words.starts_with(entry.first); });
    if (word == std::end(kStyleWords)) return name;
    if (word->second > 0) style.weight = word->second;
    style.is_italic |= word->first.starts_with("it") || word->first == "oblique";
    words.remove_prefix(word->first.size());
  }
  for (const std::string_view suffix : {"mt", "ps"}) {
    if (family.ends_with(suffix)) family.remove_suffix(suffix.size());
  }
  return family;
}

}  // namespace

std::optional<std::string> resolve_css_family(FontLibrary& library, std::string_view family, CssFontStyle& style) {
  const std::string name = to_lower_case(family);
  if (std::optional<std::string> match = match_family(library, name, style)) return match;
  CssFontStyle named_style = style;
  const std::string_view named_family = parse_postscript_name(name, named_style);
  std::optional<std::string> match =
      named_family == name ? std::nullopt : match_family(library, named_family, named_style);
  if (match) style = named_style;
  return match;
}

std::string make_pattern_name(FontLibrary& library, std::span<const std::string_view> families, CssFontStyle style) {
  std::optional<std::string> primary;
  for (; !families.empty() && !primary; families = families.subspan(1))
    primary = resolve_css_family(library, families.front(), style);
  std::string name = escape_family_name(primary ? *primary : match_family(library, "serif", style).value_or(""));
  if (families.empty()) return name + format_style_suffix(style);
  // The fallbacks would take precedence over the weakly bound fonts of a generic family, so its match is named.
  const FontFallbackList& match = library.get_fallback_list(name + format_style_suffix(style), true);
  name = escape_family_name(match.get_family());
  for (const std::string_view fallback_family : families) name.append(",").append(escape_family_name(fallback_family));
  // An emoji family among the fallbacks makes fontconfig prefer any color font, unless the request says otherwise.
  return name + format_style_suffix(style) + (match.get_primary_font().has_color() ? ":color=true" : ":color=false");
}

}  // namespace kerf
