#include "codecs/dxf/dxf_drawing.h"

#include <cmath>
#include <format>
#include <map>
#include <numbers>

#include "codecs/dxf/curve_flattening.h"
#include "codecs/dxf/dxf_entities.h"
#include "codecs/dxf/dxf_faces.h"
#include "math/angles.h"
#include "support/deadline.h"
#include "support/size_limits.h"
#include "support/strings/ascii.h"

namespace kerf {
namespace {

constexpr double kFullTurnRadians = 2 * std::numbers::pi;
constexpr double kRadiansPerDegree = std::numbers::pi / 180;
/// The maximum distance of a chord from its curve, as a fraction of the drawing's diagonal.
constexpr double kChordErrorFraction = 2e-5;
constexpr int kMaxBlockDepth = 64;
/// Bounds the work of expanding blocks, including those that draw nothing.
constexpr int kMaxExpandedGroupCount = 100'000'000;

using EntityList = std::vector<const DxfEntity*>;

/// The entities of a file by role. Names of blocks and layers are in lower case.
struct DxfIndex {
  struct Block {
    const DxfEntity* header = nullptr;
    EntityList entities;
  };

  explicit DxfIndex(const std::vector<DxfEntity>& entities) {
    EntityList* list = &top_level;
    bool is_in_entities = true;
    for (const DxfEntity& entity : entities) {
      if (entity.type == "SECTION") {
        list = entity.get_value(2) == "ENTITIES" ? &top_level : nullptr;
        is_in_entities = list != nullptr;
      } else if (entity.type == "BLOCK") {
        list = &(blocks[to_lower_case(entity.get_value(2))] = {&entity}).entities;
      } else if (entity.type == "ENDBLK") {
        list = is_in_entities ? &top_level : nullptr;
      } else if (entity.type == "LAYER") {
        layers[to_lower_case(entity.get_value(2))] = {entity.has_flag(70, 1), entity.get_number(62) < 0};
      } else if (list != nullptr && !entity.type.empty() && entity.type != "ENDSEC" && entity.type != "EOF") {
        list->push_back(&entity);
      }
    }
  }

  struct Layer {
    bool is_frozen = false;
    bool is_off = false;
  };

  EntityList top_level;
  std::map<std::string, Block> blocks;
  std::map<std::string, Layer> layers;
};

/// Returns the object coordinate system (OCS) of `entity`, by the arbitrary axis algorithm.
Affine get_object_coordinate_system(const DxfEntity& entity) {
  const Vec3 direction = entity.get_extrusion_direction();
  if (!(glm::length(direction) > 1e-100)) return {};
  const Vec3 z = glm::normalize(direction);
  const bool is_near_z_axis = std::abs(z.x) < 1.0 / 64 && std::abs(z.y) < 1.0 / 64;
  const Vec3 x = glm::normalize(glm::cross(is_near_z_axis ? Vec3(0, 1, 0) : Vec3(0, 0, 1), z));
  return {{x, glm::cross(z, x), z}};
}

/// Returns the counter-clockwise angle from `start` to `end`, in (0, 2 pi]. Angles that are nearly equal give a full
/// turn.
double compute_sweep(double start_radians, double end_radians) {
  const double difference = end_radians - start_radians;
  const double sweep = difference - kFullTurnRadians * std::floor(difference / kFullTurnRadians);
  return sweep > 1e-5 || (difference > 0 && difference < 1) ? sweep : kFullTurnRadians;
}

std::vector<double> get_all_numbers(const DxfEntity& entity, int code) {
  std::vector<double> numbers;
  for (const auto& [group_code, text] : entity.groups) {
    if (group_code == code) numbers.push_back(entity.parse_number(text));
  }
  return numbers;
}

/// Returns the `VERTEX` entities at the start of `entities`.
std::span<const DxfEntity* const> get_leading_vertices(std::span<const DxfEntity* const> entities) {
  return {entities.begin(),
          std::ranges::find_if(entities, [](const DxfEntity* entity) { return entity->type != "VERTEX"; })};
}

/// Converts the visible entities to polylines and faces.
class DxfFlattener {
 public:
  DxfFlattener(const DxfIndex& index, double tolerance) : index_(index), tolerance_(tolerance) {
    add_entities(index.top_level, {}, nullptr, 0);
  }

