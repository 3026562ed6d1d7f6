#pragma once

#include <cstdint>
#include <filesystem>
#include <set>
#include <span>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "svg/css/animations.h"
#include "svg/css/declarations.h"
#include "svg/css/length.h"
#include "svg/css/selector.h"
#include "svg/resource_loader.h"

namespace kerf::svg {

/// The CSS rules of a document, from its `style` elements and imported files.
class StyleSheet {
 public:
  StyleSheet(Document& document, ResourceLoader& loader, const UnitSizes& units);

  /// Returns the indices of the rules that match `element`, in increasing order of precedence. The span is valid until
  /// the next call.
  std::span<const std::uint32_t> match_rules(const Element& element);
  std::span<const Declaration> get_declarations(std::uint32_t rule) const { return rules_[rule].declarations; }

  /// The bodies of the `@font-face` rules.
  std::vector<std::string_view> font_faces;
  KeyframesByName keyframes_by_name;

 private:
  struct Rule {
    Selector selector;
    std::span<const Declaration> declarations;
  };

  /// The source of some CSS text, for warnings and relative URLs, with its nesting depth.
  struct Origin {
    const Element& element;
    std::filesystem::path file;
    int depth;
  };

  void read_rules(std::string_view css, const Origin& origin);
  void read_at_rule(std::string_view prelude, std::string_view body, const Origin& origin);
  void read_keyframes(Keyframes& keyframes, std::string_view body);
  void import_sheet(std::string_view url, const Origin& origin);
  void add_rules(std::string_view selectors, std::string_view body, const Origin& origin);
  std::vector<std::uint32_t>& select_bucket(const Selector& selector);

  Document& document_;
  ResourceLoader& loader_;
  const UnitSizes& units_;
  SelectorMatcher matcher_;
  std::vector<Rule> rules_;
  std::size_t user_rule_count_ = 0;  ///< The rules of the user's style sheet come first.
  /// Each rule is in one bucket, keyed by an id, class or tag that its rightmost compound requires.
  std::unordered_map<std::string_view, std::vector<std::uint32_t>> by_id_, by_class_;
  std::unordered_map<std::uint32_t, std::vector<std::uint32_t>> by_tag_;
  std::vector<std::uint32_t> universal_rules_;
  std::set<std::filesystem::path> imported_files_;
  std::vector<std::uint32_t> matched_rules_;
};

}  // namespace kerf::svg
