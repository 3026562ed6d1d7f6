#include "svg/css/cascade.h"

#include <algorithm>
#include <cstdint>
#include <format>
#include <iterator>
#include <string>

#include "support/index_table.h"
#include "support/strings/css_text.h"
#include "svg/css/html_defaults.h"
#include "svg/css/style_sheet.h"

namespace kerf::svg {
namespace {

bool is_presentation_attribute(Name name) {
  return name.is_property() && (kProperties[name.get_index()].traits & Property::kCssOnly) == 0;
}

bool affects_style(const Attribute& attribute) {
  return is_presentation_attribute(attribute.name) || attribute.name == "style" || attribute.name == "xml:space";
}

/// The inputs to the cascade for one element: its style attributes and matching rules. Equal sources have the same
/// declarations.
struct StyleSource {
  const Element* element;
  std::span<const std::uint32_t> rules;
  std::string_view html_defaults;

  /// Returns 0 if the element has no declarations.
  std::uint64_t compute_hash() const {
    std::uint64_t hash = rules.empty() ? 0 : hash_bytes(rules) | 1;
    if (element->is_html) hash = hash_bytes<char>(html_defaults, hash) | 1;
    for (const Attribute& attribute : element->get_attributes()) {
      if (affects_style(attribute))
        hash = hash_bytes<char>(attribute.get_value(), hash + attribute.name.get_index()) | 1;
    }
    return hash;
  }

  bool operator==(const StyleSource& other) const {
    std::span<const Attribute> remaining = other.element->get_attributes();
    for (const Attribute& attribute : element->get_attributes()) {
      if (!affects_style(attribute)) continue;
      const auto counterpart = std::ranges::find_if(remaining, affects_style);
      if (counterpart == remaining.end() || counterpart->name != attribute.name ||
          counterpart->get_value() != attribute.get_value())
        return false;
      remaining = {counterpart + 1, remaining.end()};
    }
    return std::ranges::none_of(remaining, affects_style) && std::ranges::equal(rules, other.rules) &&
           element->is_html == other.element->is_html && html_defaults == other.html_defaults;
  }
};

std::vector<Declaration> collect_declarations(const StyleSource& source, const StyleSheet& sheet,
                                              ResourceLoader& loader, Arena& arena) {
  std::vector<Declaration> declarations;
  parse_declarations(source.html_defaults, loader.names, arena, declarations);
  for (const Attribute& attribute : source.element->get_attributes()) {
    if (source.element->is_html) break;
    if (is_presentation_attribute(attribute.name))
      declarations.push_back({attribute.name, trim_whitespace(attribute.get_value())});
    if (attribute.name == "xml:space")
      declarations.push_back({"white-space", attribute.get_value() == "preserve" ? "pre" : "normal"});
  }
  for (const std::uint32_t rule : source.rules)
    std::ranges::copy(sheet.get_declarations(rule), std::back_inserter(declarations));
  parse_declarations((*source.element)["style"], loader.names, arena, declarations);
  if (!sheet.keyframes_by_name.empty() && !apply_css_animations(declarations, sheet.keyframes_by_name))
    loader.add_warning(*source.element, "a CSS animation never ends; its first frame is rendered");
  if (!source.element->is_html)
    std::erase_if(declarations, [](const Declaration& declaration) { return declaration.name == "#unknown"; });
  if (std::ranges::any_of(declarations, &Declaration::is_important)) {
    std::stable_partition(declarations.begin(), declarations.end(),
                          [](const Declaration& declaration) { return !declaration.is_important; });
  }
  return declarations;
}

}  // namespace

void Cascade::apply(Document& document, const UnitSizes& units) {
  StyleSheet sheet(document, loader_, units);
  std::ranges::copy(sheet.font_faces, std::back_inserter(font_faces));
  if (!applies_animations) sheet.keyframes_by_name.clear();
  IndexTable table;
  std::vector<StyleSource> unique_sources;
  std::string html_defaults;
  for (Element& element : document.elements) {
    if (element.name == "#characters" || element.name == "#foreign") continue;
    StyleSource source{&element, sheet.match_rules(element)};
    if (element.is_html) source.html_defaults = html_defaults = make_html_default_css(element, loader_.names);
    const std::uint64_t hash = source.compute_hash();
    if (hash == 0) continue;
    const std::uint32_t index = table.find_or_add(hash >> 1, unique_sources.size(),
                                                  [&](std::uint32_t i) { return unique_sources[i] == source; });
    if (index < unique_sources.size()) {
      element.declaration_list_index = unique_sources[index].element->declaration_list_index;
      continue;
    }
    source = {&element, document.arena.copy(source.rules), document.arena.copy(source.html_defaults)};
    unique_sources.push_back(source);
    element.declaration_list_index = lists_.size();
    lists_.push_back(document.arena.copy<Declaration>(collect_declarations(source, sheet, loader_, document.arena)));
    for (const Declaration& declaration : lists_.back()) {
      budget_.consume(element, sizeof declaration + declaration.text.size());
      if (declaration.name == "#foreign" || declaration.name == "#unknown")
        loader_.add_warning(element, std::format("the CSS property {} is not supported", declaration.text));
      uses_context_paint_ |= declaration.text.find("context-") != std::string_view::npos;
      declares_geometry_ |= !element.is_html && is_geometry_property(declaration.name);
    }
  }
}

}  // namespace kerf::svg