  std::vector<Polyline> polylines;
  Box bounds;  ///< Of `polylines`.
  Mesh faces;
  WarningList warnings;

 private:
  struct BulgeVertex {
    Vec3 position;
    /// The tangent of a quarter of the angle of the arc to the next vertex.
    double bulge = 0;
  };

  void consume_work(std::size_t group_count) {
    check_deadline();
    check_limit(expanded_group_count_ += group_count + 1, kMaxExpandedGroupCount, "groups of expanded blocks");
  }

  /// `insert_layer` is the layer of the `INSERT` that `entities` belong to, which replaces layer 0.
  void add_entities(std::span<const DxfEntity* const> entities, const Affine& transform,
                    const DxfIndex::Layer* insert_layer, int depth) {
    for (std::size_t i = 0; i < entities.size(); ++i) {
      const DxfEntity& entity = *entities[i];
      consume_work(entity.groups.size());
      if (entity.has_flag(60, 1) || entity.type == "VERTEX" || entity.type == "SEQEND" || entity.type == "ATTDEF")
        continue;
      if (depth == 0 && entity.has_flag(67, 1)) continue;
      const std::string layer_name = to_lower_case(entity.get_value(8));
      const auto entry = index_.layers.find(layer_name);
      const DxfIndex::Layer layer = insert_layer != nullptr && (layer_name == "0" || layer_name.empty()) ? *insert_layer
                                    : entry != index_.layers.end() ? entry->second
                                                                   : DxfIndex::Layer{};
      // Turning a layer off hides the parts of its inserted blocks that are on layer 0, and freezing it hides them all.
      if (layer.is_frozen) continue;
      const auto vertices = get_leading_vertices(entities.subspan(i + 1));
      if (entity.type == "INSERT") {
        add_insert(entity, transform, layer, depth);
      } else if (!layer.is_off && has_dxf_faces(entity)) {
        add_dxf_faces(entity, vertices, transform, faces, warnings);
      } else if (!layer.is_off) {
        add_curve(entity, vertices, transform);
      }
    }
  }

  void add_insert(const DxfEntity& entity, const Affine& transform, const DxfIndex::Layer& layer, int depth) {
    const std::string_view name = entity.get_value(2);
    const auto block = index_.blocks.find(to_lower_case(name));
    if (block == index_.blocks.end()) return warnings.add(std::format("the block '{:.40}' is not defined", name));
    const auto& [header, entities] = block->second;
    if (header->has_flag(70, 4)) warnings.add(std::format("the external reference '{:.40}' is not read", name));
    if (depth >= kMaxBlockDepth)
      throw Error(std::format("the block '{:.40}' is nested over the limit of {} deep", name, kMaxBlockDepth));
    const Vec2 rotation = compute_cos_sin(entity.get_number(50));
    const Affine array_transform =
        transform * get_object_coordinate_system(entity) *
        Affine{{rotation.x, rotation.y, 0, -rotation.y, rotation.x, 0, 0, 0, 1}, entity.get_point(10)};
    const Affine cell_transform =
        Affine::from_scale({entity.get_number(41, 1), entity.get_number(42, 1), entity.get_number(43, 1)}) *
        Affine{.translation = -header->get_point(10)};
    const Vec3 spacing(entity.get_number(44), entity.get_number(45), 0);
    const double column_count = std::max(std::floor(entity.get_number(70)), 1.0);
    const double row_count = std::max(std::floor(entity.get_number(71)), 1.0);
    const int cell_count = check_limit(column_count * row_count, kMaxDxfSegmentCount, "cells of an INSERT array");
    for (int cell = 0; cell < cell_count; ++cell) {
      consume_work(0);
      const Vec3 offset = spacing * Vec3(std::fmod(cell, column_count), std::floor(cell / column_count), 0);
      add_entities(entities, array_transform * Affine{.translation = offset} * cell_transform, &layer, depth + 1);
    }
  }

