// The reader of the Polygon File Format, as text and in both byte orders.
#include <algorithm>
#include <array>
#include <cmath>
#include <format>
#include <optional>

#include "codecs/common/tokenizer.h"
#include "codecs/mesh/mesh_files.h"
#include "codecs/mesh/scalar_type.h"
#include "support/memory/huge_page_allocator.h"
#include "support/size_limits.h"

namespace kerf {
namespace {

/// The properties that are used, as indices into a `PlyRecord`.
enum PlyField : std::uint8_t { kPlyX, kPlyY, kPlyZ, kPlyRed, kPlyGreen, kPlyBlue, kPlyAlpha, kPlyIndices, kPlyUnused };
using PlyRecord = std::array<double, kPlyUnused + 1>;

struct PlyProperty {
  PlyField field;
  ScalarType type;
  /// Set for a list.
  std::optional<ScalarType> count_type;
};

struct PlyElement {
  std::string_view name;
  std::uint32_t count;
  std::vector<PlyProperty> properties;

  const PlyProperty* find_property(PlyField field) const {
    const auto property = std::ranges::find(properties, field, &PlyProperty::field);
    return property == properties.end() ? nullptr : &*property;
  }
};

PlyField find_ply_field(std::string_view name, bool is_list) {
  if (is_list) return name == "vertex_indices" || name == "vertex_index" ? kPlyIndices : kPlyUnused;
  constexpr std::array<std::string_view, kPlyIndices> kNames{"x", "y", "z", "red", "green", "blue", "alpha"};
  if (name.starts_with("diffuse_")) name.remove_prefix(name.find('_') + 1);
  const auto match = std::ranges::find(kNames, name);
  return match == kNames.end() ? kPlyUnused : static_cast<PlyField>(match - kNames.begin());
}

class PlyReader {
 public:
  explicit PlyReader(const Source& source) : source_(source), tokenizer_(source) {}

  MeshScene read_scene() && {
    read_header();
    for (const PlyElement& element : elements_) read_element(element);
    const auto has_faces = [](const PlyElement& element) { return element.name == "face" && element.count > 0; };
    if (face_ends_.empty() && std::ranges::any_of(elements_, has_faces))
      throw Error("the element 'face' has no list property 'vertex_indices'");
    if (face_ends_.empty() && !result_.mesh.vertices.empty())
      throw Error(std::format("the file has {} vertices and no faces; point clouds are not supported",
                              result_.mesh.vertices.size()));
    if (!indices_.empty() && std::ranges::max(indices_) >= result_.mesh.vertices.size())
      throw_invalid_index(std::ranges::max(indices_));
    reserve_with_huge_pages(result_.mesh.triangles, face_ends_.size());
    for (std::size_t face = 0, first = 0; face < face_ends_.size(); first = face_ends_[face++]) {
      result_.add_polygon(std::span(indices_).subspan(first, face_ends_[face] - first),
                          face < face_colors_.size() ? face_colors_[face] : kNoColor, vertex_colors_);
    }
    scene_.add_object(std::move(result_));
    return std::move(scene_);
  }

 private:
  ScalarType parse_type(std::string_view token) const {
    constexpr std::array<std::string_view, 16> kNames{"char",   "int8",    "uchar",  "uint8",  "short", "int16",
                                                      "ushort", "uint16",  "int",    "int32",  "uint",  "uint32",
                                                      "float",  "float32", "double", "float64"};
    const auto match = std::ranges::find(kNames, token);
    if (match == kNames.end()) tokenizer_.throw_unexpected_token(token, "a PLY number type");
    return static_cast<ScalarType>((match - kNames.begin()) / 2);
  }

  void read_format() {
    const std::string_view format = tokenizer_.read_token_on_line();
    scene_.is_binary = format != "ascii";
    byte_order_ = format == "binary_big_endian" ? std::endian::big : std::endian::little;
    if (scene_.is_binary && format != "binary_big_endian" && format != "binary_little_endian")
      tokenizer_.throw_unexpected_token(format, "'ascii', 'binary_little_endian' or 'binary_big_endian'");
  }

  PlyProperty read_property() {
    std::optional<ScalarType> count_type;
    std::string_view type = tokenizer_.read_token_on_line();
    if (type == "list") {
      count_type = parse_type(tokenizer_.read_token_on_line());
      type = tokenizer_.read_token_on_line();
    }
    return {find_ply_field(tokenizer_.read_token_on_line(), count_type.has_value()), parse_type(type), count_type};
  }

  void read_header() {
    std::string_view keyword = tokenizer_.read_token();
    if (keyword != "ply") tokenizer_.throw_unexpected_token(keyword, "'ply'");
    for (; (keyword = tokenizer_.read_token()) != "end_header"; tokenizer_.skip_line()) {
      if (keyword.empty()) {
        tokenizer_.throw_unexpected_token(keyword, "'end_header'");
      } else if (keyword == "format") {
        read_format();
      } else if (keyword == "element") {
        const std::string_view name = tokenizer_.read_token_on_line();
        elements_.push_back({name, tokenizer_.parse_integer(tokenizer_.read_token_on_line(), kMaxFileTriangleCount)});
      } else if (keyword == "property") {
        if (elements_.empty()) tokenizer_.throw_unexpected_token(keyword, "'element'");
        elements_.back().properties.push_back(read_property());
      } else if (keyword == "comment" && tokenizer_.read_token_on_line() == "TextureFile") {
        scene_.warnings.add(std::format("the texture '{:.200}' is not drawn", tokenizer_.read_rest_of_line()));
      }
    }
    body_ = source_.text.substr(keyword.data() - source_.text.data());
    body_.remove_prefix(std::min(body_.find_first_of("\r\n"), body_.size()));
    body_.remove_prefix(body_.starts_with("\r\n") ? 2 : body_.empty() ? 0 : 1);
  }

