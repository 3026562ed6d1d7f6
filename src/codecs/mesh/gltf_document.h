// The containers, buffers and accessors of glTF 2.0. Functions throw `Error`, or `Json::exception` for a property that
// is missing or has the wrong type.
#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include <nlohmann/json.hpp>

#include "codecs/mesh/mesh_scene.h"

namespace kerf {

using Json = nlohmann::json;

/// Returns the property `key` of `object`, or a null value, which has no properties or elements.
const Json& get_optional(const Json& object, const char* key);

/// Returns the non-negative integer `value`, or `default_value` if it is null. `key` names it in errors.
std::size_t get_unsigned(const Json& value, const char* key, std::size_t default_value = 0);

class GltfDocument {
 public:
  /// `bytes` are JSON or GLB, and must outlive the document.
  GltfDocument(std::string_view bytes, const MeshReadOptions& options);

  const Json& get_root() const { return root_; }
  /// Returns the element at `index` of the top-level array `array_name`.
  const Json& get_element(const char* array_name, const Json& index) const;

  std::size_t get_accessor_count(const Json& index) const;
  /// Returns `count` elements of an accessor from `first` on, with `width` numbers for each. Normalized integers become
  /// fractions, and components that the accessor lacks are 1.
  std::vector<double> read_accessor(const Json& index, std::size_t width, std::size_t first, std::size_t count);
  std::vector<double> read_accessor(const Json& index, std::size_t width) {
    return read_accessor(index, width, 0, get_accessor_count(index));
  }

 private:
  struct ElementRange {
    const char* data;
    std::size_t stride;
  };

  std::string_view get_buffer(const Json& index);
  /// Locates `count` elements of `element_size` bytes by the `bufferView` and `byteOffset` of `owner`.
  ElementRange find_elements(const Json& owner, std::size_t element_size, std::size_t count);

  const MeshReadOptions& options_;
  Json root_;
  std::string_view binary_chunk_;
  /// By URI.
  std::map<std::string_view, std::string> loaded_buffers_;
  std::map<const Json*, std::string_view> buffers_;
  /// Accessors may overlap, so the file size does not bound this total.
  double total_number_count_ = 0;
};

}  // namespace kerf
