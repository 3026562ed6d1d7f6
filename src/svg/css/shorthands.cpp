#include "svg/css/shorthands.h"

#include <algorithm>
#include <initializer_list>
#include <optional>
#include <string>

#include "kerf/color.h"
#include "support/strings/css_text.h"
#include "svg/css/length.h"

namespace kerf::svg {
namespace {

bool is_property_keyword(Name property, std::string_view token) {
  return find_keyword_index(property.get_property().keywords, to_lower_case(token)) >= 0;
}

/// Appends the longhands of one declaration. A `var()` stands for one component of a shorthand.
class ShorthandExpander {
 public:
  ShorthandExpander(const Declaration& declaration, std::vector<Declaration>& out)
      : text_(declaration.text), is_important_(declaration.is_important), out_(out) {}

  void copy_to(Name longhand) { add_longhand(longhand, text_); }

  /// `font: [style] [variant] [weight] [stretch] size[/line-height] family`. A malformed value has no longhands.
  void expand_font() {
    const std::size_t start = out_.size();
    if (reset_longhands({"font-style", "font-variant", "font-weight", "font-stretch", "font-size", "font-size-adjust",
                         "font-kerning", "font-family", "line-height"})) {
      return;
    }
    std::string_view remaining = text_;
    const auto consume_token = [&] {
      const std::string_view token = remaining.substr(0, find_top_level(remaining, " \t\n\r/"));
      remaining = trim_whitespace(remaining.substr(token.size()));
      return token;
    };
    for (std::string_view token; !(token = consume_token()).empty() && !remaining.empty();) {
      if (token == "normal") continue;
      if (is_property_keyword("font-style", token)) {
        add_longhand("font-style", token);
      } else if (token == "small-caps") {
        add_longhand("font-variant", token);
      } else if (is_property_keyword("font-weight", token) || parse_unitless_number(token).value_or(0) >= 1) {
        add_longhand("font-weight", token);
      } else if (is_property_keyword("font-stretch", token)) {
        add_longhand("font-stretch", token);
      } else {
        add_longhand("font-size", token);
        if (remaining.starts_with('/')) {
          remaining = trim_whitespace(remaining.substr(1));
          add_longhand("line-height", consume_token());
        }
        return add_longhand("font-family", remaining);
      }
    }
    out_.erase(out_.begin() + start, out_.end());
  }

  /// Assigns one to four values to the four longhands from `top`.
  void expand_sides(Name top) {
    std::vector<std::string_view> tokens = split_top_level(text_, kWhitespace);
    if (tokens.empty() || tokens.size() > 4 || find_top_level(text_, "/") < text_.size()) return copy_to(top);
    while (tokens.size() < 4) tokens.push_back(tokens[tokens.size() == 3 ? 1 : 0]);
    for (int side = 0; side < 4; ++side) add_longhand(top.get_side(side), tokens[side]);
  }

  void expand_border(int side) {
    const Name width = Name("border-top-width").get_side(side);
    const Name style = Name("border-top-style").get_side(side);
    const Name color = Name("border-top-color").get_side(side);
    if (reset_longhands({width, style, color})) return;
    for (const std::string_view token : split_top_level(text_, kWhitespace)) {
      const bool is_width = is_property_keyword(width, token) || parse_length(token, {});
      add_longhand(is_width ? width : is_property_keyword(style, token) ? style : color, token);
    }
  }

  void expand_background() {
    if (reset_longhands(
            {"background-color", "background-image", "background-position", "background-repeat", "background-size"})) {
      return;
    }
    bool has_image = false;
    for (const std::string_view token : split_top_level(text_, " \t\n\r,")) {
      if (token.starts_with("var(") || is_property_keyword("color", token) || Color::try_parse(token)) {
        add_longhand("background-color", token);
      } else {
        has_image |= token.ends_with(')');
      }
    }
    if (has_image) copy_to("background-image");
  }