  /// Calls `consume` with each of the next `count` values.
  template <class Consume>
  void read_values(ScalarType type, std::size_t count, Consume consume) {
    if (!scene_.is_binary) {
      for (std::size_t i = 0; i < count; ++i) consume(tokenizer_.parse_number(tokenizer_.read_token()));
      return;
    }
    dispatch_scalar_type(type, [&]<class T>(T) {
      if (body_.size() < count * sizeof(T)) throw_truncated_file();
      const char* bytes = body_.data();
      body_.remove_prefix(count * sizeof(T));
      for (std::size_t i = 0; i < count; ++i) consume(load_number<T>(bytes + i * sizeof(T), byte_order_));
    });
  }

  double read_value(ScalarType type) {
    double result = 0;
    read_values(type, 1, [&](double value) { result = value; });
    return result;
  }

  [[noreturn]] static void throw_truncated_file() {
    throw Error("the file is truncated: it ends before the last element of its header");
  }

  [[noreturn]] void throw_invalid_index(double index) const {
    throw Error(std::format("a face's vertex index must be in [0, {}), got {}", result_.mesh.vertices.size(), index));
  }

  void add_index(double index) {
    if (!(index >= 0 && index < kNoIndex)) throw_invalid_index(index);
    indices_.push_back(static_cast<std::uint32_t>(index));
  }

  void read_list(const PlyProperty& property, ScalarType count_type, std::string_view element_name) {
    const double length = read_value(count_type);
    if (!(length >= 0 && length <= body_.size()))
      throw Error(std::format("a list's length must be in [0, {}], got {}", body_.size(), length));
    const auto count = static_cast<std::size_t>(length);
    if (property.field == kPlyIndices && element_name == "face") {
      read_values(property.type, count, [&](double index) { add_index(index); });
      face_ends_.push_back(indices_.size());
    } else if (property.field == kPlyIndices && element_name == "tristrips") {
      read_triangle_strips(count, property.type);
    } else {
      read_values(property.type, count, [](double) {});
    }
  }

  /// A negative index starts a new strip.
  void read_triangle_strips(std::size_t count, ScalarType type) {
    std::array<double, 3> triangle{};
    for (std::size_t i = 0, strip_length = 0; i < count; ++i) {
      triangle = {triangle[1], triangle[2], read_value(type)};
      strip_length = triangle[2] < 0 ? 0 : strip_length + 1;
      if (strip_length < 3) continue;
      for (int k = 0; k < 3; ++k) add_index(triangle[strip_length % 2 == 0 ? 2 - k : k]);
      face_ends_.push_back(indices_.size());
      check_limit(face_ends_.size(), kMaxFileTriangleCount, "triangles");
    }
  }

  void read_element(const PlyElement& element) {
    if (element.properties.empty()) return;
    const bool is_vertex = element.name == "vertex";
    const bool is_face = element.name == "face";
    if (is_vertex && !(element.find_property(kPlyX) && element.find_property(kPlyY) && element.find_property(kPlyZ)))
      throw Error("the vertex element lacks one of the properties x, y and z");
    if (element.name == "edge" && element.count > 0) scene_.warnings.add("edge elements are not drawn");
    const std::size_t capacity = std::min<std::size_t>(element.count, body_.size() / 3);
    if (is_vertex && result_.mesh.vertices.empty()) reserve_with_huge_pages(result_.mesh.vertices, capacity);
    if (is_face && indices_.empty()) {
      reserve_with_huge_pages(indices_, 3 * capacity);
      reserve_with_huge_pages(face_ends_, capacity);
    }

    const PlyProperty* red = element.find_property(kPlyRed);
    // Colors of 32-bit integer types have the range of bytes.
    const bool is_wide = red != nullptr && (red->type == ScalarType::kInt32 || red->type == ScalarType::kUint32);
    const double color_range = red == nullptr || is_wide ? 255 : get_normalization_divisor(red->type);
    PlyRecord record{};
    for (std::uint32_t i = 0; i < element.count; ++i) {
      for (const PlyProperty& property : element.properties) {
        if (property.count_type) {
          read_list(property, *property.count_type, element.name);
        } else {
          record[property.field] = read_value(property.type);
        }
      }
      if (is_vertex) result_.mesh.vertices.emplace_back(record[kPlyX], record[kPlyY], record[kPlyZ]);
      if (red == nullptr || !(is_vertex || is_face)) continue;
      (is_vertex ? vertex_colors_ : face_colors_)
          .push_back(pack_mesh_color(Vec3(record[kPlyRed], record[kPlyGreen], record[kPlyBlue]) / color_range,
                                     record[kPlyAlpha] / color_range));
    }
  }

  const Source& source_;
  Tokenizer tokenizer_;
  std::vector<PlyElement> elements_;
  std::endian byte_order_ = std::endian::little;
  /// In a binary file, the unread bytes. In a text file, all that follows the header.
  std::string_view body_;
  MeshScene scene_;
  ColoredMesh result_;
  /// The vertex indices of all faces. Faces may precede vertices, so they are triangulated last.
  std::vector<std::uint32_t> indices_;
  std::vector<std::uint32_t> face_ends_;
  std::vector<std::uint32_t> vertex_colors_;
  std::vector<std::uint32_t> face_colors_;
};

}  // namespace

MeshScene read_ply(std::string_view bytes, const std::string& name, const MeshReadOptions& /*options*/) {
  const Source source(validate_text_encoding(bytes, name), name);
  return PlyReader(source).read_scene();
}

}  // namespace kerf
