#include "codecs/mesh/gltf_document.h"

#include <algorithm>
#include <format>

#include "codecs/mesh/scalar_type.h"
#include "support/deadline.h"
#include "support/io/source.h"
#include "support/memory/huge_page_allocator.h"
#include "support/memory/memory_budget.h"
#include "support/rethrow.h"
#include "support/size_limits.h"
#include "support/strings/url.h"

namespace kerf {
namespace {

constexpr int kMaxAccessorNumberCount = 500'000'000;

ScalarType get_component_type(const Json& owner) {
  const std::size_t code = get_unsigned(owner.at("componentType"), "componentType");
  if (code < 5120 || code > 5126) throw Error(std::format("componentType must be in [5120, 5126], got {}", code));
  return static_cast<ScalarType>(code - 5120);
}

std::size_t get_component_count(const Json& accessor) {
  const auto& type = accessor.at("type").get_ref<const std::string&>();
  if (type == "SCALAR") return 1;
  if (type == "VEC2" || type == "VEC3" || type == "VEC4") return type.back() - '0';
  if (type == "MAT4") return 16;
  throw Error(std::format("the accessor type '{:.40}' is not valid for geometry", type));
}

/// Removes a GLB chunk from the front of `bytes`, and returns its data.
std::string_view take_glb_chunk(std::string_view& bytes) {
  constexpr std::size_t kChunkHeaderBytes = 8;
  const double length = bytes.size() < kChunkHeaderBytes ? 0 : load_scalar(bytes.data(), ScalarType::kUint32);
  if (length + kChunkHeaderBytes > bytes.size())
    throw Error(std::format("the file is truncated: a chunk needs {} bytes, and {} remain", length + kChunkHeaderBytes,
                            bytes.size()));
  const std::string_view data = bytes.substr(kChunkHeaderBytes, static_cast<std::size_t>(length));
  bytes.remove_prefix(kChunkHeaderBytes + data.size());
  return data;
}

}  // namespace

const Json& get_optional(const Json& object, const char* key) {
  static const Json null;
  const auto property = object.find(key);
  return property == object.end() ? null : *property;
}

std::size_t get_unsigned(const Json& value, const char* key, std::size_t default_value) {
  if (value.is_null()) return default_value;
  const auto number = value.get<double>();
  if (!(number >= 0 && number <= kNoIndex)) throw Error(std::format("{} must be in [0, 2^32), got {}", key, number));
  return static_cast<std::size_t>(number);
}

GltfDocument::GltfDocument(std::string_view bytes, const MeshReadOptions& options) : options_(options) {
  constexpr std::size_t kGlbHeaderBytes = 12;
  std::string_view text = bytes;
  if (bytes.starts_with("glTF") && bytes.size() >= kGlbHeaderBytes) {
    if (const double version = load_scalar(&bytes[4], ScalarType::kUint32); version != 2)
      throw Error(std::format("glTF version {} is not supported; only version 2 is", version));
    bytes.remove_prefix(kGlbHeaderBytes);
    text = take_glb_chunk(bytes);
    if (bytes.size() >= 8 && bytes.substr(4).starts_with("BIN")) binary_chunk_ = take_glb_chunk(bytes);
  }
  root_ = Json::parse(validate_text_encoding(text, ""));
  if (const auto& version = root_.at("asset").at("version").get_ref<const std::string&>(); !version.starts_with("2"))
    throw Error(std::format("glTF version {:.20} is not supported; only version 2 is", version));
}

const Json& GltfDocument::get_element(const char* array_name, const Json& index) const {
  const Json& array = get_optional(root_, array_name);
  const std::size_t position = get_unsigned(index, "an index", kNoIndex);
  if (position >= array.size())
    throw Error(std::format("an index into '{}' must be in [0, {}), got {}", array_name, array.size(), position));
  return array.at(position);
}

std::string_view GltfDocument::get_buffer(const Json& index) {
  const Json& buffer = get_element("buffers", index);
  if (const auto cached = buffers_.find(&buffer); cached != buffers_.end()) return cached->second;
  if (!buffer.contains("uri")) return binary_chunk_;
  const auto& uri = buffer.at("uri").get_ref<const std::string&>();
  const auto [entry, is_new] = loaded_buffers_.try_emplace(uri);
  if (is_new && uri.starts_with("data:")) {
    std::optional<std::string> data = decode_data_url(uri);
    if (!data) throw Error("the data: URL of a buffer is malformed");
    entry->second = std::move(*data);
  } else if (is_new) {
    try {
      if (uri.contains("://")) throw Error("remote URLs are not supported: kerf does not use the network");
      entry->second = options_.read_linked_file(decode_percent_escapes(uri));
    } catch (const Error& error) {
      rethrow_with_context(error, std::format("the buffer '{:.200}' is not read: {}", uri, error.cause()));
    }
  }
  return buffers_[&buffer] = entry->second;
}

GltfDocument::ElementRange GltfDocument::find_elements(const Json& owner, std::size_t element_size, std::size_t count) {
  const auto get_size = [](const Json& object, const char* key) {
    return get_unsigned(get_optional(object, key), key);
  };
  const Json& view = get_element("bufferViews", owner.at("bufferView"));
  std::string_view bytes = get_buffer(view.at("buffer"));
  bytes = bytes.substr(std::min(get_size(view, "byteOffset"), bytes.size()), get_size(view, "byteLength"));
  bytes.remove_prefix(std::min(get_size(owner, "byteOffset"), bytes.size()));
  const std::size_t stride = std::max(get_size(view, "byteStride"), element_size);
  if (count > 0 && (bytes.size() < element_size || (bytes.size() - element_size) / stride < count - 1)) {
    throw Error(
        std::format("an accessor has {} elements with a stride of {} bytes, but its buffer view has only {} bytes",
                    count, stride, bytes.size()));
  }
  return {bytes.data(), stride};
}

std::size_t GltfDocument::get_accessor_count(const Json& index) const {
  return get_unsigned(get_element("accessors", index).at("count"), "count");
}

std::vector<double> GltfDocument::read_accessor(const Json& index, std::size_t width, std::size_t first,
                                                std::size_t count) {
  check_deadline();
  const Json& accessor = get_element("accessors", index);
  const std::size_t total_count = get_accessor_count(index);
  if (first + count > total_count)
    throw Error(std::format("a vertex index must be in [0, {}), got {}", total_count, first + count - 1));
  const ScalarType type = get_component_type(accessor);
  const std::size_t component_count = get_component_count(accessor);
  const std::size_t element_size = get_scalar_size(type) * component_count;
  const bool is_normalized = get_optional(accessor, "normalized") == true;
  const double divisor = is_normalized ? get_normalization_divisor(type) : 1;
  const Json& sparse = get_optional(accessor, "sparse");
  const std::size_t sparse_count = get_unsigned(get_optional(sparse, "count"), "count");

  const bool is_implicit = !accessor.contains("bufferView");
  // An accessor without a buffer view is all zeros, and takes no space in the file.
  if (is_implicit) check_element_count(count, width * sizeof(double), "elements of an accessor without a buffer view");
  const ElementRange elements = is_implicit ? ElementRange{} : find_elements(accessor, element_size, total_count);
  check_limit(total_number_count_ += count * width + sparse_count, kMaxAccessorNumberCount, "numbers in accessors");
  std::vector<double> numbers;
  reserve_with_huge_pages(numbers, count * width);
  numbers.resize(count * width, is_implicit ? 0 : 1);
  const auto decode_elements = [&](const char* bytes, std::size_t stride, std::size_t start,
                                   std::size_t element_count) {
    dispatch_scalar_type(type, [&]<class T>(T) {
      const std::size_t used_count = std::min(width, component_count);
      for (std::size_t i = 0; i < element_count; ++i) {
        for (std::size_t k = 0; k < used_count; ++k) {
          const double value = load_number<T>(bytes + i * stride + k * sizeof(T));
          numbers[(start + i) * width + k] = is_normalized ? std::max(value / divisor, -1.0) : value;
        }
      }
    });
  };
  if (!is_implicit && count > 0) decode_elements(elements.data + first * elements.stride, elements.stride, 0, count);

  if (sparse_count == 0) return numbers;
  const ScalarType index_type = get_component_type(sparse.at("indices"));
  const ElementRange targets = find_elements(sparse.at("indices"), get_scalar_size(index_type), sparse_count);
  const ElementRange values = find_elements(sparse.at("values"), element_size, sparse_count);
  for (std::size_t i = 0; i < sparse_count; ++i) {
    const double target = load_scalar(targets.data + i * targets.stride, index_type) - first;
    if (target >= 0 && target < count)
      decode_elements(values.data + i * values.stride, 0, static_cast<std::size_t>(target), 1);
  }
  return numbers;
}

}  // namespace kerf
