#include "svg/xml/parser.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <format>
#include <limits>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "kerf/error.h"
#include "support/io/source.h"
#include "support/memory/huge_page_allocator.h"
#include "support/rethrow.h"
#include "support/strings/css_text.h"
#include "svg/limits.h"
#include "svg/xml/entities.h"

namespace kerf::svg {
namespace {

constexpr auto kNotFound = std::string_view::npos;

enum class Namespace : std::uint8_t { kSvg, kXlink, kHtml, kOther };

Namespace classify_namespace(std::string_view uri) {
  if (uri.empty() || uri == "http://www.w3.org/2000/svg") return Namespace::kSvg;
  if (uri == "http://www.w3.org/1999/xlink") return Namespace::kXlink;
  return uri == "http://www.w3.org/1999/xhtml" ? Namespace::kHtml : Namespace::kOther;
}

constexpr auto kIsNameDelimiter = [] {
  std::array<bool, 256> is_delimiter{};
  for (int c = 0; c <= ' '; ++c) is_delimiter[c] = true;
  for (const unsigned char c : std::string_view("<>/=\"'")) is_delimiter[c] = true;
  return is_delimiter;
}();

/// Counts tags ahead of the parser, so that an oversized file is rejected before its elements fill memory.
bool has_too_many_tags(std::string_view text) {
  if (text.size() < kMaxElementCount * std::string_view("<g/>").size()) return false;
  std::size_t tag_count = 0;
  for (std::size_t i = 1; i < text.size() && tag_count <= kMaxElementCount; ++i)
    tag_count += text[i - 1] == '<' && text[i] != '/';
  return tag_count > kMaxElementCount;
}

/// Not inlined, since flattening all of `std::format` into `read_start_tag` takes minutes to compile.
template <class... Arguments>
[[noreturn, gnu::noinline]] void throw_syntax_error(std::format_string<const Arguments&...> format,
                                                    const Arguments&... arguments) {
  throw Error(std::format(format, arguments...));
}

class Parser {
 public:
  Parser(Document& document, NameTable& names, bool requires_declared_prefixes)
      : document_(document),
        elements_(document.elements),
        names_(names),
        requires_declared_prefixes_(requires_declared_prefixes) {}

  void parse() {
    const std::string_view text = Source(document_.text, {}).text;
    reserve_with_huge_pages(elements_, text.size() / 64 + 16);
    try {
      read_content(text, 0);
      if (elements_.empty()) throw Error("the file is not SVG: it has no element");
      if (!open_elements_.empty()) {
        offset_ = elements_[open_elements_.back().index].source_offset;
        throw_syntax_error("the file ends before <{:.40}> is closed", open_elements_.back().tag);
      }
    } catch (const Error& error) {
      rethrow_with_context(error, error.cause(), document_.get_location(offset_));
    }
  }

 private:
  struct OpenElement {
    std::string_view tag;
    std::uint32_t index;
    std::size_t outer_binding_count;
    Namespace default_namespace;  ///< Applies to names without a prefix.
    bool preserves_whitespace;
  };

  /// Parses `text`, which is the file if `depth` is 0, and otherwise an entity's replacement text.
  void read_content(std::string_view text, int depth) {
    while (!text.empty()) {
      if (depth == 0) offset_ = text.data() - document_.text.data();
      if (open_elements_.empty() && !elements_.empty() && !is_whitespace(text[0]) && !text.starts_with("<!--") &&
          !text.starts_with("<?")) {
        throw Error("the file has content after the end of the root element");
      }
      if (text[0] != '<') {
        read_characters(text, depth);
      } else if (text.starts_with("</")) {
        read_end_tag(text);
      } else if (text.starts_with("<?")) {
        read_processing_instruction(consume_until(text, "?>"));
      } else if (!text.starts_with("<!")) {
        text = read_start_tag(text);
      } else if (text.starts_with("<!--")) {
        consume_until(text, "-->");
      } else if (text.starts_with("<![CDATA[")) {
        add_characters(consume_until(text, "]]>").substr(9));
      } else {
        text.remove_prefix(entities_.read_doctype(text));
      }
    }
  }

  static std::string_view consume_until(std::string_view& text, std::string_view end) {
    const std::size_t size = text.find(end);
    if (size == kNotFound) throw_syntax_error("the file ends before the closing '{}'", end);
    const std::string_view prefix = text.substr(0, size);
    text.remove_prefix(size + end.size());
    return prefix;
  }

  static void skip_whitespace(std::string_view& text) {
    while (!text.empty() && is_whitespace(text[0])) text.remove_prefix(1);
  }

  static std::string_view consume_name(std::string_view& text) {
    std::size_t size = 0;
    while (size < text.size() && !kIsNameDelimiter[static_cast<unsigned char>(text[size])]) ++size;
    if (size == 0) throw Error(text.empty() ? "the file ends inside a tag" : "a tag is malformed: expected a name");
    const std::string_view name(text.data(), size);
    text.remove_prefix(size);
    return name;
  }

