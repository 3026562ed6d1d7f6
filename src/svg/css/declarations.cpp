#include "svg/css/declarations.h"

#include <algorithm>
#include <string>

#include "support/strings/css_text.h"
#include "svg/css/length.h"
#include "svg/css/shorthands.h"

namespace kerf::svg {
namespace {

bool is_custom_property(std::string_view name) {
  return name.starts_with("--");
}

/// Returns whether ignoring a property that kerf does not implement leaves a static image unchanged.
bool has_no_visible_effect(std::string_view name, std::string_view value) {
  return name.starts_with('-') || name.starts_with('_') || name.starts_with("animation") ||
         name.starts_with("transition") || name.starts_with("mso-") ||
         find_keyword_index("none normal auto inherit initial unset 0 0px \"\" ''", value) >= 0 ||
         find_keyword_index("pointer-events cursor user-select orphans widows caret-color will-change clear", name) >=
             0 ||
         (name == "zoom" && value == "1");
}

void add_declaration(std::string_view name, Declaration declaration, std::vector<Declaration>& out) {
  if (declaration.name.is_box_property()) {
    // An alignment always overflows as if it were `unsafe`.
    if (declaration.text.starts_with("unsafe ")) declaration.text.remove_prefix(7);
    out.push_back(declaration);
  } else if (declaration.name.is_property() || is_custom_property(name) || is_geometry_property(declaration.name) ||
             (name.starts_with("animation") && declaration.name.get_index() < Name::kBuiltinCount)) {
    out.push_back(declaration);
  } else if (!expand_shorthand(name, declaration, out) && !has_no_visible_effect(name, declaration.text)) {
    const bool affects_svg =
        find_keyword_index("text-shadow offset-path backdrop-filter font-variation-settings", name) >= 0;
    out.push_back({affects_svg ? Name("#foreign") : "#unknown", name});
  }
}

}  // namespace

std::string_view strip_comments(std::string_view css, Arena& arena) {
  if (css.find("/*") == std::string_view::npos) return css;
  std::string stripped;
  char quote = 0;
  for (std::size_t offset = 0; offset < css.size(); ++offset) {
    if (quote == 0 && css.substr(offset).starts_with("/*")) {
      offset = std::min(css.find("*/", offset + 2), css.size()) + 1;
      continue;
    }
    if (css[offset] == quote) {
      quote = 0;
    } else if (quote == 0 && (css[offset] == '"' || css[offset] == '\'')) {
      quote = css[offset];
    }
    stripped += css[offset];
  }
  return arena.copy(stripped);
}

void parse_declarations(std::string_view css, NameTable& names, Arena& arena, std::vector<Declaration>& out) {
  for (css = strip_comments(css, arena); !css.empty();) {
    const std::string_view declaration_text = css.substr(0, find_top_level(css, ";"));
    css.remove_prefix(std::min(declaration_text.size() + 1, css.size()));
    const std::size_t colon = declaration_text.find(':');
    if (colon == std::string_view::npos) continue;
    std::string_view name = trim_whitespace(declaration_text.substr(0, colon));
    const auto is_upper_case = [](char c) { return c >= 'A' && c <= 'Z'; };
    if (std::ranges::any_of(name, is_upper_case) && !is_custom_property(name)) name = arena.copy(to_lower_case(name));
    const std::string_view text = declaration_text.substr(colon + 1);
    const std::size_t exclamation = text.rfind('!');
    const bool is_important = exclamation != std::string_view::npos &&
                              to_lower_case(trim_whitespace(text.substr(exclamation + 1))) == "important";
    add_declaration(
        name, {names[name], trim_whitespace(is_important ? text.substr(0, exclamation) : text), is_important}, out);
  }
}

}  // namespace kerf::svg