  /// `vertices` are the `VERTEX` entities of a `POLYLINE`.
  void add_curve(const DxfEntity& entity, std::span<const DxfEntity* const> vertices, const Affine& transform) {
    const std::string_view type = entity.type;
    points_.clear();
    if (type == "LINE") {
      points_ = {transform(entity.get_point(10)), transform(entity.get_point(11))};
    } else if (type == "CIRCLE" || type == "ARC") {
      const double radius = entity.get_number(40);
      const double start = type == "ARC" ? entity.get_number(50) * kRadiansPerDegree : 0;
      const double end = type == "ARC" ? entity.get_number(51) * kRadiansPerDegree : kFullTurnRadians;
      if (start == end) return;
      add_arc({entity.get_point(10), {radius, 0, 0}, {0, radius, 0}, start, compute_sweep(start, end)},
              transform * get_object_coordinate_system(entity));
    } else if (type == "ELLIPSE") {
      const Vec3 major_axis = entity.get_point(11);
      const Vec3 minor_axis =
          entity.get_number(40, 1) * glm::cross(get_object_coordinate_system(entity).linear[2], major_axis);
      const double start = entity.get_number(41);
      add_arc({entity.get_point(10), major_axis, minor_axis, start,
               compute_sweep(start, entity.get_number(42, kFullTurnRadians))},
              transform);
    } else if (type == "LWPOLYLINE") {
      add_lightweight_polyline(entity, transform);
    } else if (type == "POLYLINE") {
      add_polyline(entity, vertices, transform);
    } else if (type == "SPLINE") {
      add_spline(entity, transform);
    } else {
      return warnings.add(std::format("{:.40} entities are not drawn", type));
    }
    end_polyline((type.ends_with("POLYLINE") || type == "SPLINE") && entity.has_flag(70, 1));
  }

  void end_polyline(bool is_closed) {
    if (points_.size() < 2) return;
    check_dxf_segment_count(segment_count_ += points_.size() - 1);
    Polyline& polyline = polylines.emplace_back(Polyline{{}, is_closed});
    Box curve_bounds;
    for (const Vec3& point : points_) {
      if (!is_finite(point)) throw Error("the scale of an inserted block, or a spline, overflows its coordinates");
      polyline.points.emplace_back(point);
      curve_bounds.add(point);
    }
    if (curve_bounds.size().z > 1e-4 * glm::length(curve_bounds.size()))
      warnings.add("entities that are not parallel to the xy plane are projected onto it");
    curve_bounds.low.z = curve_bounds.high.z = 0;
    bounds.add(curve_bounds);
  }

  void add_arc(const EllipticalArc& arc, const Affine& transform) {
    flatten_arc({transform(arc.center), transform.linear * arc.x_axis, transform.linear * arc.y_axis, arc.start_radians,
                 arc.sweep_radians},
                tolerance_, points_);
  }

  void add_bulge_vertices(std::span<const BulgeVertex> vertices, bool is_closed, const Affine& transform) {
    for (std::size_t i = 0; i < vertices.size(); ++i) {
      const auto& [start, bulge] = vertices[i];
      points_.push_back(transform(start));
      if (std::abs(bulge) < 1e-6 || (i + 1 == vertices.size() && !is_closed)) continue;
      const Vec3 chord = vertices[(i + 1) % vertices.size()].position - start;
      const Vec3 to_center = chord / 2.0 + Vec3(-chord.y, chord.x, 0) * ((1 - bulge * bulge) / (4 * bulge));
      add_arc({start + to_center, -to_center, {to_center.y, -to_center.x, 0}, 0, 4 * std::atan(bulge)}, transform);
    }
  }

  void check_width(double width) {
    if (width > 0) warnings.add("the widths of polylines are not drawn");
  }

