#include "svg/text/font_faces.h"

#include <algorithm>
#include <cmath>
#include <format>
#include <map>
#include <tuple>

#include "kerf/error.h"
#include "support/rethrow.h"
#include "support/strings/css_text.h"
#include "svg/convert/conversion_context.h"

namespace kerf::svg {
namespace {

/// The cost of loading a variable font again for another weight.
constexpr std::size_t kFontInstanceCost = 10'000 * WorkBudget::kElementCost;

double parse_weight(std::string_view text) {
  return text == "bold" ? 700 : parse_unitless_number(text).value_or(400);
}

/// Orders the `available` weights for the `requested` one. From 400 to 500, the weights up to 500 come first. Then
/// follow the lighter ones for a request of at most 500, and otherwise the heavier ones.
std::pair<int, double> rank_weight(double available, double requested) {
  const bool is_first_choice =
      available == requested || (requested >= 400 && available > requested && available <= 500);
  const bool is_preferred_side = (available < requested) == (requested <= 500);
  return {is_first_choice ? 0 : is_preferred_side ? 1 : 2, std::abs(available - requested)};
}

}  // namespace

FontFaceSet::FontFaceSet(ConversionContext& context) : context_(context) {
  for (const std::string_view body : context.cascade.font_faces) {
    Rule& rule = rules_.emplace_back();
    for (const std::string_view descriptor : split_top_level(body, ";")) {
      const std::size_t colon = descriptor.find(':');
      const std::string_view name = trim_whitespace(descriptor.substr(0, colon));
      const std::string_view text = trim_whitespace(descriptor.substr(colon + 1));
      if (name == "font-family") rule.family = to_lower_case(strip_quotes(text));
      if (name == "src") rule.sources = text;
      if (name == "font-style") rule.is_italic = text != "normal";
      if (name != "font-weight" || text.empty()) continue;
      rule.declares_weight = text != "auto";
      const std::vector<std::string_view> range = split_top_level(text, kWhitespace);
      std::tie(rule.min_weight, rule.max_weight) =
          std::minmax({parse_weight(range.front()), parse_weight(range.back())});
    }
  }
}

std::vector<std::shared_ptr<Font>> FontFaceSet::select_fonts(std::string_view family, double weight, bool is_italic,
                                                             const Element& element) {
  const std::string name = to_lower_case(family);
  std::map<std::pair<bool, std::pair<int, double>>, std::vector<Rule*>> rules_by_rank;
  for (Rule& rule : rules_) {
    if (rule.family != name) continue;
    const double nearest_weight = std::clamp(weight, rule.min_weight, rule.max_weight);
    rules_by_rank[{rule.is_italic != is_italic, rank_weight(nearest_weight, weight)}].push_back(&rule);
  }
  std::vector<std::shared_ptr<Font>> fonts;
  for (auto rank = rules_by_rank.begin(); rank != rules_by_rank.end() && fonts.empty(); ++rank) {
    for (Rule* rule : rank->second) {
      // A later rule takes precedence.
      if (const std::shared_ptr<Font>& font = get_font(*rule, weight, element)) fonts.insert(fonts.begin(), font);
    }
  }
  return fonts;
}

const std::shared_ptr<Font>& FontFaceSet::get_font(Rule& rule, double weight, const Element& element) {
  if (const auto first = rule.fonts.begin();
      first != rule.fonts.end() && !(first->second && is_variable_font(*first->second)))
    return first->second;
  if (rule.declares_weight) weight = std::clamp(weight, rule.min_weight, rule.max_weight);
  const auto [entry, is_new] = rule.fonts.try_emplace(static_cast<int>(std::clamp(weight, 1.0, 1000.0)));
  if (!is_new) return entry->second;
  if (rule.fonts.size() > 1) context_.budget.consume(element, kFontInstanceCost);
  return entry->second = load_font(rule, entry->first, element);
}

std::shared_ptr<Font> FontFaceSet::load_font(const Rule& rule, int weight, const Element& element) {
  std::string error_message;
  for (const std::string_view source : split_top_level(rule.sources, ",")) {
    const std::optional<CssFunction> call = parse_css_function(source);
    try {
      if (call && call->name == "url")
        return load_embedded_font(context_.fetch(strip_quotes(call->arguments), element).bytes, weight);
      if (call && call->name == "local") return load_installed_font(strip_quotes(call->arguments));
    } catch (const Error& error) {
      rethrow_if_over_limit(error);
      error_message = error.cause();
    }
  }
  if (!error_message.empty())
    context_.loader.add_warning(element, std::format("cannot load the font '{:.80}': {}", rule.family, error_message));
  return nullptr;
}

}  // namespace kerf::svg