  static void expect_character(std::string_view& text, char expected) {
    skip_whitespace(text);
    if (text.empty()) throw Error("the file ends inside a tag");
    if (text[0] != expected) throw_syntax_error("a tag is malformed: expected '{}'", expected);
    text.remove_prefix(1);
  }

  void read_processing_instruction(std::string_view text) {
    const std::size_t href_offset = text.find("href=");
    if (!text.starts_with("<?xml-stylesheet") || href_offset == kNotFound || text.find("xsl\"") != kNotFound) return;
    text.remove_prefix(href_offset + 5);
    document_.style_sheet_links.push_back(strip_quotes(text.substr(0, find_top_level(text, kWhitespace))));
  }

  void read_characters(std::string_view& text, int depth) {
    if (open_elements_.empty() || !open_elements_.back().preserves_whitespace) {
      skip_whitespace(text);
      if (text.empty() || text[0] == '<' || (open_elements_.empty() && !elements_.empty())) return;
      if (open_elements_.empty()) throw Error("the file is not SVG: it does not start with a tag");
    }
    std::string_view run = text.substr(0, text.find('<'));
    text.remove_prefix(run.size());
    if (const Name parent = elements_[open_elements_.back().index].name; parent == "title" || parent == "desc") return;
    if (run.find('&') == kNotFound) return add_characters(run);
    std::string expanded;
    for (std::size_t ampersand = 0; (ampersand = run.find('&')) != kNotFound;) {
      expanded += run.substr(0, ampersand);
      const std::string_view name = EntityTable::parse_reference_name(run.substr(ampersand));
      run.remove_prefix(ampersand + name.size() + 2);
      if (EntityTable::append_character(expanded, name)) continue;
      if (!expanded.empty()) add_characters(document_.arena.copy(std::exchange(expanded, {})));
      read_content(entities_.expand_entity(name, depth), depth + 1);
    }
    add_characters(document_.arena.copy(expanded += run));
  }

  void add_characters(std::string_view text) {
    if (open_elements_.empty() || text.empty()) return;
    attributes_.clear();
    add_attribute("#characters", text);
    add_element("#characters");
  }

  void add_attribute(Name name, std::string_view text) {
    attributes_.emplace_back() = {text.data(), static_cast<std::uint32_t>(text.size()), name};
  }

  Element& add_element(Name name) {
    const auto index = static_cast<std::uint32_t>(elements_.size());
    if (index == kMaxElementCount || (index == elements_.capacity() && has_too_many_tags(document_.text))) {
      throw_syntax_error("the element count exceeds the limit of {}", kMaxElementCount);
    }
    if (attributes_.size() > std::numeric_limits<std::uint16_t>::max()) {
      throw_syntax_error("the element's attribute count of {} exceeds the limit of 65535", attributes_.size());
    }
    return elements_.emplace_back() =
               Element{.first_attribute = document_.arena.copy<Attribute>(attributes_).data(),
                       .name = name,
                       .distance_to_parent = open_elements_.empty() ? 0 : index - open_elements_.back().index,
                       .source_offset = offset_,
                       .attribute_count = static_cast<std::uint16_t>(attributes_.size())};
  }

  std::string_view consume_attribute_value(std::string_view& text) {
    char quote = '"';
    if (text.starts_with("=\"")) {
      text.remove_prefix(2);
    } else {
      expect_character(text, '=');
      skip_whitespace(text);
      if (text.starts_with('\'')) quote = '\'';
      expect_character(text, quote);
    }
    const std::size_t size = text.find(quote);
    if (size == kNotFound) throw Error("the file ends inside a tag");
    const std::string_view value(text.data(), size);
    text.remove_prefix(size + 1);
    return expand_references(value);
  }

  std::string_view expand_references(std::string_view value) {
    if (!has_references_ || value.find('&') == kNotFound) return value;
    std::string expanded;
    entities_.append_expanded(expanded, value);
    return document_.arena.copy(expanded);
  }

  void read_attribute(OpenElement& element, std::string_view name, std::string_view value) {
    if (name.starts_with("xmlns:")) {
      binding_stack_.emplace_back(&bindings_by_prefix_[name.substr(6)])->push_back(classify_namespace(value));
    } else if (name == "xmlns") {
      element.default_namespace = classify_namespace(value);
    } else {
      add_attribute(names_[name], value);
    }
  }

  /// Adds the defaults from the DTD for the attributes that `element` lacks. A namespace that is bound stays so.
  [[gnu::noinline]] void add_default_attributes(OpenElement& element) {
    for (const auto& [name, value] : entities_.attribute_defaults[element.tag]) {
      entities_.count_expanded_bytes(name.size() + value.size() + attributes_.size());
      const bool is_specified =
          name.starts_with("xmlns:")
              ? !bindings_by_prefix_[name.substr(6)].empty()
              : name == "xmlns" || std::ranges::count(attributes_, names_[name], &Attribute::name) > 0;
      if (!is_specified) read_attribute(element, name, expand_references(value));
    }
  }

