#include "svg/css/style_sheet.h"

#include <algorithm>
#include <format>
#include <optional>
#include <string>
#include <tuple>
#include <utility>

#include "kerf/error.h"
#include "support/io/source.h"
#include "support/rethrow.h"
#include "support/strings/css_text.h"
#include "svg/css/media_queries.h"
#include "svg/limits.h"

namespace kerf::svg {

StyleSheet::StyleSheet(Document& document, ResourceLoader& loader, const UnitSizes& units)
    : document_(document), loader_(loader), units_(units), matcher_(document) {
  read_rules(loader.get_user_style_sheet(), {document.get_root(), document.file, 0});
  user_rule_count_ = rules_.size();
  for (const std::string_view link : document.style_sheet_links)
    import_sheet(link, {document.get_root(), document.file, 0});
  for (const Element& element : document.elements) {
    if (element.name != "style" || !matches_media(element["media"], units_)) continue;
    if (const std::string type = to_lower_case(element["type"]); !type.empty() && !type.starts_with("text/css"))
      continue;
    read_rules(document.arena.copy(element.get_text_content()), {element, document.file, 0});
  }
}

void StyleSheet::read_rules(std::string_view css, const Origin& origin) {
  if (origin.depth > kMaxExpansionDepth) {
    throw Error(std::format("the style sheet nesting depth exceeds the limit of {}", kMaxExpansionDepth),
                loader_.get_location(origin.element));
  }
  for (css = strip_comments(css, document_.arena); !(css = trim_whitespace(css)).empty();) {
    if (css.starts_with("<!--") || css.starts_with("-->")) {
      css.remove_prefix(css[0] == '<' ? 4 : 3);
      continue;
    }
    const std::string_view prelude = css.substr(0, find_top_level(css, css[0] == '@' ? "{;" : "{"));
    css.remove_prefix(prelude.size());
    std::string_view body;
    if (css.starts_with('{')) {
      css.remove_prefix(1);
      body = css.substr(0, find_top_level(css, "}"));
    }
    css.remove_prefix(std::min(body.size() + 1, css.size()));
    prelude.starts_with('@') ? read_at_rule(prelude, body, origin) : add_rules(prelude, body, origin);
  }
}

void StyleSheet::read_at_rule(std::string_view prelude, std::string_view body, const Origin& origin) {
  const std::string name = to_lower_case(prelude.substr(0, prelude.find_first_of(" \t\n\r(\"'")));
  const std::string_view parameters = trim_whitespace(prelude.substr(name.size()));
  if (name == "@import") {
    const std::string_view link = parameters.substr(0, find_top_level(parameters, kWhitespace));
    const std::optional<CssFunction> url = link.ends_with(')') ? parse_css_function(link) : std::nullopt;
    if (matches_media(parameters.substr(link.size()), units_))
      import_sheet(strip_quotes(url ? url->arguments : link), origin);
  } else if (name == "@font-face") {
    font_faces.push_back(body);
  } else if (name == "@keyframes") {
    read_keyframes(keyframes_by_name[strip_quotes(parameters)] = {}, body);
  } else if (name == "@layer" || (name == "@media" && matches_media(parameters, units_)) ||
             (name == "@supports" && !parameters.starts_with("not"))) {
    read_rules(body, {origin.element, origin.file, origin.depth + 1});
  } else if (name == "@scope" || name == "@container") {
    loader_.add_warning(origin.element, std::format("the at-rule '{:.80}' is not supported; its rules are ignored",
                                                    trim_whitespace(prelude)));
  }
}

void StyleSheet::read_keyframes(Keyframes& keyframes, std::string_view body) {
  while (body.contains('{')) {
    const std::string_view offsets = body.substr(0, body.find('{'));
    body.remove_prefix(offsets.size() + 1);
    const std::string_view declarations = body.substr(0, find_top_level(body, "}"));
    body.remove_prefix(std::min(declarations.size() + 1, body.size()));
    const auto has_offset = [&](std::string_view keyword, double fraction) {
      return std::ranges::any_of(split_top_level(offsets, ","), [&](std::string_view offset) {
        return offset == keyword || parse_fraction(offset) == fraction;
      });
    };
    if (has_offset("from", 0)) parse_declarations(declarations, loader_.names, document_.arena, keyframes.first);
    if (has_offset("to", 1)) parse_declarations(declarations, loader_.names, document_.arena, keyframes.last);
  }
}

void StyleSheet::import_sheet(std::string_view url, const Origin& origin) {
  Resource sheet;
  std::string_view css;
  try {
    if (!url.starts_with("data:") && !imported_files_.insert(loader_.resolve_url(url, origin.file)).second) return;
    sheet = loader_.fetch(url, origin.file);
    css = document_.arena.copy(Source(validate_text_encoding(sheet.bytes, {}), {}).text);
  } catch (const Error& error) {
    rethrow_if_over_limit(error);
    return loader_.add_warning(origin.element,
                               std::format("cannot load the style sheet '{:.80}': {}", url, error.cause()));
  }
  read_rules(css, {origin.element, sheet.file, origin.depth + 1});
}

void StyleSheet::add_rules(std::string_view selectors, std::string_view body, const Origin& origin) {
  if (find_top_level(body, "{") < body.size()) {
    loader_.add_warning(origin.element, std::format("nested rules are not supported; those in '{:.80}' are ignored",
                                                    trim_whitespace(selectors)));
  }
  std::vector<Declaration> declarations;
  parse_declarations(body, loader_.names, document_.arena, declarations);
  if (declarations.empty()) return;
  std::vector<Selector> parsed_selectors = parse_selectors(selectors, loader_.names, document_.arena);
  if (parsed_selectors.empty()) {
    loader_.add_warning(origin.element,
                        std::format("the CSS selector '{:.80}' is invalid or unsupported", trim_whitespace(selectors)));
  }
  const std::span<const Declaration> stored_declarations = document_.arena.copy<Declaration>(declarations);
  // Generated content is not rendered, so its rule only reports that on the originating element.
  static constexpr Declaration kGeneratedContent[] = {{"#unknown", "content"}};
  const bool has_content = std::ranges::any_of(
      declarations, [](const Declaration& item) { return item.name == "#unknown" && item.text == "content"; });
  for (Selector& selector : parsed_selectors) {
    if (selector.selects_generated_content && !has_content) continue;
    const std::span<const Declaration> rule_declarations =
        selector.selects_generated_content ? kGeneratedContent : stored_declarations;
    select_bucket(selector).push_back(rules_.size());
    rules_.push_back({std::move(selector), rule_declarations});
  }
}

std::vector<std::uint32_t>& StyleSheet::select_bucket(const Selector& selector) {
  const std::vector<Selector::Test>& tests = selector.compounds.back().tests;
  for (const Selector::Test& test : tests) {
    if (test.name == "id" && test.comparison == '=' && !test.value.empty()) return by_id_[test.value];
    if (test.name == "class" && test.comparison == '~') return by_class_[test.value];
  }
  return !tests.empty() && tests[0].kind == Selector::Test::Kind::kTag ? by_tag_[tests[0].name.get_index()]
                                                                       : universal_rules_;
}

std::span<const std::uint32_t> StyleSheet::match_rules(const Element& element) {
  matched_rules_.clear();
  const auto match_candidates = [&](const std::vector<std::uint32_t>& rules) {
    for (const std::uint32_t rule : rules) {
      if (matcher_.matches(rules_[rule].selector, element)) matched_rules_.push_back(rule);
    }
  };
  const auto match_bucket = [&](const auto& buckets, auto key) {
    if (const auto bucket = buckets.find(key); bucket != buckets.end()) match_candidates(bucket->second);
  };
  match_candidates(universal_rules_);
  if (!by_tag_.empty()) match_bucket(by_tag_, element.name.get_index());
  if (!by_id_.empty()) match_bucket(by_id_, element["id"]);
  for (std::string_view classes = by_class_.empty() ? "" : element["class"];
       !(classes = trim_whitespace(classes)).empty();) {
    const std::string_view name(classes.begin(), std::ranges::find_if(classes, is_whitespace));
    match_bucket(by_class_, name);
    classes.remove_prefix(name.size());
  }
  if (matched_rules_.size() > 1) {
    std::ranges::sort(matched_rules_, {}, [&](std::uint32_t rule) {
      return std::tuple(rule >= user_rule_count_, rules_[rule].selector.specificity, rule);
    });
  }
  return matched_rules_;
}

}  // namespace kerf::svg
