#include "svg/text/typesetter.h"

#include <algorithm>
#include <format>
#include <ranges>
#include <utility>

#include "support/strings/css_text.h"
#include "svg/convert/conversion_context.h"
#include "svg/convert/painting.h"

namespace kerf::svg {
namespace {

constexpr double kMinBoldWeight = 600;
/// Later entries of a `font-family` list are ignored.
constexpr std::size_t kMaxFamilyCount = 32;
/// The number of missing characters that the warning lists.
constexpr std::size_t kMaxReportedCharacterCount = 12;
/// The cost of one fontconfig match.
constexpr std::size_t kFontMatchCost = 200 * WorkBudget::kElementCost;

/// Maps the `ui-*` generic families to the older generic names, which fontconfig recognizes.
std::string_view to_fontconfig_family(std::string_view family) {
  if (family == "ui-monospace") return "monospace";
  if (family == "ui-serif") return "serif";
  return family == "ui-sans-serif" || family == "ui-rounded" ? "system-ui" : family;
}

bool has_letter_spacing(const Style& style) {
  const Length& spacing = style["letter-spacing"].length;
  return spacing.pixels != 0 || spacing.fraction != 0;
}

std::vector<std::string> get_font_features(const Style& style) {
  static constexpr std::pair<std::string_view, std::string_view> kVariants[] = {
      {"small-caps", "smcp"},    {"all-small-caps", "smcp"}, {"all-small-caps", "c2sc"},     {"tabular-nums", "tnum"},
      {"oldstyle-nums", "onum"}, {"lining-nums", "lnum"},    {"diagonal-fractions", "frac"}, {"slashed-zero", "zero"}};
  std::vector<std::string> features;
  for (const auto& [keyword, feature] : kVariants) {
    if (find_keyword_index(style["font-variant"].text, keyword) >= 0) features.emplace_back(feature);
  }
  if (style["font-kerning"].is_keyword("none") || style["kerning"].keyword_index != 0) features.emplace_back("-kern");
  if (const Value& ligatures = style["font-variant-ligatures"];
      has_letter_spacing(style) || ligatures.is_keyword("none") ||
      find_keyword_index(ligatures.text, "no-common-ligatures") >= 0) {
    features.insert(features.end(), {"-liga", "-clig"});
  }
  if (const Value& settings = style["font-feature-settings"]; settings.keyword_index != 0) {
    for (const std::string_view setting : split_top_level(settings.text, ",")) features.emplace_back(setting);
  }
  return features;
}

}  // namespace

Typesetter::Typesetter(ConversionContext& context) : context_(context), font_faces_(context) {}

const TextFace& Typesetter::get_face(const Style& style, const Element& element) {
  const bool has_auto_kerning = style["kerning"].keyword_index == 0;
  const std::array key{&style["font-family"],
                       &style["font-weight"],
                       &style["font-stretch"],
                       &style["font-style"],
                       &style["font-variant"],
                       &style["font-feature-settings"],
                       has_auto_kerning ? &style["font-kerning"] : nullptr,
                       has_letter_spacing(style) ? nullptr : &style["font-variant-ligatures"]};
  return faces_.get_or_compute(key, [&] {
    const CssFontStyle font_style{style["font-weight"].get_number(), style["font-stretch"].get_number(),
                                  !style["font-style"].is_keyword("normal")};
    TextStyle text_style{.features = get_font_features(style),
                         .allows_color_glyphs = true,
                         .bold = font_style.weight >= kMinBoldWeight,
                         .italic = font_style.is_italic};
    std::vector<std::string_view> families;
    bool has_installed_family = false;
    for (const std::string_view item :
         split_top_level(style["font-family"].text, ",") | std::views::take(kMaxFamilyCount)) {
      context_.budget.consume(element, kFontMatchCost + 8 * font_faces_.get_rule_count());
      const std::string_view family = strip_quotes(item);
      if (!has_installed_family && font_faces_.get_rule_count() > 0) {
        const auto fonts = font_faces_.select_fonts(family, font_style.weight, font_style.is_italic, element);
        text_style.embedded_fonts.insert(text_style.embedded_fonts.end(), fonts.begin(), fonts.end());
        if (!fonts.empty()) continue;
        has_installed_family = is_css_family_installed(to_fontconfig_family(family), font_style);
      }
      const auto& generic_families = context_.options.generic_families;
      if (const auto choice = generic_families.find(family); choice != generic_families.end())
        families.push_back(choice->second);
      families.push_back(to_fontconfig_family(family));
      // A generic family always matches, so later entries are unreachable.
      if (find_keyword_index("serif sans-serif monospace", family) >= 0) break;
    }
    text_style.font = make_font_name(families, font_style);
    return TextFace{text_style, get_font_metrics(text_style),
                    style["font-variant"].text.contains("small-caps") && !has_small_capitals(text_style)};
  });
}

void Typesetter::record_missing_characters(std::u32string_view characters, const Element& element) {
  if (missing_characters_.empty()) first_missing_element_ = &element;
  missing_characters_.insert(characters.begin(), characters.end());
}

void Typesetter::warn_about_missing_characters() {
  if (missing_characters_.empty()) return;
  std::string code_points;
  std::size_t reported_count = 0;
  for (auto next = missing_characters_.begin();
       next != missing_characters_.end() && reported_count < kMaxReportedCharacterCount; ++next) {
    code_points += std::format("{}U+{:04X}", reported_count++ == 0 ? "" : ", ", static_cast<unsigned>(*next));
  }
  if (reported_count < missing_characters_.size())
    code_points += std::format(" or {} more", missing_characters_.size() - reported_count);
  context_.loader.add_warning(*first_missing_element_, "no installed font has a glyph for " + code_points);
}

const Drawing& Typesetter::get_filled_glyph(const std::shared_ptr<const Path>& outline, const Color& color,
                                            Edges edges) {
  return glyphs_.get_or_compute({outline.get(), nullptr, {}, color, static_cast<std::uint64_t>(edges)},
                                [&] { return Drawing::fill(outline, {color}, FillRule::kNonZero, edges); });
}

const Drawing& Typesetter::get_stroked_glyph(const std::shared_ptr<const Path>& outline, const Color& color,
                                             Edges edges, const InheritedState& state, double font_size) {
  return glyphs_.get_or_compute({outline.get(), state.style, state.viewport, color, static_cast<std::uint64_t>(edges)},
                                [&] {
                                  Stroke stroke = resolve_stroke(state);
                                  if (!stroke.in_pixels) {
                                    stroke.width /= font_size;
                                    stroke.dash_offset /= font_size;
                                    for (double& dash : stroke.dashes) dash /= font_size;
                                  }
                                  return Drawing::stroke(outline, {color}, stroke, edges);
                                });
}

}  // namespace kerf::svg