  /// Parses the start tag that `text` begins with, and returns the remaining text.
  [[gnu::flatten]] std::string_view read_start_tag(std::string_view text) {
    text.remove_prefix(1);
    OpenElement open_element{consume_name(text), static_cast<std::uint32_t>(elements_.size()), binding_stack_.size(),
                             open_elements_.empty() ? Namespace::kSvg : open_elements_.back().default_namespace,
                             !open_elements_.empty() && open_elements_.back().preserves_whitespace};
    attributes_.clear();
    for (skip_whitespace(text); !text.starts_with('>') && !text.starts_with('/'); skip_whitespace(text)) {
      const std::string_view name = consume_name(text);
      read_attribute(open_element, name, consume_attribute_value(text));
    }
    if (!entities_.attribute_defaults.empty()) add_default_attributes(open_element);
    resolve_attribute_prefixes();
    const std::size_t colon = open_element.tag.find(':');
    const Namespace element_namespace =
        colon == kNotFound ? open_element.default_namespace : resolve_prefix(open_element.tag.substr(0, colon));
    const std::string_view local_name = open_element.tag.substr(colon + 1);
    const bool is_supported =
        element_namespace == Namespace::kSvg ||
        (element_namespace == Namespace::kHtml && (open_element.preserves_whitespace || local_name == "style"));
    Element& element = add_element(is_supported ? names_[local_name] : "#foreign");
    element.is_html = is_supported && element_namespace == Namespace::kHtml;
    if (element.is_html && open_elements_.size() >= kMaxHtmlNestingDepth)
      throw_syntax_error("the HTML nesting depth exceeds the limit of {}", kMaxHtmlNestingDepth);

    open_element.preserves_whitespace |=
        element.name == "text" || element.name == "foreignObject" || element.name == "style";

    if (text[0] == '/') {
      text.remove_prefix(1);
      pop_bindings(open_element.outer_binding_count);
    } else if (open_elements_.size() < kMaxNestingDepth) {
      open_elements_.push_back(open_element);
    } else {
      throw_syntax_error("the element nesting depth exceeds the limit of {}", kMaxNestingDepth);
    }
    expect_character(text, '>');
    return text;
  }

  void read_end_tag(std::string_view& text) {
    text.remove_prefix(2);
    const std::string_view tag = consume_name(text);
    expect_character(text, '>');
    if (open_elements_.empty()) throw_syntax_error("the end tag </{:.40}> has no matching start tag", tag);
    const OpenElement& open_element = open_elements_.back();
    if (tag != open_element.tag) throw_syntax_error("expected </{:.40}>, found </{:.40}>", open_element.tag, tag);
    elements_[open_element.index].descendant_count = elements_.size() - open_element.index - 1;
    pop_bindings(open_element.outer_binding_count);
    open_elements_.pop_back();
  }

  /// Normalizes `xml:lang`, and `href` under any prefix bound to XLink. The prefix `xlink` is accepted
  /// without a binding, because files often omit the declaration.
  void resolve_attribute_prefixes() {
    for (Attribute& attribute : attributes_) {
      if (attribute.name.get_index() < Name::kBuiltinCount) continue;
      const std::string_view name = names_.get_text(attribute.name);
      const std::size_t colon = name.find(':');
      if (name == "xml:lang") attribute.name = "lang";
      if (colon != kNotFound && resolve_prefix(name.substr(0, colon)) == Namespace::kXlink && name.ends_with(":href"))
        attribute.name = "xlink:href";
    }
  }

  Namespace resolve_prefix(std::string_view prefix) {
    const std::vector<Namespace>& bindings = bindings_by_prefix_[prefix];
    if (bindings.empty() && requires_declared_prefixes_ && prefix != "xml" && prefix != "xlink")
      throw_syntax_error("the namespace prefix '{0:.40}' is not declared by an xmlns:{0:.40} attribute", prefix);
    return bindings.empty() ? Namespace::kOther : bindings.back();
  }

  void pop_bindings(std::size_t remaining_count) {
    for (; binding_stack_.size() > remaining_count; binding_stack_.pop_back()) binding_stack_.back()->pop_back();
  }

  Document& document_;
  std::vector<Element>& elements_;
  NameTable& names_;
  bool requires_declared_prefixes_;
  EntityTable entities_;
  bool has_references_ = document_.text.find('&') != kNotFound;
  std::uint32_t offset_ = 0;
  std::vector<OpenElement> open_elements_;
  std::vector<Attribute> attributes_;
  /// The stack of namespaces bound to each prefix, innermost last.
  std::unordered_map<std::string_view, std::vector<Namespace>> bindings_by_prefix_;
  /// The stack that each binding in scope was pushed on, in declaration order.
  std::vector<std::vector<Namespace>*> binding_stack_;
};

}  // namespace

void parse_xml(Document& document, NameTable& names, bool requires_declared_prefixes) {
  Parser(document, names, requires_declared_prefixes).parse();
}

}  // namespace kerf::svg
