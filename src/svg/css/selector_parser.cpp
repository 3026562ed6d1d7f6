#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "support/strings/css_text.h"
#include "support/strings/utf8.h"
#include "svg/css/length.h"
#include "svg/css/selector.h"
#include "svg/limits.h"

namespace kerf::svg {
namespace {

using Test = Selector::Test;

constexpr std::uint32_t kTypeSpecificity = 1;
constexpr std::uint32_t kClassSpecificity = 1 << 10;
constexpr std::uint32_t kIdSpecificity = 1 << 20;

bool is_identifier_character(char c) {
  return c == '-' || c == '_' || c == '\\' || (c >= '0' && c <= '9') || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z') ||
         (c & 0x80) != 0;
}

/// Parses the `an+b` notation into `test.step` and `test.first`. Returns false if `text` is malformed.
bool parse_nth_formula(std::string_view text, Test& test) {
  std::string formula = to_lower_case(text);
  std::erase_if(formula, is_whitespace);
  if (formula == "odd" || formula == "even") formula = formula == "odd" ? "2n+1" : "2n";
  const std::size_t n = formula.find('n');
  std::string step = n == std::string::npos ? "0" : formula.substr(0, n);
  if (step.empty() || step == "+" || step == "-") step += '1';
  const std::optional<double> a = parse_unitless_number(step);
  const std::optional<double> b = n + 1 == formula.size() ? 0.0 : parse_unitless_number(formula.substr(n + 1));
  if (!a || !b || std::abs(*a) + std::abs(*b) > 1e9) return false;
  test.step = static_cast<int>(*a);
  test.first = static_cast<int>(*b);
  return true;
}

std::string_view remove_generated_content_suffix(std::string_view selector) {
  for (const std::string_view suffix : {"::before", "::after", ":before", ":after"}) {
    if (selector.ends_with(suffix)) return trim_whitespace(selector.substr(0, selector.size() - suffix.size()));
  }
  return selector;
}

class SelectorParser {
 public:
  SelectorParser(NameTable& names, Arena& arena, int depth) : names_(names), arena_(arena), depth_(depth) {}

  std::vector<Selector> read_list(std::string_view text) {
    std::vector<Selector> selectors;
    for (const std::string_view selector_text : split_top_level(text, ",")) {
      const std::string_view originating = remove_generated_content_suffix(selector_text);
      text_ = originating.empty() ? "*" : originating;
      if (depth_ == kMaxExpansionDepth || !read_selector(selectors.emplace_back())) return {};
      selectors.back().selects_generated_content = originating.size() < selector_text.size();
    }
    return selectors;
  }

 private:
  bool consume_if(char expected) {
    if (!text_.starts_with(expected)) return false;
    text_.remove_prefix(1);
    return true;
  }

  std::string_view consume_identifier() {
    std::string name;
    while (!text_.empty() && is_identifier_character(text_[0])) {
      if (consume_if('\\')) {
        std::uint32_t code_point = 0;
        const char* end = std::from_chars(text_.data(), text_.data() + text_.substr(0, 6).size(), code_point, 16).ptr;
        if (text_.empty() || end != text_.data()) {
          append_utf8(name, code_point);
          text_.remove_prefix(end - text_.data());
          consume_if(' ');
          continue;
        }
      }
      name += text_[0];
      text_.remove_prefix(1);
    }
    return arena_.copy(name);
  }

  bool read_selector(Selector& selector) {
    for (char combinator = ' '; selector.compounds.size() < kMaxExpansionDepth;) {
      std::vector<Test>& tests = selector.compounds.emplace_back(Selector::Compound{combinator}).tests;
      const std::size_t initial_size = text_.size();
      std::string_view tag = consume_if('*') ? "" : consume_identifier();
      if (consume_if('|')) tag = consume_if('*') ? "" : consume_identifier();
      if (!tag.empty()) {
        tests.push_back({Test::Kind::kTag, names_[tag]});
        selector.specificity += kTypeSpecificity;
      }
      while (!text_.empty() && std::string_view("#.[:").find(text_[0]) != std::string_view::npos) {
        if (!read_test(tests, selector.specificity)) return false;
      }
      if (text_.size() == initial_size) return false;
      text_ = trim_whitespace(text_);
      if (text_.empty()) return true;
      combinator = consume_if('>') ? '>' : consume_if('+') ? '+' : consume_if('~') ? '~' : ' ';
      text_ = trim_whitespace(text_);
    }
    return false;
  }

