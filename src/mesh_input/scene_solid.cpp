#include "mesh_input/scene_solid.h"

#include <algorithm>
#include <format>
#include <map>
#include <span>
#include <utility>

#include "mesh/surface_shape.h"
#include "support/deadline.h"

namespace kerf {
namespace {

/// Copies subsets of the triangles of a mesh, each with only the vertices that it uses.
class SubmeshExtractor {
 public:
  explicit SubmeshExtractor(const ColoredMesh& source)
      : source_(source), new_indices_(source.mesh.vertices.size(), kNoIndex) {}

  ColoredMesh extract_triangles(std::span<const std::uint32_t> triangle_indices) {
    ColoredMesh result;
    for (const std::uint32_t i : triangle_indices) {
      Triangle triangle = source_.mesh.triangles[i];
      for (std::uint32_t& index : triangle) {
        if (new_indices_[index] == kNoIndex) {
          new_indices_[index] = result.mesh.vertices.size();
          result.mesh.vertices.push_back(source_.mesh.vertices[index]);
        }
        index = new_indices_[index];
      }
      result.add_triangle(triangle, source_.triangle_colors.empty() ? TriangleColors{} : source_.triangle_colors[i]);
    }
    for (const std::uint32_t i : triangle_indices) {
      for (const std::uint32_t index : source_.mesh.triangles[i]) new_indices_[index] = kNoIndex;
    }
    return result;
  }

 private:
  const ColoredMesh& source_;
  std::vector<std::uint32_t> new_indices_;
};

void remove_non_finite_triangles(ColoredMesh& source, WarningList& warnings) {
  const auto& [vertices, triangles] = source.mesh;
  if (std::ranges::all_of(vertices, [](const Vec3& vertex) { return is_finite(vertex); })) return;
  std::vector<std::uint32_t> finite_triangles;
  for (std::uint32_t i = 0; i < triangles.size(); ++i) {
    if (std::ranges::all_of(triangles[i], [&](std::uint32_t index) { return is_finite(source.mesh.vertices[index]); }))
      finite_triangles.push_back(i);
  }
  if (const std::size_t removed_count = triangles.size() - finite_triangles.size(); removed_count > 0)
    warnings.add(std::format("{} triangles have a vertex that is not finite, and are not drawn", removed_count));
  source = SubmeshExtractor(source).extract_triangles(finite_triangles);
}

std::uint32_t compute_mean_channel(const TriangleColors& colors, int channel) {
  std::uint32_t sum = 0;
  for (const std::uint32_t color : colors) sum += color >> 8 * channel & 255;
  return sum / 3;
}

bool is_translucent(const TriangleColors& colors) {
  constexpr std::uint32_t kMinOpaqueAlpha = 250;
  return colors[0] != kNoColor && compute_mean_channel(colors, 3) < kMinOpaqueAlpha;
}

/// If the first triangle of `source` is translucent, all get its mean color.
SolidPtr make_colored_surface(ColoredMesh source) {
  auto& [mesh, colors] = source;
  if (colors.empty()) return make_solid(make_surface_shape(std::move(mesh)));
  const TriangleColors first = colors.front();
  const bool is_uniform =
      first[0] != kNoColor &&
      std::ranges::count(colors, TriangleColors{first[0], first[0], first[0]}) == std::ssize(colors);
  if (!is_uniform && !is_translucent(first)) return make_solid(make_surface_shape(std::move(mesh), std::move(colors)));
  const auto get_channel = [&](int channel) { return static_cast<float>(compute_mean_channel(first, channel)) / 255; };
  return apply_color({get_channel(0), get_channel(1), get_channel(2), is_translucent(first) ? get_channel(3) : 1},
                     make_solid(make_surface_shape(std::move(mesh))));
}

/// A translucent brush has one color, so translucent triangles are grouped by the three high bits of each channel.
SolidPtr make_mesh_solid(ColoredMesh source) {
  if (std::ranges::none_of(source.triangle_colors, is_translucent)) return make_colored_surface(std::move(source));
  std::map<std::uint32_t, std::vector<std::uint32_t>> groups;
  for (std::uint32_t i = 0; i < source.triangle_colors.size(); ++i) {
    const TriangleColors& colors = source.triangle_colors[i];
    std::uint32_t key = 0;
    for (int channel = 0; channel < 4; ++channel) key = key << 3 | compute_mean_channel(colors, channel) >> 5;
    groups[is_translucent(colors) ? key : kNoIndex].push_back(i);
  }
  SubmeshExtractor extractor(source);
  std::vector<SolidPtr> surfaces;
  surfaces.reserve(groups.size());
  for (const auto& [key, triangles] : groups)
    surfaces.push_back(make_colored_surface(extractor.extract_triangles(triangles)));
  return combine_operands(Boolean::kUnion, std::move(surfaces));
}

}  // namespace

SolidPtr make_scene_solid(MeshScene& scene) {
  std::vector<SolidPtr> mesh_solids;
  for (ColoredMesh& mesh : scene.meshes) {
    check_deadline();
    remove_non_finite_triangles(mesh, scene.warnings);
    mesh_solids.push_back(make_mesh_solid(std::move(mesh)));
  }
  const auto unite_instances = [&](const std::vector<MeshInstance>& instances) {
    std::vector<SolidPtr> solids;
    solids.reserve(instances.size());
    for (const auto& [mesh_index, transform] : instances)
      solids.push_back(apply_transform(transform, mesh_solids[mesh_index]));
    return combine_operands(Boolean::kUnion, std::move(solids));
  };
  std::vector<SolidPtr> objects;
  objects.reserve(scene.objects.size());
  for (const auto& [parts, negative_parts] : scene.objects)
    objects.push_back(
        combine_operands(Boolean::kDifference, {unite_instances(parts), unite_instances(negative_parts)}));
  return apply_source_error({.vertices = scene.is_binary ? kSinglePrecisionError : kSixDigitError},
                            combine_operands(Boolean::kUnion, std::move(objects)));
}

}  // namespace kerf
