#include <algorithm>
#include <format>

#include "codecs/dxf/dxf.h"
#include "codecs/mesh/height_map.h"
#include "codecs/mesh/mesh_files.h"
#include "scad/nodes/imported_files.h"
#include "scad/nodes/node_types.h"
#include "support/deadline.h"
#include "support/rethrow.h"
#include "svg/polygon_import.h"

namespace kerf::scad {
namespace {

std::filesystem::path resolve_file_argument(const NodeContext& node, NodeType type) {
  const std::string name = node.arguments.get_text({"file", 0});
  if (name.empty()) throw Error("'file' must name a file, got an empty name");
  std::filesystem::path file = node.model.options.file.parent_path() / name;
  try {
    node.model.add_dependency(file, get_exempt_extensions(type));
  } catch (const Error& error) {
    throw Error(std::format("'{}' is not read: {}", name, error.cause()));
  }
  return file;
}

/// Returns `read(warnings)`, which parses `file`. The messages of a reader may quote the file, so they are withheld if
/// it is outside the allowed directories.
template <class Read>
auto read_without_disclosure(const NodeContext& node, const std::filesystem::path& file, Read read) {
  constexpr std::string_view kReason = "the details are withheld, since the file is outside the allowed directories";
  const std::optional<Confinement>& confinement = node.model.options.confinement;
  if (std::error_code ignored; !confinement || confinement->contains(file) || !std::filesystem::exists(file, ignored))
    return read(node.warnings);
  try {
    std::vector<std::string> warnings;
    auto result = read(warnings);
    if (!warnings.empty()) node.warnings.push_back(std::format("'{}' has warnings; {}", file.string(), kReason));
    return result;
  } catch (const Error& error) {
    rethrow_if_over_limit(error);
    throw Error(std::format("cannot import the file; {}", kReason), error.place());
  }
}

PolygonSet import_dxf(const NodeContext& node, const std::filesystem::path& file) {
  const NodeArguments& arguments = node.arguments;
  const DxfOptions options{arguments.get_text("layer"), arguments.get_vector("origin", Vec2(0)),
                           arguments.get_vector("scale", Vec2(1)).x,
                           [&](double radius) { return node.count_segments(radius); }};
  if (!is_finite({options.origin, options.scale}))
    throw Error(std::format("'origin' and 'scale' must be finite, got [{}, {}] and {}", options.origin.x,
                            options.origin.y, options.scale));
  return read_without_disclosure(node, file, [&](auto& warnings) { return read_dxf(file, options, warnings); });
}

PolygonSet import_svg(const NodeContext& node, const std::filesystem::path& file) {
  const bool is_development_dialect = node.model.dialect == Dialect::kDevelopment;
  const bool uses_facet_count = is_development_dialect && node.arguments.get_number("$fn", 0) > 0;
  const svg::ImportOptions options{node.arguments.get_number("dpi", 72),
                                   node.arguments.get_text("id"),
                                   node.arguments.get_text("layer"),
                                   is_development_dialect,
                                   uses_facet_count ? node.count_segments(1) : 0,
                                   &node.model.has_linked_files};
  if (!(options.dpi > 0 && std::isfinite(options.dpi)))
    throw Error(std::format("'dpi' must be positive and finite, got {}", options.dpi));
  return read_without_disclosure(node, file,
                                 [&](auto& warnings) { return svg::import_svg_polygons(file, options, warnings); });
}

/// Returns the relative error of a mesh file's coordinates. Binary formats store single-precision numbers, and text
/// formats often have six digits.
float estimate_vertex_error(const Mesh& mesh) {
  const auto is_single_precision = [](const Vec3& vertex) { return Vec3(glm::vec3(vertex)) == vertex; };
  return std::ranges::all_of(mesh.vertices, is_single_precision) ? kSinglePrecisionError : kSixDigitError;
}

}  // namespace

std::string_view get_imported_file_name(const CsgNode& node) {
  using enum NodeType;
  if (node.type == kImport || node.type == kSurface) return NodeArguments(node).find_text({"file", 0});
  return node.type == kLinearExtrude || node.type == kRotateExtrude ? NodeArguments(node).find_text("file") : "";
}

std::span<const std::string_view> get_exempt_extensions(NodeType type) {
  static constexpr std::string_view kExtensions[] = {".stl", ".off", ".obj", ".3mf", ".amf", ".dxf", ".svg"};
  return type == NodeType::kSurface ? std::span<const std::string_view>() : kExtensions;
}

std::vector<std::filesystem::path> list_imported_files(const CsgGraph& graph, const std::filesystem::path& directory) {
  std::vector<std::filesystem::path> files;
  for (NodeId id = 0; id < graph.get_node_count(); ++id) {
    if (const std::string_view name = get_imported_file_name(graph.get_node(id)); !name.empty())
      files.push_back(directory / name);
  }
  return files;
}

PolygonSet import_polygons(const NodeContext& node) {
  const std::filesystem::path file = resolve_file_argument(node, NodeType::kImport);
  PolygonSet polygons = get_lower_case_extension(file) == ".svg" ? import_svg(node, file) : import_dxf(node, file);
  if (polygons.empty()) {
    const std::string layer = node.arguments.get_text("layer");
    const std::string layer_description = layer.empty() ? "" : std::format("layer '{}' of ", layer);
    node.warnings.push_back(std::format("{}'{}' encloses nothing", layer_description, file.string()));
  }
  return polygons;
}

Geometry evaluate_import(const NodeContext& node) {
  const std::filesystem::path file = resolve_file_argument(node, NodeType::kImport);
  const bool is_centered = node.arguments.get_flag("center");
  if (const std::string extension = get_lower_case_extension(file); extension == ".dxf" || extension == ".svg") {
    PolygonSet polygons = import_polygons(node);
    const Affine centering{.translation =
                               is_centered && !polygons.empty() ? -polygons.compute_bounds().get_center() : Vec3(0)};
    return node.make_2d_result(apply_transform(centering, std::move(polygons)));
  }

  MeshScene scene = read_without_disclosure(node, file, [&](std::vector<std::string>& warnings) {
    MeshScene imported_scene = import_mesh_file(file);
    for (const std::string& warning : imported_scene.warnings.get_messages())
      warnings.push_back(std::format("in '{}', {}", file.string(), warning));
    return imported_scene;
  });
  std::vector<SolidPtr> mesh_solids;
  mesh_solids.reserve(scene.meshes.size());
  std::vector<SourceError> errors;
  errors.reserve(scene.meshes.size());
  for (ColoredMesh& source : scene.meshes) {
    errors.push_back({.vertices = estimate_vertex_error(source.mesh)});
    mesh_solids.push_back(make_mesh_result(node, std::move(source.mesh), std::format("'{}'", file.string())).solid);
  }
  std::vector<SolidPtr> objects;
  Box bounds;
  for (const MeshObject& object : scene.objects) {
    for (const auto& [mesh_index, transform] : object.parts) {
      const SolidPtr& solid = mesh_solids[mesh_index];
      objects.push_back(apply_transform(transform, apply_source_error(errors[mesh_index], solid)));
      if (!solid || !is_centered) continue;
      check_deadline();
      for (const Vec3& vertex : std::get<ShapePtr>(solid->content)->mesh.vertices) bounds.add(transform(vertex));
    }
  }
  if (objects.empty()) return node.skip_node(3, std::format("'{}' contains no object", file.string()));
  return {3, apply_transform({.translation = is_centered ? -bounds.get_center() : Vec3(0)},
                             combine_operands(Boolean::kUnion, std::move(objects)))};
}

Geometry evaluate_surface(const NodeContext& node) {
  const std::filesystem::path file = resolve_file_argument(node, NodeType::kSurface);
  auto [field, is_image, min_height] = read_height_map(file, node.warnings);
  if (field.column_count < 2 || field.row_count < 2) {
    return node.skip_node(3, std::format("'{}' has fewer than two rows or columns", file.string()));
  }
  if (is_image) {
    // OpenSCAD inverts a level by subtracting it from 1, although levels run to 255.
    const bool is_inverted = node.arguments.get_flag("invert");
    for (double& height : field.heights) height = 100 * (is_inverted ? 1.0 / 255 - height : height);
    min_height = std::ranges::min(field.heights);
  }
  const double base_height = std::min(min_height, 1.0) - 1;
  const Vec3 center = Vec3(field.column_count - 1, field.row_count - 1, 0) / 2.0;
  return {3, apply_transform({.translation = node.arguments.get_flag({"center", 1}) ? -center : Vec3(0)},
                             make_solid(make_height_field_shape(std::move(field), base_height)))};
}

}  // namespace kerf::scad
