#pragma once

#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

namespace kerf::svg {

/// Resolves XML character references and internal entities. Errors have no source location, which the caller adds.
class EntityTable {
 public:
  /// Parses the `<!DOCTYPE` at the start of `text`, and returns its length. Stores views of its declarations.
  std::size_t read_doctype(std::string_view text);

  /// Appends the character for `&name;` to `out`. Returns false if `name` is neither a character reference nor a
  /// predefined entity.
  static bool append_character(std::string& out, std::string_view name);
  /// Returns the replacement text of the entity `name`, referenced at nesting `depth`. Throws `Error` if it is
  /// undefined, or exceeds `kMaxExpansionDepth` or `kMaxExpandedBytes`.
  std::string_view expand_entity(std::string_view name, int depth);
  /// Appends the attribute value `text` to `out`, with its references expanded.
  [[gnu::noinline]] void append_expanded(std::string& out, std::string_view text, int depth = 0);

  /// Returns the name in the reference `&name;` at the start of `text`.
  static std::string_view parse_reference_name(std::string_view text);

  /// Throws `Error` if the total of all `byte_count`s exceeds `kMaxExpandedBytes`.
  void count_expanded_bytes(std::size_t byte_count);

  /// The names and unexpanded values of the attributes that `<!ATTLIST` gives a default, by tag.
  std::unordered_map<std::string_view, std::vector<std::pair<std::string_view, std::string_view>>> attribute_defaults;

 private:
  /// `text` is a tag, followed by the name, type and default of each attribute.
  void read_attribute_list(std::string_view text);

  std::unordered_map<std::string_view, std::string_view> definitions_;
  std::size_t expanded_bytes_ = 0;
};

}  // namespace kerf::svg
