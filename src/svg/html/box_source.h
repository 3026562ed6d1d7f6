#pragma once

#include <cmath>
#include <optional>

#include "svg/css/style.h"

namespace kerf::svg {

/// The widths of the margins, borders or padding of a box.
struct Insets {
  double top = 0, right = 0, bottom = 0, left = 0;

  /// `get_width` receives 0 to 3, clockwise from the top.
  template <class GetWidth>
  static Insets generate(GetWidth get_width) {
    return {get_width(0), get_width(1), get_width(2), get_width(3)};
  }

  double operator[](int side) const { return side == 0 ? top : side == 1 ? right : side == 2 ? bottom : left; }
  Insets operator+(const Insets& other) const {
    return generate([&](int side) { return (*this)[side] + other[side]; });
  }
  Insets operator*(double factor) const {
    return generate([&](int side) { return (*this)[side] * factor; });
  }
  Point2 get_total() const { return {left + right, top + bottom}; }
  Point2 get_top_left() const { return {left, top}; }
  Rectangle shrink_rectangle(const Rectangle& outer) const {
    return {outer.left + left, outer.top + top, outer.right - right, outer.bottom - bottom};
  }
};

/// The element that generates a CSS box, with its styles. An anonymous box has the element of its parent.
struct BoxSource {
  const Element* element;
  const Style* style;
  const BoxStyle* box_style;

  const Value& operator[](Name name) const { return name.is_property() ? (*style)[name] : (*box_style)[name]; }

  /// Returns `nullopt` for a keyword, and for a percentage without a `percent_reference`.
  std::optional<double> resolve_length(Name name, std::optional<double> percent_reference) const {
    const Value& value = (*this)[name];
    if (value.keyword_index >= 0 || (value.length.fraction != 0 && !percent_reference)) return std::nullopt;
    return value.length.resolve(percent_reference.value_or(0), style->get_font_size());
  }

  /// Resolves the margins or the padding, whose first longhand is `top`. `auto` is 0.
  Insets resolve_insets(Name top, double containing_width) const {
    return Insets::generate([&](int side) { return resolve_length(top.get_side(side), containing_width).value_or(0); });
  }

  /// As in browsers, a border is a whole number of pixels wide.
  Insets resolve_border() const {
    return Insets::generate([&](int side) {
      if ((*this)[Name("border-top-style").get_side(side)].keyword_index <= 1) return 0.0;
      const Name name = Name("border-top-width").get_side(side);
      const double width = resolve_length(name, 0).value_or(1 + 2 * (*this)[name].keyword_index);
      return width > 0 ? std::fmax(std::floor(width), 1) : 0;
    });
  }

  /// Returns the offset of `position: relative`.
  Point2 resolve_relative_offset(double containing_width, std::optional<double> containing_height) const {
    if (!(*this)["position"].is_keyword("relative")) return {};
    return {
        resolve_length("left", containing_width).value_or(-resolve_length("right", containing_width).value_or(0)),
        resolve_length("top", containing_height).value_or(-resolve_length("bottom", containing_height).value_or(0))};
  }

  bool is_positioned() const { return !(*this)["position"].is_keyword("static"); }
  bool is_right_to_left() const { return (*this)["direction"].is_keyword("rtl"); }
  bool clips_overflow() const { return (*this)["overflow"].keyword_index != 0; }
};

}  // namespace kerf::svg
