// The stored format of a solid: its nodes, with children before their parents and the root last. A node is a
// `RecordType`, its fields, and the indices of its children. Only geometry is stored; planes, bounds and other derived
// data are computed again.
#include "kerf/serialization.h"

#include <algorithm>
#include <array>
#include <unordered_map>
#include <utility>

#include "mesh/height_field.h"
#include "mesh/mesh.h"
#include "mesh/surface_shape.h"
#include "mesh/unit_shapes.h"
#include "solid/tree/solid_node.h"
#include "support/deadline.h"
#include "support/io/byte_stream.h"

namespace kerf {
namespace {

constexpr StoredFormat kSolidFormat{"solid", 1};
/// The most that a script can give a circle.
constexpr std::uint32_t kMaxStoredSegmentCount = 100'000;

// The numbers of these types, and the order of the two arrays below, are part of the format.
enum class RecordType : std::uint8_t {
  kSphere,
  kCylinder,
  kHeightField,
  kClosedMesh,
  kOpenMesh,
  kSurface,
  kBoolean,
  kTransform,
  kColor,
  kModifier,
  kSourceError,
};
constexpr std::array kStoredOperations{Boolean::kUnion, Boolean::kDifference, Boolean::kIntersection};
constexpr std::array kStoredModifiers{Modifier::kBackground, Modifier::kHighlight, Modifier::kMerged, Modifier::kCut,
                                      Modifier::kCompound};

class SolidWriter : ByteWriter {
 public:
  SolidWriter() : ByteWriter(kSolidFormat) {}

  std::string write_solid(const SolidNode* root) && {
    // Each entry has the number of its children that were visited.
    std::vector<std::pair<const SolidNode*, std::size_t>> stack;
    if (root != nullptr) stack.emplace_back(root, 0);
    while (!stack.empty()) {
      check_deadline();
      auto& [node, visited_count] = stack.back();
      if (visited_count == node->children.size()) {
        write_node(*node);
        stack.pop_back();
      } else if (const SolidNode* child = node->children[visited_count++].get(); !indices_.contains(get_key(*child))) {
        stack.emplace_back(child, 0);
      }
    }
    return release_bytes();
  }

 private:
  /// Different leaves with one shape become one record.
  static const void* get_key(const SolidNode& node) {
    const auto* shape = std::get_if<ShapePtr>(&node.content);
    return shape != nullptr ? static_cast<const void*>(shape->get()) : &node;
  }

  void write_choice(RecordType type, const auto& choices, auto value) {
    write_values(type, static_cast<std::uint8_t>(std::ranges::find(choices, value) - choices.begin()));
  }

  void write_content(const ShapePtr& shape) {
    const auto& [vertices, triangles] = shape->mesh;
    if (shape->quadric != Shape::Quadric::kNone) {
      const auto is_in_first_ring = [&](const Vec3& vertex) { return vertex.z == vertices.front().z; };
      const std::uint32_t segment_count =
          shape->is_implicit() ? shape->sphere_segment_count : std::ranges::count_if(vertices, is_in_first_ring);
      const bool is_sphere = shape->quadric == Shape::Quadric::kSphere;
      return write_values(is_sphere ? RecordType::kSphere : RecordType::kCylinder, segment_count, shape->is_analytic);
    }
    if (shape->height_field) {
      write_values(RecordType::kHeightField, shape->bounds.low.z, shape->height_field->column_count);
      return write_array(shape->height_field->heights);
    }
    const bool is_surface = shape->enclosed_shape != nullptr;
    write_values(is_surface         ? RecordType::kSurface
                 : shape->is_closed ? RecordType::kClosedMesh
                                    : RecordType::kOpenMesh);
    write_array(vertices);
    write_array(triangles);
    if (shape->is_closed) write_values(shape->is_simple);
    if (!is_surface) return;
    write_array(shape->triangle_colors);
    write_values(shape->marks_back_faces);
  }
  void write_content(Boolean operation) { write_choice(RecordType::kBoolean, kStoredOperations, operation); }
  void write_content(Modifier modifier) { write_choice(RecordType::kModifier, kStoredModifiers, modifier); }
  void write_content(const Affine& transform) {
    write_values(RecordType::kTransform, transform.linear, transform.translation);
  }
  void write_content(const Color& color) {
    write_values(RecordType::kColor, color.red, color.green, color.blue, color.alpha);
  }
  void write_content(const SourceError& error) {
    write_values(RecordType::kSourceError, error.arguments, error.vertices);
  }

  void write_node(const SolidNode& node) {
    std::visit([&](const auto& content) { write_content(content); }, node.content);
    if (std::holds_alternative<Boolean>(node.content)) write_values(static_cast<std::uint32_t>(node.children.size()));
    for (const SolidPtr& child : node.children) write_values(indices_.at(get_key(*child)));
    indices_.emplace(get_key(node), indices_.size());
  }