  bool read_test(std::vector<Test>& tests, std::uint32_t& specificity) {
    if (consume_if(':')) return read_pseudo_class(tests, specificity);
    specificity += text_[0] == '#' ? kIdSpecificity : kClassSpecificity;
    if (consume_if('[')) return read_attribute(tests.emplace_back(Test{Test::Kind::kAttribute}));
    const bool is_id = consume_if('#');
    if (!is_id) consume_if('.');
    tests.push_back(
        {Test::Kind::kAttribute, is_id ? Name("id") : Name("class"), is_id ? '=' : '~', consume_identifier()});
    return !tests.back().value.empty();
  }

  bool read_attribute(Test& test) {
    const std::size_t end = find_top_level(text_, "]");
    const std::string_view content = text_.substr(0, end);
    text_.remove_prefix(end);
    std::string_view name = content.substr(0, content.find('='));
    if (name.size() < content.size()) {
      const std::string_view value = trim_whitespace(content.substr(name.size() + 1));
      // A second token is a case-sensitivity flag, which is unsupported.
      if (find_top_level(value, kWhitespace) < value.size()) return false;
      test.value = strip_quotes(value);
      test.comparison = !name.empty() && name.find_last_of("~|^$*") == name.size() - 1 ? name.back() : '=';
      if (test.comparison != '=') name.remove_suffix(1);
    }
    name = trim_whitespace(name);
    test.name = name.ends_with("|href") ? "xlink:href" : names_[name];
    return consume_if(']');
  }

  bool read_pseudo_class(std::vector<Test>& tests, std::uint32_t& specificity) {
    consume_if(':');
    const std::string name = to_lower_case(consume_identifier());
    std::string_view argument;
    if (consume_if('(')) {
      argument = text_.substr(0, find_top_level(text_, ")"));
      text_.remove_prefix(argument.size());
      if (!consume_if(')')) return false;
    }
    if (name == "not" || name == "is" || name == "where") {
      Test test{.kind = Test::Kind::kAnyOf,
                .is_negated = name == "not",
                .alternatives = SelectorParser(names_, arena_, depth_ + 1).read_list(argument)};
      if (test.alternatives.empty()) return false;
      if (name != "where") {
        specificity += std::ranges::max_element(test.alternatives, {}, &Selector::specificity)->specificity;
      }
      tests.push_back(std::move(test));
      return true;
    }
    specificity += kClassSpecificity;
    if (name.ends_with("-child") || name.ends_with("-of-type")) {
      Test test{.kind = Test::Kind::kPosition,
                .is_from_end = name.find("last-") != std::string::npos,
                .is_of_type = name.ends_with("-of-type")};
      if (name.starts_with("nth-") && !parse_nth_formula(argument, test)) return false;
      tests.push_back(test);
      if (name.starts_with("only-")) tests.emplace_back(test).is_from_end = true;
      return true;
    }
    // The other pseudo-classes are dynamic states, such as `:hover`, which never match in a static image.
    tests.push_back({name == "root" ? Test::Kind::kRoot : name == "empty" ? Test::Kind::kEmpty : Test::Kind::kNever});
    return name != "has" && name != "lang";
  }

  NameTable& names_;
  Arena& arena_;
  int depth_;
  std::string_view text_;
};

}  // namespace

std::vector<Selector> parse_selectors(std::string_view text, NameTable& names, Arena& arena) {
  return SelectorParser(names, arena, 0).read_list(text);
}

}  // namespace kerf::svg
