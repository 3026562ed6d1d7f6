// The reader of text and binary STL.
#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <format>

#include "codecs/common/tokenizer.h"
#include "codecs/mesh/mesh_files.h"
#include "mesh/face.h"
#include "support/memory/huge_page_allocator.h"
#include "support/strings/ascii.h"

namespace kerf {
namespace {

constexpr std::size_t kStlHeaderBytes = 84;
constexpr std::size_t kStlRecordBytes = 50;

/// Compares without regard to case. `keyword` must be in lower case.
bool is_keyword(std::string_view token, std::string_view keyword) {
  return std::ranges::equal(token, keyword, [](char a, char b) { return (a | ' ') == b; });
}

std::array<glm::vec3, 3> get_stl_vertices(std::string_view bytes, std::size_t index) {
  std::array<glm::vec3, 3> vertices{};
  std::memcpy(vertices.data(), &bytes[kStlHeaderBytes + kStlRecordBytes * index + sizeof(glm::vec3)], sizeof vertices);
  return vertices;
}

bool has_control_bytes(std::string_view bytes) {
  return std::ranges::any_of(bytes, [](unsigned char c) { return c < '\t'; });
}

/// Returns whether a record that the header does not count is a triangle, and not padding or a trailer.
bool is_plausible_stl_record(std::string_view bytes, std::size_t index) {
  const std::array<glm::vec3, 3> vertices = get_stl_vertices(bytes, index);
  for (const glm::vec3& vertex : vertices) {
    for (const float value : {vertex.x, vertex.y, vertex.z}) {
      if (value != 0 && !(std::abs(value) > 1e-30F && std::abs(value) < 1e12F)) return false;
    }
  }
  return (vertices[0] != vertices[1] || vertices[0] != vertices[2]) &&
         has_control_bytes(bytes.substr(kStlHeaderBytes + kStlRecordBytes * index, kStlRecordBytes));
}

/// Merges most equal vertices of a triangle soup with a direct-mapped cache. That takes less time than storing them
/// all, and far less than merging every one.
Mesh read_stl_records(std::string_view bytes, std::size_t triangle_count) {
  struct CachedVertex {
    std::array<std::uint32_t, 3> bits{};
    std::uint32_t index = 0;
  };
  const int slot_bit_count = std::min<int>(std::bit_width(triangle_count) + 1, 14);
  std::vector<CachedVertex> cache(std::size_t{1} << slot_bit_count, {.index = kNoIndex});
  Mesh mesh;
  reserve_with_huge_pages(mesh.vertices, 3 * triangle_count);
  reserve_with_huge_pages(mesh.triangles, triangle_count);
  const auto add_vertex = [&](const glm::vec3& vertex) {
    const auto [x, y, z] = std::bit_cast<std::array<std::uint32_t, 3>>(vertex);
    CachedVertex& slot =
        cache[(x * 0x9E3779B97F4A7C15U + y * 0xC2B2AE3D27D4EB4FU + z * 0x165667B19E3779F9U) >> (64 - slot_bit_count)];
    if (((slot.bits[0] ^ x) | (slot.bits[1] ^ y) | (slot.bits[2] ^ z)) != 0 || slot.index == kNoIndex) {
      slot = {{x, y, z}, static_cast<std::uint32_t>(mesh.vertices.size())};
      mesh.vertices.emplace_back(vertex);
    }
    return slot.index;
  };
  for (std::size_t i = 0; i < triangle_count; ++i) {
    const auto [a, b, c] = get_stl_vertices(bytes, i);
    mesh.triangles.push_back({add_vertex(a), add_vertex(b), add_vertex(c)});
  }
  return mesh;
}

Mesh read_binary_stl(std::string_view bytes, std::size_t declared_count, WarningList& warnings) {
  const std::size_t record_count = (bytes.size() - kStlHeaderBytes) / kStlRecordBytes;
  std::size_t triangle_count = std::min(declared_count, record_count);
  for (std::size_t i = triangle_count; i < record_count; ++i) {
    if (is_plausible_stl_record(bytes, i)) triangle_count = i + 1;
  }
  const std::string_view trailer = bytes.substr(kStlHeaderBytes + kStlRecordBytes * triangle_count);
  if (triangle_count < declared_count) {
    const std::string message =
        std::format("the file is truncated: it contains {} of its {} triangles", triangle_count, declared_count);
    if (triangle_count == 0) throw Error(message);
    warnings.add(message);
  } else if (triangle_count > declared_count) {
    warnings.add(std::format("the header declares {} triangles, but the file contains {}, which are all drawn",
                             declared_count, triangle_count));
  } else if (!trim_whitespace(trailer).empty()) {
    warnings.add(std::format("the {} bytes after the last triangle are ignored", trailer.size()));
  }
  return read_stl_records(bytes, triangle_count);
}

/// Removes an incomplete last facet from a file that lacks `endsolid`.
void remove_truncated_facet(Source& source, WarningList& warnings) {
  constexpr std::size_t kTailBytes = 4096;
  const std::size_t tail_offset = source.text.size() - std::min(source.text.size(), kTailBytes);
  const std::string tail = to_lower_case(source.text.substr(tail_offset));
  const std::size_t last_loop = tail.rfind("endloop");
  if (last_loop == std::string::npos || tail.find("endsolid", last_loop) != std::string::npos) return;
  source.text = source.text.substr(0, tail_offset + last_loop + std::strlen("endloop"));
  warnings.add("the file ends without 'endsolid', so it may be truncated");
}

Mesh read_text_stl(Source source, WarningList& warnings) {
  remove_truncated_facet(source, warnings);
  Tokenizer tokenizer(source);
  Mesh mesh;
  mesh.vertices.reserve(source.text.size() / 48);
  std::vector<std::uint32_t> face_indices;
  std::string_view token;
  std::string_view previous_token;
  // The first token identifies a line. All but `vertex` and `endloop` lines are skipped: they have only names and
  // normals.
  for (; !(token = tokenizer.read_token()).empty(); tokenizer.skip_line(), previous_token = token) {
    const auto starts_token = [&](std::string_view keyword) {
      return is_keyword(token.substr(0, keyword.size()), keyword);
    };
    if (is_keyword(token, "vertex")) {
      face_indices.push_back(mesh.vertices.size());
      mesh.vertices.push_back(tokenizer.read_point());
    } else if (is_keyword(token, "endloop")) {
      add_face(mesh, face_indices);
      face_indices.clear();
    } else if (std::ranges::none_of(
                   std::array<std::string_view, 6>{"facet", "outer", "endfacet", "solid", "endsolid", "color"},
                   starts_token)) {
      if (!is_keyword(previous_token, "endsolid")) tokenizer.throw_unexpected_token(token, "an STL keyword");
      warnings.add(std::format("the text from line {} on follows 'endsolid', and is ignored",
                               source.get_location(token.data()).line));
      break;
    }
  }
  if (!face_indices.empty()) tokenizer.throw_unexpected_token(token, "'endloop'");
  return mesh;
}

}  // namespace

MeshScene read_stl(std::string_view bytes, const std::string& name, const MeshReadOptions& /*options*/) {
  MeshScene scene;
  std::uint32_t declared_count = 0;
  if (bytes.size() >= kStlHeaderBytes) {
    const std::size_t count_offset = kStlHeaderBytes - sizeof declared_count;
    std::memcpy(&declared_count, &bytes[count_offset], sizeof declared_count);
    // Binary files often begin with "solid" too, but text at this offset never gives a count that fits the file size.
    scene.is_binary = bytes.size() >= kStlHeaderBytes + kStlRecordBytes * declared_count ||
                      has_control_bytes(validate_text_encoding(bytes, name).substr(count_offset, kStlRecordBytes + 4));
  }
  scene.add_object({scene.is_binary
                        ? read_binary_stl(bytes, declared_count, scene.warnings)
                        : read_text_stl(Source(validate_text_encoding(bytes, name), name), scene.warnings)});
  return scene;
}

}  // namespace kerf