  std::unordered_map<const void*, std::uint32_t> indices_;
};

class SolidReader : ByteReader {
 public:
  explicit SolidReader(std::string_view bytes) : ByteReader(bytes, kSolidFormat) {}

  SolidPtr read_solid() && {
    while (!is_at_end()) {
      check_deadline();
      nodes_.push_back(read_node(read_value<RecordType>()));
    }
    return nodes_.empty() ? nullptr : nodes_.back();
  }

 private:
  float read_fraction(float minimum) {
    const auto value = read_value<float>();
    check_validity(value >= minimum && value <= 1, "color or error bound");
    return value;
  }

  auto read_choice(const auto& choices) {
    const auto index = read_value<std::uint8_t>();
    check_validity(index < choices.size(), "operation");
    return choices[index];
  }

  ShapePtr read_round_shape(bool is_sphere) {
    const auto segment_count = read_value<std::uint32_t>();
    check_validity(segment_count >= 3 && segment_count <= kMaxStoredSegmentCount, "segment count");
    const double radius = is_sphere ? 0 : 1;
    return get_shared_shape({static_cast<int>(segment_count), radius, radius, read_flag()});
  }

  ShapePtr read_height_field() {
    const auto base_z = read_value<double>();
    HeightField field{read_value<std::uint32_t>(), 0, read_array<double>()};
    check_validity(field.column_count >= 2 && field.heights.size() % field.column_count == 0, "column count");
    field.row_count = field.heights.size() / field.column_count;
    const auto is_valid_height = [&](double height) { return height >= base_z && is_finite({height, base_z, 0}); };
    check_validity(field.row_count >= 2 && std::ranges::all_of(field.heights, is_valid_height), "height");
    return make_height_field_shape(std::move(field), base_z);
  }

  ShapePtr read_mesh_shape(RecordType type) {
    Mesh mesh{read_array<Vec3>(), read_array<Triangle>()};
    for (const Vec3& vertex : mesh.vertices) check_validity(is_finite(vertex), "vertex");
    for (const Triangle& triangle : mesh.triangles)
      check_validity(std::ranges::max(triangle) < mesh.vertices.size(), "vertex index");
    if (type == RecordType::kClosedMesh) return make_shape(std::move(mesh), read_flag());
    if (type == RecordType::kOpenMesh) return make_open_shape(std::move(mesh));
    std::vector<TriangleColors> colors = read_array<TriangleColors>();
    check_validity(!mesh.triangles.empty() && (colors.empty() || colors.size() == mesh.triangles.size()),
                   "triangle count");
    const std::shared_ptr<Shape> surface = make_surface_shape(std::move(mesh), std::move(colors));
    surface->marks_back_faces = read_flag();
    return surface;
  }

  /// Returns null for an empty child.
  SolidPtr read_child() {
    const auto index = read_value<std::uint32_t>();
    check_validity(index < nodes_.size(), "child index");
    return nodes_[index];
  }

  SolidPtr read_boolean() {
    const Boolean operation = read_choice(kStoredOperations);
    std::vector<SolidPtr> operands;
    for (auto count = read_value<std::uint32_t>(); count > 0; --count) operands.push_back(read_child());
    // An empty operand takes no shape id, but keeps the indices of the others.
    if (operands.empty()) return std::make_shared<const SolidNode>(Boolean::kUnion, std::move(operands));
    return combine_operands(operation, std::move(operands));
  }

  SolidPtr read_node(RecordType type) {
    switch (type) {
      case RecordType::kSphere:
      case RecordType::kCylinder:
        return make_solid(read_round_shape(type == RecordType::kSphere));
      case RecordType::kHeightField:
        return make_solid(read_height_field());
      case RecordType::kClosedMesh:
      case RecordType::kOpenMesh:
      case RecordType::kSurface:
        return make_solid(read_mesh_shape(type));
      case RecordType::kBoolean:
        return read_boolean();
      case RecordType::kTransform: {
        const Affine transform{read_value<glm::dmat3>(), read_value<Vec3>()};
        return apply_transform(transform, read_child());
      }
      case RecordType::kColor: {
        // A negative red marks a color that has only an alpha.
        const Color color{read_fraction(-1), read_fraction(0), read_fraction(0), read_fraction(0)};
        return apply_color(color, read_child());
      }
      case RecordType::kModifier: {
        const Modifier modifier = read_choice(kStoredModifiers);
        return apply_modifier(modifier, read_child());
      }
      case RecordType::kSourceError: {
        const SourceError error{read_fraction(0), read_fraction(0)};
        return apply_source_error(error, read_child());
      }
    }
    check_validity(false, "record type");
    return nullptr;
  }

  std::vector<SolidPtr> nodes_;
};

}  // namespace

std::string serialize_solid(const Solid& solid) {
  return SolidWriter().write_solid(solid.node().get());
}

Solid deserialize_solid(std::string_view bytes) {
  return Solid(SolidReader(bytes).read_solid());
}

}  // namespace kerf