  void add_lightweight_polyline(const DxfEntity& entity, const Affine& transform) {
    const double elevation = entity.get_number(38);
    std::vector<BulgeVertex> vertices;
    for (const auto& [code, text] : entity.groups) {
      if (code == 10) vertices.push_back({{entity.parse_number(text), 0, elevation}});
      if (code == 20 && !vertices.empty()) vertices.back().position.y = entity.parse_number(text);
      if (code == 42 && !vertices.empty()) vertices.back().bulge = entity.parse_number(text);
      if (code == 40 || code == 41 || code == 43) check_width(entity.parse_number(text));
    }
    add_bulge_vertices(vertices, entity.has_flag(70, 1), transform * get_object_coordinate_system(entity));
  }

  void add_polyline(const DxfEntity& entity, std::span<const DxfEntity* const> vertex_entities,
                    const Affine& transform) {
    constexpr int kSplineFrameFlag = 16;
    const bool is_3d = entity.has_flag(70, 8);
    const double elevation = entity.get_number(30);
    check_width(entity.get_number(40));
    std::vector<BulgeVertex> vertices;
    for (const DxfEntity* vertex : vertex_entities) {
      if (vertex->has_flag(70, kSplineFrameFlag)) continue;
      check_width(vertex->get_number(40));
      const Vec3 point = vertex->get_point(10);
      vertices.push_back(is_3d ? BulgeVertex{point}
                               : BulgeVertex{{point.x, point.y, elevation}, vertex->get_number(42)});
    }
    add_bulge_vertices(vertices, entity.has_flag(70, 1),
                       is_3d ? transform : transform * get_object_coordinate_system(entity));
  }

  void add_spline(const DxfEntity& entity, const Affine& transform) {
    std::vector<Vec3> points = entity.get_all_points(10);
    std::vector<double> knots = get_all_numbers(entity, 40);
    std::vector<double> weights = get_all_numbers(entity, 41);
    double degree = std::floor(entity.get_number(71, 3));
    if (points.empty()) {
      points = interpolate_fit_points(entity.get_all_points(11), entity.get_point(12), entity.get_point(13),
                                      entity.has_flag(70, 1));
      degree = 3;
      weights.clear();
      // Each Bézier segment spans a triple knot.
      knots.resize(points.size() + 4);
      for (std::size_t i = 0; i < knots.size(); ++i)
        knots[i] = std::floor((std::clamp<double>(i, 1, knots.size() - 2) - 1) / 3);
    }
    weights.resize(points.size(), 1);
    if (degree < 1 || degree > kMaxSplineDegree || points.size() <= degree ||
        knots.size() != points.size() + degree + 1 || !std::ranges::is_sorted(knots) ||
        std::ranges::min(weights) <= 0) {
      return warnings.add(
          std::format("a SPLINE of degree {} with {} control points and {} knots is invalid, and is not drawn", degree,
                      points.size(), knots.size()));
    }
    std::vector<glm::dvec4> control_points(points.size());
    for (std::size_t i = 0; i < points.size(); ++i)
      control_points[i] = glm::dvec4(transform(points[i]), 1) * weights[i];
    flatten_nurbs(control_points, knots, static_cast<int>(degree), tolerance_, points_);
  }

  const DxfIndex& index_;
  double tolerance_;
  /// The points of the current entity, in world coordinates.
  std::vector<Vec3> points_;
  std::size_t segment_count_ = 0;
  double expanded_group_count_ = 0;
};

}  // namespace

DxfDrawing parse_dxf_drawing(std::string_view bytes, const std::string& name) {
  const Source source(validate_text_encoding(bytes, name), name);
  const std::vector<DxfEntity> entities = read_dxf_entities(source);
  const DxfIndex index(entities);
  // A coarse pass measures the drawing, so that the result does not depend on its scale.
  const Box coarse_bounds = DxfFlattener(index, kInfinity).bounds;
  const double diagonal = coarse_bounds.empty() ? 0 : glm::length(coarse_bounds.size());
  DxfFlattener flattener(index, diagonal > 0 ? kChordErrorFraction * diagonal : kInfinity);
  return {diagonal > 0 ? assemble_outlines(flattener.polylines, flattener.bounds) : AssembledOutlines{},
          flattener.bounds, std::move(flattener.faces), get_dxf_unit_length(entities), flattener.warnings};
}

}  // namespace kerf
