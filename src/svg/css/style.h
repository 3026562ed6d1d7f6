#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <functional>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "support/index_table.h"
#include "svg/css/cascade.h"
#include "svg/css/value.h"
#include "svg/memo_cache.h"

namespace kerf::svg {

/// The custom properties that one element declares. `outer` points to the inherited ones.
struct CustomProperties {
  const CustomProperties* outer;
  std::unordered_map<std::string_view, std::string_view> values;
};

/// The computed value of every property. `font-size`, `font-weight` and `font-stretch` are unitless numbers.
struct Style {
  std::array<const Value*, kPropertyCount> values;
  const CustomProperties* variables = nullptr;
  /// The total text size of the long values, which may be parsed again for each element with this style.
  std::size_t long_value_bytes = 0;
  /// 1 if `font-size` derives from a keyword such as `medium`, or else 0. A `bool` would leave padding to be hashed.
  std::size_t has_keyword_font_size = 1;

  const Value& operator[](Name property) const { return *values[property.get_index()]; }
  double get_font_size() const { return (*this)["font-size"].get_number(); }
  /// Returns the color of `property`, with `currentColor` resolved.
  Color get_color(Name property) const { return get_color((*this)[property]); }
  Color get_color(const Value& value) const {
    return (value.is_keyword("currentcolor") ? (*this)["color"] : value).color;
  }
  bool is_visible() const { return (*this)["visibility"].keyword_index == 0; }
  bool is_displayed() const { return (*this)["display"].keyword_index != 0; }

  bool operator==(const Style&) const = default;
};

/// The value of every box property of one element. Lengths may be relative to its font size.
struct BoxStyle {
  std::array<const Value*, kBoxPropertyCount> values;

  const Value& operator[](Name property) const { return *values[property.get_index() - kPropertyCount]; }
};

/// Computes and interns styles. Equal styles have the same address, which serves as a key for instancing.
class StyleResolver {
 public:
  StyleResolver(ResourceLoader& loader, WorkBudget& budget, const Cascade& cascade, const UnitSizes& units);

  /// Returns the style of `element` when it inherits from `parent`: the style of its parent element or of a `use`.
  const Style& get_style(const Element& element, const Style& parent);
  /// Returns the style of `element` when it inherits from its ancestors in the document.
  const Style& get_definition_style(const Element& element);
  const Style& get_initial_style() const { return styles_.front(); }
  /// Returns `style` with `overrides` applied. Their values must be valid and absolute.
  const Style& get_modified_style(const Style& style, std::initializer_list<Declaration> overrides);

  /// Returns the box properties of `element`, whose computed style is `style`.
  const BoxStyle& get_box_style(const Element& element, const Style& style, const BoxStyle& parent);
  const BoxStyle& get_initial_box_style();

  /// Returns the unparsed value that the cascade declares for `name` on `element`, such as the geometry property `r`.
  std::optional<std::string_view> find_declared_value(const Element& element, const Style& style, Name name);

  /// Returns the length `text` in ems if its unit is `ex` or `ch`, which depend on the font of `style`.
  std::optional<double> convert_font_unit(std::string_view text, const Style& style, const Element& element) const;

  /// Returns the size of the `unit` "ex" or "ch". The owner sets this before it computes a style.
  std::function<double(std::string_view unit, const Style&, const Element&)> get_font_unit_ems;

 private:
  struct Derivation {
    const Style* parent = nullptr;
    const Style* style = nullptr;
  };

  Style compute_style(const Element& element, const Style& parent);
  const Value* resolve_declaration(const Declaration& declaration, const Element& element, const Style& style,
                                   const Value& inherited, const Value& initial, const Style& font_style);
  void scale_monospace_font_size(Style& style, const Style& parent, const Value* declared_size);
  void resolve_relative_values(Style& style, const Style& parent);
  const Style& intern(const Style& style);
  /// Appends `text` to `out` with each `var()` substituted. Returns false if a variable has no value and no fallback.
  bool substitute_variables(std::string& out, std::string_view text, const CustomProperties* variables, int depth);

  ResourceLoader& loader_;
  WorkBudget& budget_;
  const Cascade& cascade_;
  ValueTable values_;
  std::deque<Style> styles_;
  IndexTable table_;
  std::deque<CustomProperties> variables_;
  Arena arena_;
  std::size_t substituted_bytes_ = 0;
  /// The most recent result for each declaration list, which avoids most lookups in `derived_styles_`.
  std::vector<Derivation> last_derivations_;
  MemoCache<std::array<std::uintptr_t, 2>, const Style*> derived_styles_;
  MemoCache<const Element*, const Style*> definition_styles_;
  std::optional<BoxStyle> initial_box_style_;
  MemoCache<std::array<std::uintptr_t, 3>, BoxStyle> box_styles_;
};

}  // namespace kerf::svg
