#include "codecs/dxf/dxf.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <format>
#include <map>
#include <numbers>
#include <unordered_set>

#include "codecs/common/warning_list.h"
#include "codecs/dxf/dxf_entities.h"
#include "math/angles.h"
#include "support/deadline.h"

namespace kerf {
namespace {

/// Endpoints closer than about this distance are merged.
constexpr double kSnapDistance = 1.0 / 1024;

using DxfSegment = std::array<Vec2, 2>;

/// The tessellated contents of a block, or of the drawing itself.
struct DxfBlock {
  std::vector<DxfSegment> segments;
  WarningList warnings;
  bool has_base_point = false;
};

/// Converts entities to line segments, in the units of the file.
class DxfTessellator {
 public:
  explicit DxfTessellator(const DxfOptions& options) : options_(options) {}

  void add_entity(const DxfEntity& entity) {
    const std::string_view type = entity.type;
    if (type == "SECTION") {
      section_ = entity.get_value(2);
    } else if (type == "BLOCK") {
      block_ = &blocks_[entity.get_value(2)];
      block_->has_base_point = Vec2(entity.get_point(10)) != Vec2(0);
    } else if (type == "ENDBLK") {
      block_ = nullptr;
    } else if (block_ ||
               (section_ == "ENTITIES" && (options_.layer.empty() || options_.layer == entity.get_value(8)))) {
      tessellate_entity(entity);
    }
  }

  DxfBlock drawing;

 private:
  DxfBlock& get_current_block() { return block_ ? *block_ : drawing; }

  void add_warning(const std::string& warning) { get_current_block().warnings.add(warning); }

  void add_segment(const Vec2& from, const Vec2& to) {
    check_dxf_segment_count(++segment_count_);
    if (!is_finite({from, 0}) || !is_finite({to, 0}))
      throw Error("the scale of an inserted block overflows its coordinates");
    get_current_block().segments.push_back({from, to});
  }

  /// Adds an elliptical arc. `start` and `end` are in degrees from `major_axis`.
  void add_arc(const Vec2& center, const Vec2& major_axis, double minor_axis_ratio, double start, double end) {
    const double sweep = end >= start ? std::min(end - start, 360.0) : 360 - std::fmod(start - end, 360);
    const int circle_segment_count =
        options_.get_segment_count(glm::length(major_axis) * (block_ ? 1 : std::abs(options_.scale)));
    const int step_count = static_cast<int>(std::ceil(circle_segment_count * sweep / 360 - 1e-9));
    const auto compute_point = [&](int step) {
      const Vec2 cos_sin = compute_cos_sin(start + sweep * step / step_count);
      return center + major_axis * cos_sin.x + Vec2(-major_axis.y, major_axis.x) * (minor_axis_ratio * cos_sin.y);
    };
    for (int step = 0; step < step_count; ++step) add_segment(compute_point(step), compute_point(step + 1));
  }

  void add_polyline(const DxfEntity& entity) {
    Contour points;
    for (const auto& [code, text] : entity.groups) {
      if (code == 10) points.emplace_back(entity.parse_number(text), 0);
      if (code == 20 && !points.empty()) points.back().y = entity.parse_number(text);
      if (code == 42 && entity.parse_number(text) != 0)
        add_warning("polyline bulges are drawn as straight segments, as in OpenSCAD");
    }
    for (std::size_t i = 1; i < points.size(); ++i) add_segment(points[i - 1], points[i]);
    if (!points.empty() && entity.has_flag(70, 1)) add_segment(points.back(), points.front());
  }

  void add_block_instance(const DxfEntity& entity) {
    const Vec2 scale(entity.get_number(41, 1), entity.get_number(42, 1));
    const Vec2 cos_sin = compute_cos_sin(entity.get_number(50));
    const Vec2 origin = Vec2(entity.get_point(10));
    const auto transform_point = [&](const Vec2& p) {
      return origin + cos_sin * (p.x * scale.x) + Vec2(-cos_sin.y, cos_sin.x) * (p.y * scale.y);
    };
    const auto block = blocks_.find(entity.get_value(2));
    if (block == blocks_.end()) {
      add_warning(
          std::format("the block '{:.40}' is inserted before it is defined, and is skipped", entity.get_value(2)));
      return;
    }
    // This is a copy, because a block may insert itself and so grow during the loop.
    const DxfBlock inserted_block = block->second;
    for (const auto& [from, to] : inserted_block.segments) add_segment(transform_point(from), transform_point(to));
    for (const std::string& warning : inserted_block.warnings.get_messages()) add_warning(warning);
    if (inserted_block.has_base_point) add_warning("the base points of blocks are ignored, as in OpenSCAD");
    if (entity.get_number(70) > 1 || entity.get_number(71) > 1)
      add_warning("the rows and columns of INSERT entities are ignored, as in OpenSCAD");
  }

