#include "svg/css/html_defaults.h"

#include <algorithm>
#include <optional>
#include <string_view>
#include <utility>

#include "support/strings/css_text.h"
#include "svg/css/length.h"

namespace kerf::svg {
namespace {

/// Lists of tags, with their declarations from the rendering section of the HTML standard.
constexpr std::pair<std::string_view, std::string_view> kUserAgentRules[] = {
    {"html body div p h1 h2 h3 h4 h5 h6 ul ol dl dt dd pre blockquote hr center address article aside figure "
     "figcaption footer header main nav section details summary form",
     "display:block;"},
    {"head style title meta link script template", "display:none;"},
    {"body", "margin:8px;"},
    {"p ul ol dl pre", "margin:1em 0;"},
    {"blockquote figure", "margin:1em 40px;"},
    {"dd", "margin-left:40px;"},
    {"h1", "font-size:2em;margin:.67em 0;"},
    {"h2", "font-size:1.5em;margin:.83em 0;"},
    {"h3", "font-size:1.17em;margin:1em 0;"},
    {"h4", "margin:1.33em 0;"},
    {"h5", "font-size:.83em;margin:1.67em 0;"},
    {"h6", "font-size:.67em;margin:2.33em 0;"},
    {"h1 h2 h3 h4 h5 h6 th", "font-weight:bold;"},
    {"b strong", "font-weight:bolder;"},
    {"i em cite dfn var address", "font-style:italic;"},
    {"u ins", "text-decoration:underline;"},
    {"s strike del", "text-decoration:line-through;"},
    {"pre code kbd samp tt", "font-family:monospace;"},
    {"pre", "white-space:pre;"},
    {"nobr", "white-space:nowrap;"},
    {"big", "font-size:larger;"},
    {"small sub sup", "font-size:smaller;"},
    {"sub", "vertical-align:sub;"},
    {"sup", "vertical-align:super;"},
    {"mark", "background-color:yellow;color:black;"},
    {"center", "text-align:-webkit-center;"},
    {"bdi", "unicode-bidi:plaintext;"},
    {"hr", "color:gray;border:1px inset;margin:.5em auto;overflow:hidden;"},
    {"ul ol", "padding-left:40px;"},
    {"ul", "list-style-type:disc;"},
    {"ol", "list-style-type:decimal;"},
    {"li", "display:list-item;"},
    {"table", "display:table;box-sizing:border-box;border-spacing:2px;border-collapse:separate;text-indent:0;"},
    {"table", "border-color:gray;"},
    {"caption", "display:table-caption;text-align:center;"},
    {"colgroup col", "display:table-column;"},
    {"thead", "display:table-header-group;"},
    {"tbody", "display:table-row-group;"},
    {"tfoot", "display:table-footer-group;"},
    {"thead tbody tfoot tr", "vertical-align:middle;border-color:inherit;"},
    {"tr", "display:table-row;"},
    {"td th", "display:table-cell;padding:1px;vertical-align:inherit;"},
    {"th", "text-align:center;"},
};

class DefaultCssWriter {
 public:
  DefaultCssWriter(const Element& element, NameTable& names) : element_(element), names_(names) {}

  std::string write_css() {
    for (const auto& [tags, declarations] : kUserAgentRules) {
      if (has_tag(element_, tags)) css_ += declarations;
    }
    if (has_tag(element_, "a") && element_.find_attribute("href")) css_ += "color:#00e;text-decoration:underline;";
    if (element_.find_attribute(names_["hidden"])) css_ += "display:none;";
    add_declaration("direction", get_attribute("dir") == "auto" ? "" : get_attribute("dir"));
    if (has_tag(element_, "ul ol")) write_list();
    if (has_tag(element_, "font")) write_font();
    if (has_tag(element_, "hr")) write_rule();
    if (has_tag(element_, "img table td th tr hr col")) {
      add_length("width", element_["width"]);
      add_length("height", element_["height"]);
    }
    if (has_tag(element_, "table thead tbody tfoot tr td th")) write_table_part();
    write_alignment();
    return std::move(css_);
  }