  void expand_flex() {
    if (reset_longhands({"flex-grow", "flex-shrink", "flex-basis"})) return;
    if (text_ == "none") return add_longhand("flex-shrink", "0");
    add_longhand("flex-grow", "1");
    add_longhand("flex-basis", "0%");
    int number_count = 0;
    for (const std::string_view token : split_top_level(text_, kWhitespace)) {
      const bool is_factor = number_count < 2 && parse_unitless_number(token);
      add_longhand(!is_factor ? Name("flex-basis") : number_count++ == 0 ? Name("flex-grow") : "flex-shrink", token);
    }
  }

  /// Assigns the keywords of `first` to it, and the other tokens to `second`.
  void expand_unordered_pair(Name first, Name second) {
    if (reset_longhands({first, second})) return;
    for (const std::string_view token : split_top_level(text_, kWhitespace))
      add_longhand(is_property_keyword(first, token) ? first : second, token);
  }

  /// `second` defaults to the value of `first`.
  void expand_ordered_pair(Name first, Name second) {
    const std::vector<std::string_view> tokens = split_top_level(text_, kWhitespace);
    if (tokens.empty()) return;
    add_longhand(first, tokens.front());
    add_longhand(second, tokens.back());
  }

 private:
  void add_longhand(Name name, std::string_view text) { out_.push_back({name, text, is_important_}); }

  /// Returns true if the value is a CSS-wide keyword, which then is the value of all `longhands`.
  bool reset_longhands(std::initializer_list<Name> longhands) {
    const bool is_global = find_keyword_index("inherit initial unset revert", text_) >= 0;
    for (const Name longhand : longhands) add_longhand(longhand, is_global ? text_ : "initial");
    return is_global;
  }

  std::string_view text_;
  bool is_important_;
  std::vector<Declaration>& out_;
};

struct Expansion {
  std::string_view name;
  Name longhand;
};

/// Each of these sets the four longhands from `longhand`.
constexpr Expansion kSideShorthands[] = {{"margin", "margin-top"},
                                         {"padding", "padding-top"},
                                         {"inset", "top"},
                                         {"border-width", "border-top-width"},
                                         {"border-style", "border-top-style"},
                                         {"border-color", "border-top-color"},
                                         {"border-radius", "border-top-left-radius"}};

/// Logical properties are mapped for left-to-right text.
constexpr Expansion kAliases[] = {{"marker", "marker-start"},
                                  {"marker", "marker-mid"},
                                  {"marker", "marker-end"},
                                  {"text-decoration-line", "text-decoration"},
                                  {"font-variant-caps", "font-variant"},
                                  {"mask-image", "mask"},
                                  {"word-wrap", "overflow-wrap"},
                                  {"overflow-x", "overflow"},
                                  {"overflow-y", "overflow"},
                                  {"margin-block-start", "margin-top"},
                                  {"margin-block-end", "margin-bottom"},
                                  {"margin-inline-start", "margin-left"},
                                  {"margin-inline-end", "margin-right"},
                                  {"padding-inline-start", "padding-left"},
                                  {"padding-inline-end", "padding-right"}};

}  // namespace

bool expand_shorthand(std::string_view name, const Declaration& declaration, std::vector<Declaration>& out) {
  ShorthandExpander expander(declaration, out);
  const std::size_t initial_size = out.size();
  for (const auto& [shorthand, top] : kSideShorthands) {
    if (name == shorthand) expander.expand_sides(top);
  }
  for (const auto& [alias, longhand] : kAliases) {
    if (name == alias) expander.copy_to(longhand);
  }
  const int border_side = find_keyword_index("border-top border-right border-bottom border-left", name);
  for (int side = 0; side < 4; ++side) {
    if (name == "border" || side == border_side) expander.expand_border(side);
  }
  if (name == "font") expander.expand_font();
  if (name == "background") expander.expand_background();
  if (name == "flex") expander.expand_flex();
  if (name == "flex-flow") expander.expand_unordered_pair("flex-direction", "flex-wrap");
  if (name == "list-style") expander.expand_unordered_pair("list-style-position", "list-style-type");
  if (name == "gap") expander.expand_ordered_pair("row-gap", "column-gap");
  return out.size() > initial_size;
}

}  // namespace kerf::svg
