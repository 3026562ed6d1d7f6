#include "svg/css/style.h"

#include <algorithm>
#include <cmath>
#include <format>
#include <span>

#include "kerf/error.h"
#include "support/strings/css_text.h"
#include "svg/limits.h"

namespace kerf::svg {
namespace {

/// The ratio between consecutive `font-size` keywords.
constexpr double kFontSizeRatio = 1.2;
constexpr int kMediumKeywordIndex = 3;
/// The sizes of the keywords in browsers, which apply instead of the ratio if `medium` has the browsers' size.
constexpr double kBrowserFontSizes[] = {9, 10, 13, 16, 18, 24, 32, 48};
constexpr double kMonospaceScale = 13.0 / 16;
/// Percentages, in the order of the `font-stretch` keywords.
constexpr double kFontStretches[] = {50, 62.5, 75, 87.5, 100, 112.5, 125, 150, 200};

bool has_trait(Name property, Property::Traits trait) {
  return (property.get_property().traits & trait) != 0;
}

bool is_dark_only(const Value& color_scheme) {
  return color_scheme.text.contains("dark") && !color_scheme.text.contains("light");
}

/// Replaces each `light-dark()` in `text` by its second argument.
std::string select_dark_colors(std::string_view text) {
  std::string result;
  for (std::size_t start = 0; (start = text.find("light-dark(")) != std::string_view::npos;) {
    const std::optional<CssFunction> call = parse_css_function(text.substr(start));
    if (!call) break;
    const std::size_t comma = std::min(find_top_level(call->arguments, ",") + 1, call->arguments.size());
    result.append(text.substr(0, start)).append(call->arguments.substr(comma)) += ' ';
    text = call->rest;
  }
  return result += text;
}

/// Unlike SVG, HTML requires a unit on every length other than 0.
bool lacks_required_unit(const Element& element, Name name, std::string_view text) {
  return (element.is_html || name.is_box_property()) && name.get_property().type == Property::kLength &&
         name != "line-height" && !name.get_property().name.starts_with("stroke") &&
         parse_unitless_number(text).value_or(0) != 0;
}

double compute_font_size(const Value& value, double inherited, double medium) {
  if (value.is_keyword("smaller")) return inherited / kFontSizeRatio;
  if (value.is_keyword("larger")) return inherited * kFontSizeRatio;
  if (value.keyword_index >= 0 && medium == kBrowserFontSizes[kMediumKeywordIndex])
    return kBrowserFontSizes[value.keyword_index];
  const double size = value.keyword_index >= 0
                          ? medium * std::pow(kFontSizeRatio, value.keyword_index - kMediumKeywordIndex)
                          : value.length.resolve(inherited, inherited);
  return size >= 0 ? size : inherited;
}

double compute_font_weight(const Value& value, double inherited) {
  if (value.is_keyword("bolder")) return inherited < 350 ? 400 : inherited < 550 ? 700 : std::max(inherited, 900.0);
  if (value.is_keyword("lighter")) return inherited < 550 ? std::min(inherited, 100.0) : inherited < 750 ? 400 : 700;
  if (value.keyword_index >= 0) return value.is_keyword("bold") ? 700 : 400;
  return value.get_number() >= 1 && value.get_number() <= 1000 ? value.get_number() : inherited;
}

double compute_font_stretch(const Value& value, double inherited) {
  if (value.is_keyword("narrower")) return std::max(inherited - 25, 50.0);
  if (value.is_keyword("wider")) return std::min(inherited + 25, 200.0);
  return value.keyword_index >= 0 ? kFontStretches[value.keyword_index]
                                  : std::clamp(value.length.resolve(100, 0), 50.0, 200.0);
}

}  // namespace

StyleResolver::StyleResolver(ResourceLoader& loader, WorkBudget& budget, const Cascade& cascade, const UnitSizes& units)
    : loader_(loader), budget_(budget), cascade_(cascade), values_(units) {
  Style style{};
  for (std::uint32_t i = 0; i < kPropertyCount; ++i)
    style.values[i] = values_.intern(Name::from_index(i), kProperties[i].initial);
  // The exponent makes this value distinct from every declared size with the same number.
  const Value* medium = values_.intern("font-size", std::format("{:.17e}", units.root_font_size));
  if (!medium) throw Error(std::format("font_size must be finite, got {}", units.root_font_size));
  style.values[to_index("font-size")] = medium;
  intern(style);
}

const Style& StyleResolver::intern(const Style& style) {
  const std::uint32_t index = table_.find_or_add(hash_bytes<Style>({&style, 1}), styles_.size(),
                                                 [&](std::uint32_t i) { return styles_[i] == style; });
  return index == styles_.size() ? styles_.emplace_back(style) : styles_[index];
}

const Style& StyleResolver::get_style(const Element& element, const Style& parent) {
  if (element.declaration_list_index >= last_derivations_.size()) last_derivations_.resize(cascade_.get_list_count());
  Derivation& last = last_derivations_[element.declaration_list_index];
  if (last.parent != &parent) {
    last = {&parent,
            derived_styles_.get_or_compute({reinterpret_cast<std::uintptr_t>(&parent), element.declaration_list_index},
                                           [&] { return &intern(compute_style(element, parent)); })};
  }
  return *last.style;
}

const Style& StyleResolver::get_definition_style(const Element& element) {
  return *definition_styles_.get_or_compute(&element, [&] {
    return &get_style(element,
                      element.get_parent() ? get_definition_style(*element.get_parent()) : get_initial_style());
  });
}

const Style& StyleResolver::get_modified_style(const Style& style, std::initializer_list<Declaration> overrides) {
  Style modified = style;
  for (const Declaration& declaration : overrides)
    modified.values[declaration.name.get_index()] = values_.intern(declaration.name, declaration.text);
  return intern(modified);
}

Style StyleResolver::compute_style(const Element& element, const Style& parent) {
  Style style = parent;
  for (std::size_t i = 0; i < kPropertyCount; ++i) {
    if (!has_trait(Name::from_index(i), Property::kInherited)) style.values[i] = get_initial_style().values[i];
  }
  for (const Declaration& declaration : cascade_.get_declarations(element)) {
    budget_.consume(element, WorkBudget::kElementCost / 2 + declaration.text.size());
    if (declaration.name.get_index() < Name::kBuiltinCount) continue;
    if (style.variables == parent.variables)
      style.variables = &variables_.emplace_back(CustomProperties{parent.variables});
    variables_.back().values[loader_.names.get_text(declaration.name)] = declaration.text;
  }
  const Value* declared_size = nullptr;
  // Colors depend on `color-scheme`, so it is resolved first.
  for (const bool is_color_scheme : {true, false}) {
    for (const Declaration& declaration : cascade_.get_declarations(element)) {
      const Name name = declaration.name;
      if (!name.is_property() || (name == "color-scheme") != is_color_scheme) continue;
      if (const Value* value =
              resolve_declaration(declaration, element, style, parent[name], get_initial_style()[name], parent)) {
        style.values[name.get_index()] = value;
        if (name == "font-size") declared_size = declaration.text == "inherit" ? nullptr : value;
      }
    }
  }
  if (style["color"].is_keyword("currentcolor")) style.values[to_index("color")] = &parent["color"];
  resolve_relative_values(style, parent);
  scale_monospace_font_size(style, parent, declared_size);
  style.long_value_bytes = 0;
  for (const Value* value : style.values) {
    const std::size_t bytes = value->text.size() + value->link.size();
    if (bytes > WorkBudget::kElementCost / 2) style.long_value_bytes += bytes;
  }
  return style;
}

const BoxStyle& StyleResolver::get_initial_box_style() {
  if (initial_box_style_) return *initial_box_style_;
  BoxStyle& style = initial_box_style_.emplace();
  for (std::uint32_t i = 0; i < kBoxPropertyCount; ++i)
    style.values[i] = values_.intern(Name::from_index(kPropertyCount + i), kBoxProperties[i].initial);
  return style;
}

const BoxStyle& StyleResolver::get_box_style(const Element& element, const Style& style, const BoxStyle& parent) {
  const std::array<std::uintptr_t, 3> key{element.declaration_list_index, reinterpret_cast<std::uintptr_t>(&style),
                                          reinterpret_cast<std::uintptr_t>(&parent)};
  return box_styles_.get_or_compute(key, [&] {
    const BoxStyle& initial = get_initial_box_style();
    BoxStyle box_style = initial;
    for (const Declaration& declaration : cascade_.get_declarations(element)) {
      const Name name = declaration.name;
      budget_.consume(element, WorkBudget::kElementCost / 8 + declaration.text.size());
      if (!name.is_box_property()) continue;
      if (const Value* value = resolve_declaration(declaration, element, style, parent[name], initial[name], style))
        box_style.values[name.get_index() - kPropertyCount] = value;
    }
    return box_style;
  });
}

/// Returns null for an invalid value, which leaves a declaration of lower precedence in effect. `ex` and `ch` refer to
/// the font of `font_style`.
const Value* StyleResolver::resolve_declaration(const Declaration& declaration, const Element& element,
                                                const Style& style, const Value& inherited, const Value& initial,
                                                const Style& font_style) {
  const Name name = declaration.name;
  const Value* unset = has_trait(name, Property::kInherited) ? &inherited : &initial;
  std::string_view text = declaration.text;
  std::string substituted;
  const bool has_variables = text.find("var(") != std::string_view::npos;
  if (has_variables) {
    if (!substitute_variables(substituted, text, style.variables, 0)) return unset;
    if (substituted_bytes_ > kMaxExpandedBytes) {
      throw Error(std::format("CSS variable expansion exceeds the limit of {} MiB", kMaxExpandedBytes >> 20),
                  loader_.get_location(element));
    }
    text = trim_whitespace(substituted);
  }
  if (text == "inherit") return &inherited;
  if (text == "initial") return &initial;
  if (text == "unset" || text == "revert") return unset;
  if (is_dark_only(style["color-scheme"])) text = substituted = select_dark_colors(text);
  if (name == "font-size" || name.is_box_property()) {
    if (const std::optional<double> ems = convert_font_unit(text, font_style, element))
      text = substituted = std::format("{}em", *ems);
  }
  const bool is_invalid = lacks_required_unit(element, name, text) || (name == "stroke-width" && text.starts_with('-'));
  const Value* value = is_invalid ? nullptr : values_.intern(name, text);
  if (!value && !text.empty() && (element.is_html || (name.is_property() && !has_trait(name, Property::kHtmlOnly)))) {
    loader_.add_warning(
        element, std::format("'{:.80}' is an invalid or unsupported value of {}", text, loader_.names.get_text(name)));
  }
  return value || !has_variables ? value : unset;
}

std::optional<double> StyleResolver::convert_font_unit(std::string_view text, const Style& style,
                                                       const Element& element) const {
  const std::optional<Dimension> length =
      text.ends_with("ex") || text.ends_with("ch") ? parse_dimension(text) : std::nullopt;
  if (!length || length->unit.size() != 2) return std::nullopt;
  return length->value * get_font_unit_ems(length->unit, style, element);
}

/// In browsers, `medium` is smaller for text whose only family is `monospace`. `declared_size` may be null.
void StyleResolver::scale_monospace_font_size(Style& style, const Style& parent, const Value* declared_size) {
  const auto get_scale = [](const Style& other) {
    return other["font-family"].text == "monospace" ? kMonospaceScale : 1;
  };
  double inherited_scale = get_scale(parent);
  if (declared_size == &get_initial_style()["font-size"] ||
      (declared_size && declared_size->keyword_index >= 0 &&
       declared_size->keyword_index < std::ssize(kBrowserFontSizes))) {
    style.has_keyword_font_size = 1;
    inherited_scale = 1;
  } else if (declared_size && declared_size->keyword_index < 0 && declared_size->length.pixels != 0) {
    style.has_keyword_font_size = 0;
  }
  if (style.has_keyword_font_size == 0 || get_scale(style) == inherited_scale ||
      get_initial_style().get_font_size() != kBrowserFontSizes[kMediumKeywordIndex]) {
    return;
  }
  const double size = style.get_font_size() * get_scale(style) / inherited_scale;
  if (const Value* value = values_.intern("font-size", std::format("{}px", size)))
    style.values[to_index("font-size")] = value;
}

/// Resolves values that are relative to the font size or to `parent`, because descendants inherit the computed value.
void StyleResolver::resolve_relative_values(Style& style, const Style& parent) {
  const auto set_number = [&](Name property, double number, std::string_view unit = "") {
    const Value* value = values_.intern(property, std::format("{}{}", number, unit));
    style.values[property.get_index()] = value ? value : &parent[property];
  };
  const auto resolve_property = [&](Name property, auto compute_value) {
    if (&style[property] != &parent[property])
      set_number(property, compute_value(style[property], parent[property].get_number()));
  };
  resolve_property("font-size", [&](const Value& value, double inherited) {
    return compute_font_size(value, inherited, get_initial_style().get_font_size());
  });
  resolve_property("font-weight", compute_font_weight);
  resolve_property("font-stretch", compute_font_stretch);
  for (const Name name :
       {Name("stroke-width"), Name("stroke-dashoffset"), Name("letter-spacing"), Name("word-spacing")}) {
    if (const Length& length = style[name].length; length.ems != 0 && length.fraction == 0) {
      set_number(name, length.resolve(0, style.get_font_size()));
    }
  }
  // A `line-height` without a unit is inherited as a factor.
  if (const Length& length = style["line-height"].length; length.ems != 0 || length.fraction != 0) {
    const double font_size = style.get_font_size();
    set_number("line-height", length.resolve(font_size, font_size), "px");
  }
}

bool StyleResolver::substitute_variables(std::string& out, std::string_view text, const CustomProperties* variables,
                                         int depth) {
  substituted_bytes_ += text.size();
  if (substituted_bytes_ > kMaxExpandedBytes) return true;
  for (std::size_t start = 0; (start = text.find("var(")) != std::string_view::npos;) {
    out += text.substr(0, start);
    const std::optional<CssFunction> call = parse_css_function(text.substr(start));
    if (!call || depth == kMaxExpansionDepth) return false;
    const std::size_t comma = call->arguments.find(',');
    const std::string_view name = trim_whitespace(call->arguments.substr(0, comma));
    const CustomProperties* owner = variables;
    while (owner && !owner->values.contains(name)) owner = owner->outer;
    const std::size_t size = out.size();
    if (!owner || !substitute_variables(out, owner->values.at(name), owner, depth + 1)) {
      out.resize(size);
      if (comma == std::string_view::npos ||
          !substitute_variables(out, call->arguments.substr(comma + 1), variables, depth + 1)) {
        return false;
      }
    }
    text = call->rest;
    if (!text.empty()) out += ' ';
  }
  out += text;
  return true;
}

std::optional<std::string_view> StyleResolver::find_declared_value(const Element& element, const Style& style,
                                                                   Name name) {
  const std::span<const Declaration> declarations = cascade_.get_declarations(element);
  budget_.consume(element, declarations.size());
  const auto last = std::find_if(declarations.rbegin(), declarations.rend(),
                                 [&](const Declaration& declaration) { return declaration.name == name; });
  if (last == declarations.rend()) return std::nullopt;
  budget_.consume(element, last->text.size());
  if (last->text.find("var(") == std::string_view::npos) return last->text;
  std::string text;
  return substitute_variables(text, last->text, style.variables, 0) ? std::optional(arena_.copy(text)) : std::nullopt;
}

}  // namespace kerf::svg
