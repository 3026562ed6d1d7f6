#include "codecs/dxf/dxf_faces.h"

#include <algorithm>
#include <cmath>
#include <format>

#include "mesh/face.h"
#include "support/deadline.h"
#include "support/size_limits.h"

namespace kerf {
namespace {

/// Of the vertices, and of the triangles.
constexpr int kMaxFaceElementCount = 20'000'000;
constexpr int kPolygonMeshFlag = 16;
constexpr int kPolyfaceMeshFlag = 64;

/// Appends the vertices and faces of one entity to a mesh.
class DxfFaceBuilder {
 public:
  DxfFaceBuilder(const Affine& transform, Mesh& mesh, WarningList& warnings)
      : transform_(transform), mesh_(mesh), warnings_(warnings), first_vertex_(mesh.vertices.size()) {}

  void add_3d_face(const DxfEntity& entity) {
    for (const int code : {10, 11, 12}) add_vertex(entity.get_point(code));
    add_vertex(entity.get_value(13).empty() ? entity.get_point(12) : entity.get_point(13));
    add_polygon({{0, 1, 2, 3}});
  }

  /// A face record has 1-based indices, which are negative before an invisible edge and 0 if unused.
  void add_polyface_mesh(std::span<const DxfEntity* const> vertices) {
    constexpr int kHasPositionFlag = 64;
    for (const DxfEntity* vertex : vertices) {
      if (vertex->has_flag(70, kHasPositionFlag)) add_vertex(vertex->get_point(10));
    }
    std::vector<double> indices;
    for (const DxfEntity* face : vertices) {
      if (face->has_flag(70, kHasPositionFlag)) continue;
      indices.clear();
      for (const int code : {71, 72, 73, 74}) {
        if (const double index = face->get_number(code); index != 0) indices.push_back(std::abs(index) - 1);
      }
      add_polygon(indices);
    }
  }

  /// A grid of M by N vertices. A smoothed grid has its control points too, and its size in other groups.
  void add_polygon_mesh(const DxfEntity& entity, std::span<const DxfEntity* const> vertices) {
    constexpr int kFittedFlag = 8;
    const auto is_fitted = [](const DxfEntity* vertex) { return vertex->has_flag(70, kFittedFlag); };
    const bool is_smoothed = std::ranges::any_of(vertices, is_fitted);
    for (const DxfEntity* vertex : vertices) {
      if (is_fitted(vertex) == is_smoothed) add_vertex(vertex->get_point(10));
    }
    const double m = std::floor(entity.get_number(is_smoothed ? 73 : 71));
    const double n = std::floor(entity.get_number(is_smoothed ? 74 : 72));
    if (m < 1 || n < 1 || m * n != get_vertex_count()) {
      return warnings_.add(
          std::format("a {} by {} POLYLINE mesh has {} vertices, and is not drawn", m, n, get_vertex_count()));
    }
    const double row_count = entity.has_flag(70, 1) ? m : m - 1;
    const double column_count = entity.has_flag(70, 32) ? n : n - 1;
    const auto get_index = [&](int i, int j) { return std::fmod(i, m) * n + std::fmod(j, n); };
    for (int i = 0; i < row_count; ++i) {
      for (int j = 0; j < column_count; ++j)
        add_polygon({{get_index(i, j), get_index(i + 1, j), get_index(i + 1, j + 1), get_index(i, j + 1)}});
    }
  }

  /// After group 93, each face is a run of groups 90: its vertex count, and then its indices.
  void add_subdivision_mesh(const DxfEntity& entity) {
    if (entity.get_number(91) > 0) warnings_.add("MESH entities are drawn without subdivision");
    for (const Vec3& point : entity.get_all_points(10)) add_vertex(point);
    std::vector<double> numbers;
    bool is_in_faces = false;
    for (const auto& [code, text] : entity.groups) {
      if (is_in_faces && code != 90) break;
      if (is_in_faces) numbers.push_back(entity.parse_number(text));
      is_in_faces |= code == 93;
    }
    for (std::span<const double> rest = numbers; !rest.empty();) {
      const auto count = static_cast<std::size_t>(std::clamp(rest.front(), 0.0, rest.size() - 1.0));
      add_polygon(rest.subspan(1, count));
      rest = rest.subspan(1 + count);
    }
  }

 private:
  double get_vertex_count() const { return static_cast<double>(mesh_.vertices.size() - first_vertex_); }

  void add_vertex(const Vec3& point) {
    mesh_.vertices.push_back(transform_(point));
    if (!is_finite(mesh_.vertices.back())) throw Error("the scale of an inserted block overflows its coordinates");
    check_limit(mesh_.vertices.size(), kMaxFaceElementCount, "vertices of 3D faces");
  }

  /// A triangle may repeat its last vertex.
  void add_polygon(std::span<const double> indices) {
    check_deadline();
    face_.clear();
    for (const double index : indices) {
      if (!(index >= 0 && index < get_vertex_count()))
        return warnings_.add("faces with a vertex index that is out of range are not drawn");
      const auto vertex = static_cast<std::uint32_t>(first_vertex_ + index);
      if (face_.empty() || mesh_.vertices[vertex] != mesh_.vertices[face_.back()]) face_.push_back(vertex);
    }
    if (face_.size() >= 3) add_face(mesh_, face_);
    check_limit(mesh_.triangles.size(), kMaxFaceElementCount, "triangles of 3D faces");
  }

  const Affine& transform_;
  Mesh& mesh_;
  WarningList& warnings_;
  std::size_t first_vertex_;
  std::vector<std::uint32_t> face_;
};

}  // namespace

bool has_dxf_faces(const DxfEntity& entity) {
  return entity.type == "3DFACE" || entity.type == "MESH" ||
         (entity.type == "POLYLINE" && entity.has_flag(70, kPolygonMeshFlag | kPolyfaceMeshFlag));
}

void add_dxf_faces(const DxfEntity& entity, std::span<const DxfEntity* const> vertices, const Affine& transform,
                   Mesh& mesh, WarningList& warnings) {
  DxfFaceBuilder builder(transform, mesh, warnings);
  if (entity.type == "3DFACE") return builder.add_3d_face(entity);
  if (entity.type == "MESH") return builder.add_subdivision_mesh(entity);
  if (entity.has_flag(70, kPolyfaceMeshFlag)) return builder.add_polyface_mesh(vertices);
  builder.add_polygon_mesh(entity, vertices);
}

}  // namespace kerf
