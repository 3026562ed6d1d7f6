#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <string_view>
#include <unordered_set>
#include <vector>

#include "kerf/svg.h"
#include "support/io/confinement.h"
#include "svg/xml/document.h"

namespace kerf::svg {

/// The content of a URL.
struct Resource {
  std::string bytes;
  /// For a `data:` URL, the file that contains the URL.
  std::filesystem::path file;
};

/// Owns the documents of one SVG load, confines its links to the allowed directories, and collects its warnings.
class ResourceLoader {
 public:
  ResourceLoader(const std::filesystem::path& svg_file, const SvgOptions& options);

  /// Parses and stores `resource`. Throws `Error` unless the root element is `svg`.
  Document& open(Resource resource);
  Document& get_document(const Element& element);
  /// Returns the CSS that the options add to the last document that was opened. Only the main document has any.
  std::string_view get_user_style_sheet() const;

  /// Resolves `url` relative to `base_file`. Throws `Error` if the file is missing, remote or outside the allowed
  /// directories.
  std::filesystem::path resolve_url(std::string_view url, const std::filesystem::path& base_file);
  /// Reads the file that `resolve_url` returns, or decodes a `data:` URL. Throws `Error`.
  Resource fetch(std::string_view url, const std::filesystem::path& base_file);

  Place get_location(const Element& element) { return get_document(element).get_location(element.source_offset); }
  /// Records `message` at the location of `element`, unless it is a duplicate or `kMaxWarningCount` has been reached.
  void add_warning(const Element& element, std::string message);
  std::string_view get_tag_name(const Element& element) const { return names.get_text(element.name); }

  bool requires_declared_prefixes = true;
  NameTable names;
  std::vector<Warning> warnings;
  std::set<std::filesystem::path> linked_files;  ///< Includes files that do not exist.

 private:
  std::string user_style_sheet_;
  Confinement confinement_;
  std::filesystem::path svg_file_, resource_directory_;
  /// Keyed by the address of the root element, so that `lower_bound` finds the document of any element.
  std::map<const Element*, std::unique_ptr<Document>, std::greater<>> documents_;
  std::unordered_set<std::string> warning_messages_;
};

}  // namespace kerf::svg