  void tessellate_entity(const DxfEntity& entity) {
    const std::string_view type = entity.type;
    constexpr double kDegreesPerRadian = 180 / std::numbers::pi;
    if (block_ == nullptr && entity.has_flag(67, 1))
      add_warning("entities in paper space are imported, as in OpenSCAD");
    if (type != "LINE" && entity.get_extrusion_direction().z < 1 - 1e-9)
      add_warning("extrusion directions are ignored, as in OpenSCAD, so some entities may be mirrored");
    if (type == "LINE") {
      add_segment(Vec2(entity.get_point(10)), Vec2(entity.get_point(11)));
    } else if (type == "LWPOLYLINE") {
      add_polyline(entity);
    } else if (type == "CIRCLE") {
      add_arc(Vec2(entity.get_point(10)), {entity.get_number(40), 0}, 1, 0, 360);
    } else if (type == "ARC") {
      add_arc(Vec2(entity.get_point(10)), {entity.get_number(40), 0}, 1, entity.get_number(50), entity.get_number(51));
    } else if (type == "ELLIPSE") {
      add_arc(Vec2(entity.get_point(10)), Vec2(entity.get_point(11)), entity.get_number(40),
              entity.get_number(41) * kDegreesPerRadian,
              entity.get_number(42, 2 * std::numbers::pi) * kDegreesPerRadian);
    } else if (type == "INSERT") {
      add_block_instance(entity);
    } else if (type != "DIMENSION" && type != "ATTDEF" && type != "ENDSEC" && type != "VERTEX" && type != "SEQEND" &&
               type != "EOF") {
      add_warning(std::format("{:.40} entities are skipped, as in OpenSCAD", type));
    }
  }

  const DxfOptions& options_;
  std::string_view section_ = "ENTITIES";
  std::map<std::string_view, DxfBlock> blocks_;
  DxfBlock* block_ = nullptr;
  std::size_t segment_count_ = 0;
};

/// Links `segments` into contours at shared endpoints. Open chains are followed first, so that none is entered in the
/// middle.
std::vector<Contour> chain_segments(const std::vector<DxfSegment>& segments) {
  struct Vertex {
    Vec2 position;
    std::vector<Vertex*> neighbors;
  };
  std::map<std::pair<double, double>, Vertex> vertices;
  const auto find_or_add_vertex = [&](const Vec2& point) {
    const Vec2 cell = glm::round(point / kSnapDistance);
    for (const double dx : {0, -1, 1}) {
      for (const double dy : {0, -1, 1}) {
        if (const auto nearby = vertices.find({cell.x + dx, cell.y + dy}); nearby != vertices.end())
          return &nearby->second;
      }
    }
    return &(vertices[{cell.x, cell.y}] = {point});
  };
  for (const auto& [from, to] : segments) {
    check_deadline();
    Vertex* a = find_or_add_vertex(from);
    Vertex* b = find_or_add_vertex(to);
    if (a == b) continue;
    a->neighbors.push_back(b);
    b->neighbors.push_back(a);
  }

  // A duplicated segment leaves vertices of odd degree. So does the removal of an edge that two outlines share.
  const auto get_distinct_neighbors = [](const Vertex& vertex) {
    std::unordered_set<Vertex*> visited;
    std::vector<Vertex*> neighbors = vertex.neighbors;
    std::erase_if(neighbors, [&](Vertex* neighbor) { return !visited.insert(neighbor).second; });
    return neighbors;
  };
  std::ptrdiff_t odd_vertex_change = 0;
  for (const auto& [cell, vertex] : vertices) {
    if (vertex.neighbors.size() > 2)
      odd_vertex_change += std::ssize(get_distinct_neighbors(vertex)) % 2 - std::ssize(vertex.neighbors) % 2;
  }
  if (odd_vertex_change < 0) {
    for (auto& [cell, vertex] : vertices) vertex.neighbors = get_distinct_neighbors(vertex);
  }

  std::vector<Contour> contours;
  for (const bool open_chains_only : {true, false}) {
    for (auto& [cell, start] : vertices) {
      while (open_chains_only ? start.neighbors.size() == 1 : !start.neighbors.empty()) {
        Contour& contour = contours.emplace_back(1, start.position);
        for (Vertex* vertex = &start; !vertex->neighbors.empty();) {
          Vertex* next = vertex->neighbors.back();
          vertex->neighbors.pop_back();
          next->neighbors.erase(std::find(next->neighbors.rbegin(), next->neighbors.rend(), vertex).base() - 1);
          contour.push_back(next->position);
          vertex = next;
        }
      }
    }
  }
  return contours;
}

}  // namespace

PolygonSet read_dxf(const std::filesystem::path& file, const DxfOptions& options, std::vector<std::string>& warnings) {
  const std::string bytes = read_file(file);
  const Source source(validate_text_encoding(bytes, file.string()), file.string());
  DxfTessellator tessellator(options);
  const std::vector<DxfEntity> entities = read_dxf_entities(source);
  for (const DxfEntity& entity : entities) {
    if (!entity.type.empty()) tessellator.add_entity(entity);
  }
  if (const double unit_length = get_dxf_unit_length(entities); unit_length != 1) {
    tessellator.drawing.warnings.add(
        std::format("the unit is ignored, as in OpenSCAD; scale by {} for millimeters", unit_length));
  }
  for (const std::string& warning : tessellator.drawing.warnings.get_messages())
    warnings.push_back(std::format("in '{}', {}", source.name, warning));
  for (DxfSegment& segment : tessellator.drawing.segments) {
    for (Vec2& end : segment) end = (end - options.origin) * options.scale;
  }
  return fill_contours(chain_segments(tessellator.drawing.segments), FillRule::kEvenOdd);
}

}  // namespace kerf
