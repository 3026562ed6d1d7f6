#include "solid/encode/shape_table.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <format>
#include <numbers>
#include <span>
#include <utility>

#include "kerf/error.h"
#include "math/box_planes.h"
#include "mesh/implicit_shapes.h"
#include "mesh/primitives.h"
#include "solid/encode/bvh.h"
#include "solid/encode/height_grid_bvh.h"
#include "support/parallel.h"

namespace kerf {
namespace {

/// Culling more planes than this for each patch is slower than traversing a BVH.
constexpr std::size_t kMaxTracedPlaneCount = 1200;
/// A cylinder with a smaller inner radius is bounded by its own planes, which are tighter than its quadrics.
constexpr double kMinQuadricInnerRadius = 0.97;

bool has_few_planes(const Shape& shape) {
  return shape.is_convex() && shape.planes.size() <= kMaxTracedPlaneCount;
}

bool needs_bvh(const Shape& shape, const ShapeRecord& record) {
  return !record.is_analytic && (!shape.is_convex() || shape.planes.size() > kMaxPlanesWithoutBvh);
}

PlaneRange append_planes(std::vector<float>& table, std::span<const Plane> planes, const Vec3& origin) {
  const PlaneRange range{static_cast<std::uint32_t>(table.size()), static_cast<std::uint32_t>(planes.size())};
  for (int axis = 0; axis < 3; ++axis) {
    for (const Plane& plane : planes) table.push_back(static_cast<float>(plane.normal[axis]));
  }
  for (const Plane& plane : planes) table.push_back(static_cast<float>(-plane.get_signed_distance(origin)));
  return range;
}

ImplicitFaces append_sphere_faces(std::vector<float>& table, int segment_count) {
  const ImplicitFaces faces{static_cast<std::uint32_t>(table.size()), static_cast<std::uint32_t>(segment_count)};
  const auto append_values = [&](auto... values) { (table.push_back(static_cast<float>(values)), ...); };
  append_values(1 / std::cos(std::numbers::pi / segment_count));
  for (const Vec2& direction : compute_face_directions(segment_count)) append_values(direction.x, direction.y);
  for (const Plane& plane : compute_sphere_sector_planes(segment_count))
    append_values(plane.normal.x, plane.normal.z, plane.offset);
  return faces;
}

ImplicitFaces append_height_grid(std::vector<float>& table, const HeightField& field, const Vec3& origin) {
  const ImplicitFaces faces{static_cast<std::uint32_t>(table.size()), field.column_count};
  table.insert(table.end(), {static_cast<float>(-origin.x), static_cast<float>(-origin.y)});
  for (const double height : field.heights) table.push_back(static_cast<float>(height - origin.z));
  return faces;
}

ShapeRecord make_shape_record(const Shape& shape, const Vec3& origin, std::vector<float>& planes) {
  ShapeRecord record{};
  record.is_convex = shape.is_convex();
  record.is_closed = shape.is_closed;
  record.is_simple = shape.is_simple || shape.is_convex();
  record.fills_bounds = true;
  record.inner_radius = static_cast<float>(shape.inner_radius);
  const Shape::Quadric quadric = origin == Vec3(0) ? shape.quadric : Shape::Quadric::kNone;
  if (shape.height_field) record.implicit_faces = append_height_grid(planes, *shape.height_field, origin);
  if ((shape.is_analytic || shape.is_implicit()) && quadric != Shape::Quadric::kNone) {
    const bool is_sphere = quadric == Shape::Quadric::kSphere;
    // A sphere's two planes lie outside it, so that no ray hits them.
    const auto box_planes = get_box_planes(is_sphere ? Box{Vec3(-2), Vec3(2)} : shape.bounds);
    record.faces = append_planes(planes, std::span(box_planes).last(2), origin);
    if (!is_sphere) record.bounding_planes = record.faces;
    record.quadric = is_sphere ? Quadric::kSphere : Quadric::kCylinder;
    if (shape.is_analytic) {
      record.inner_radius = 1;
    } else {
      record.implicit_faces = append_sphere_faces(planes, shape.sphere_segment_count);
    }
    record.is_analytic = true;
    return record;
  }

  if (has_few_planes(shape)) record.faces = append_planes(planes, shape.planes, origin);
  if (quadric == Shape::Quadric::kSphere && shape.planes.size() > 32) {
    record.quadric = Quadric::kSphere;
  } else if (quadric == Shape::Quadric::kCylinder && shape.inner_radius > kMinQuadricInnerRadius) {
    record.quadric = Quadric::kCylinder;
    const auto box_planes = get_box_planes(shape.bounds);
    record.bounding_planes = append_planes(planes, std::span(box_planes).last(2), origin);
  } else if (has_few_planes(shape)) {
    record.bounding_planes = record.faces;
  } else {
    record.fills_bounds = false;
    record.bounding_planes = append_planes(
        planes, get_box_planes(shape.bounds.expand_by(Vec3(1e-5 * glm::length(shape.bounds.size())))), origin);
  }
  return record;
}

template <class T>
SharedArray<T> copy_and_extend(const SharedArray<T>& array, std::size_t size) {
  SharedArray<T> result(size);
  std::copy_n(array.data(), array.size(), result.data());
  return result;
}

}  // namespace

void ShapeTable::begin_scene() {
  for (Entry& entry : entries_) entry.is_used = false;
}

std::uint32_t ShapeTable::add(const ShapePtr& shape) {
  return add_recentered(shape, shape->quadric == Shape::Quadric::kNone ? shape->bounds.get_center() : Vec3(0));
}

std::uint32_t ShapeTable::add_recentered(const ShapePtr& shape, const Vec3& origin) {
  // Triangle areas must fit in single precision.
  constexpr double kMaxShapeRadius = 1e18;
  const double radius = glm::distance(shape->bounds.get_center(), origin) + glm::length(shape->bounds.size());
  if (!(radius < kMaxShapeRadius)) {
    throw Error(std::format("shape size {:g} exceeds the limit of 1e18 units", radius));
  }
  const auto [existing_entry, is_new] =
      indices_.try_emplace({shape.get(), origin.x, origin.y, origin.z}, entries_.size());
  if (is_new) entries_.push_back({shape, origin, true});
  entries_[existing_entry->second].is_used = true;
  return existing_entry->second;
}

bool ShapeTable::is_stale() const {
  std::size_t used_triangle_count = 0;
  std::size_t unused_triangle_count = 0;
  for (std::size_t i = 0; i < entries_.size(); ++i) {
    if (!entries_[i].is_used || i < encoded_.records.size())
      (entries_[i].is_used ? used_triangle_count : unused_triangle_count) += count_triangles(*entries_[i].shape);
  }
  return entries_.size() > encoded_.records.size() && unused_triangle_count > 8 * used_triangle_count;
}

EncodedShapes ShapeTable::encode() {
  if (encoded_.records.data() != nullptr && encoded_.records.size() == entries_.size()) return encoded_;
  struct BvhBuild {
    std::uint32_t entry;
    const Shape* shape;  ///< The shape of the entry, or its color source.
    std::uint32_t first_node = 0;
    std::uint32_t first_pack = 0;
    Bvh bvh;
  };
  EncodedShapes encoded{copy_and_extend(encoded_.records, entries_.size())};
  std::vector<float> planes(encoded_.planes.data(), encoded_.planes.data() + encoded_.planes.size());
  std::vector<BvhBuild> builds;
  for (std::uint32_t i = encoded_.records.size(); i < entries_.size(); ++i) {
    encoded.records[i] = make_shape_record(*entries_[i].shape, entries_[i].origin, planes);
    const Shape& shape = *entries_[i].shape;
    if (needs_bvh(shape, encoded.records[i])) builds.push_back({i, &shape});
    if (shape.color_source != nullptr && shape.color_source != &shape) builds.push_back({i, shape.color_source});
  }
  encoded.planes = SharedArray<float>::copy_from(planes);

  parallel_for_index(builds.size(), [&](std::size_t i) {
    builds[i].bvh = Bvh(builds[i].shape->mesh, entries_[builds[i].entry].origin);
  });
  std::uint32_t node_count = encoded_.nodes.size();
  std::uint32_t pack_count = encoded_.triangles.size();
  std::size_t color_count = encoded_.vertex_colors.size();
  for (BvhBuild& build : builds) {
    build.first_node = std::exchange(node_count, node_count + build.bvh.get_node_count());
    if (build.shape->height_field) node_count += count_height_grid_nodes(*build.shape->height_field);
    build.first_pack = std::exchange(pack_count, pack_count + build.bvh.get_pack_count());
    if (!build.shape->triangle_colors.empty()) color_count = pack_count * kColorsPerPack;
  }
  encoded.nodes = copy_and_extend(encoded_.nodes, node_count);
  encoded.triangles = copy_and_extend(encoded_.triangles, pack_count);
  encoded.vertex_colors = copy_and_extend(encoded_.vertex_colors, color_count);
  parallel_for_index(builds.size(), [&](std::size_t i) {
    const BvhBuild& build = builds[i];
    BvhRef root =
        build.bvh.write_records(encoded.nodes.data(), build.first_node, encoded.triangles.data(), build.first_pack);
    if (build.shape->height_field) {
      root = write_height_grid_nodes(*build.shape->height_field, build.shape->bounds, entries_[build.entry].origin,
                                     root, encoded.nodes.data(), build.first_node + build.bvh.get_node_count());
    }
    if (build.shape == entries_[build.entry].shape.get()) encoded.records[build.entry].bvh = root;
    if (build.shape->triangle_colors.empty()) return;
    encoded.records[build.entry].color_bvh = root;
    build.bvh.write_colors(build.shape->triangle_colors, &encoded.vertex_colors[build.first_pack * kColorsPerPack]);
  });
  return encoded_ = encoded;
}

}  // namespace kerf