 private:
  bool has_tag(const Element& element, std::string_view tags) const {
    return find_keyword_index(tags, names_.get_text(element.name)) >= 0;
  }

  const Element* find_ancestor(const Element& element, std::string_view tags) const {
    const Element* ancestor = element.get_parent();
    while (ancestor && !has_tag(*ancestor, tags)) ancestor = ancestor->get_parent();
    return ancestor;
  }

  std::string_view get_attribute(std::string_view name) const { return element_[names_[name]]; }

  void add_declaration(std::string_view property, std::string_view value, std::string_view unit = "") {
    if (!value.empty() && !value.contains(';')) css_.append(property).append(":").append(value).append(unit) += ';';
  }

  void add_length(std::string_view property, std::string_view value) {
    // HTML ignores the text after the number, unless it is a percent sign.
    value = trim_whitespace(value);
    if (const std::optional<Dimension> length = parse_dimension(value))
      add_declaration(property, {value.begin(), length->unit.begin()}, length->unit.starts_with('%') ? "%" : "px");
  }

  void write_list() {
    if (const Element* outer = find_ancestor(element_, "ul ol")) {
      css_ += "margin:0;";
      if (has_tag(element_, "ul"))
        add_declaration("list-style-type", find_ancestor(*outer, "ul ol") ? "square" : "circle");
    }
    constexpr std::string_view kTypes[] = {"decimal", "lower-alpha", "upper-alpha", "lower-roman", "upper-roman"};
    const int index = find_keyword_index("1 a A i I", element_["type"]);
    add_declaration("list-style-type", index < 0 ? element_["type"] : kTypes[index]);
  }

  void write_font() {
    add_declaration("color", element_["color"]);
    add_declaration("font-family", get_attribute("face"));
    constexpr std::string_view kSizes[] = {"x-small", "small", "medium", "large", "x-large", "xx-large", "xxx-large"};
    const std::string_view text = trim_whitespace(get_attribute("size"));
    if (const std::optional<Dimension> size = parse_dimension(text)) {
      const double base = text[0] == '+' || text[0] == '-' ? 3 : 0;
      add_declaration("font-size", kSizes[static_cast<int>(std::clamp(base + size->value, 1.0, 7.0)) - 1]);
    }
  }

  void write_rule() {
    if (const std::optional<Dimension> size = parse_dimension(get_attribute("size"))) {
      css_ += size->value <= 1 ? "border-bottom-width:0;" : "box-sizing:border-box;";
      if (size->value > 1) add_length("height", get_attribute("size"));
    }
  }

  void write_table_part() {
    add_declaration("background-color", get_attribute("bgcolor"));
    add_declaration("vertical-align", get_attribute("valign"));
    if (has_tag(element_, "table")) {
      add_length("border-spacing", get_attribute("cellspacing"));
      add_length("border-width", get_attribute("border"));
      if (!get_attribute("border").empty()) css_ += "border-style:outset;";
    } else if (const Element* table = has_tag(element_, "td th") ? find_ancestor(element_, "table") : nullptr) {
      add_length("padding", (*table)[names_["cellpadding"]]);
      if (parse_unitless_number((*table)[names_["border"]]).value_or(0) > 0)
        css_ += "border:1px inset;border-color:inherit;";
      if (element_.find_attribute(names_["nowrap"])) css_ += "white-space:nowrap;";
    }
  }

  void write_alignment() {
    const std::string alignment = to_lower_case(get_attribute("align"));
    const bool is_side = alignment == "left" || alignment == "right";
    if (has_tag(element_, "img table") && is_side) {
      add_declaration("float", alignment);
    } else if (has_tag(element_, "img")) {
      add_declaration("vertical-align", alignment);
    } else if (alignment == "center" || alignment == "middle") {
      css_ += has_tag(element_, "table") ? "margin:0 auto;" : "text-align:-webkit-center;";
    } else {
      add_declaration("text-align", alignment);
    }
  }

  const Element& element_;
  NameTable& names_;
  std::string css_;
};

}  // namespace

std::string make_html_default_css(const Element& element, NameTable& names) {
  return DefaultCssWriter(element, names).write_css();
}

}  // namespace kerf::svg
