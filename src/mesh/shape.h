#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <vector>

#include "math/vectors.h"

namespace kerf {

/// An indexed triangle mesh, counter-clockwise as seen from outside. Adjacent triangles share vertices, with no
/// T-junctions.
struct Mesh {
  std::vector<Vec3> vertices;
  std::vector<Triangle> triangles;
};

/// The sRGB color of each vertex of a triangle: red in the low byte, and straight alpha in the high byte. A triangle
/// whose colors are all 0 has no color of its own.
using TriangleColors = std::array<std::uint32_t, 3>;

struct HeightField;
class LazyShape;

/// A polyhedron in local space. A brush is a shape with a transform, and brushes share shapes by pointer.
struct Shape {
  /// The circumscribed quadric, which bounds the shape more cheaply than its planes do.
  enum class Quadric {
    kNone,
    kSphere,    ///< The vertices lie on the unit sphere.
    kCylinder,  ///< The vertices lie on the unit circle about z, at z = 0 and z = 1.
  };

  /// The solid is where the mesh has a positive winding number, so the mesh may overlap itself.
  Mesh mesh;
  /// One plane for each planar face if the shape is convex. Otherwise empty.
  std::vector<Plane> planes;
  Box bounds;
  /// False if the mesh has holes or is not orientable. It is then rendered two-sided.
  bool is_closed = true;
  /// True if the mesh is known to have no self-intersections or nested shells, so that a ray's next intersection
  /// determines whether its origin is inside.
  bool is_simple = false;
  Quadric quadric = Quadric::kNone;
  /// The radius of the largest inscribed quadric of the same kind as `quadric`.
  double inner_radius = 0;
  /// True if the shape is rendered as its quadric. `mesh` is then used only by operations that need a boundary.
  bool is_analytic = false;
  /// Non-null if the mesh is drawn as given. See `get_enclosed_shape`.
  std::shared_ptr<LazyShape> enclosed_shape;
  /// Non-null if the shape is implicit: `mesh` and `planes` lack the faces that one of the next two members describes.
  /// See `get_explicit_shape`.
  std::shared_ptr<LazyShape> explicit_shape;
  int sphere_segment_count = 0;
  /// The top faces. `mesh` has the walls and the base.
  std::shared_ptr<const HeightField> height_field;
  /// Whether the clockwise side of each triangle is drawn in magenta.
  bool marks_back_faces = false;
  /// Empty, or one element for each triangle. Their alpha is not rendered.
  std::vector<TriangleColors> triangle_colors;
  /// The shape whose `triangle_colors` apply where its surface coincides with this one: this shape itself, the surface
  /// that it was repaired from, or null.
  const Shape* color_source = nullptr;

  bool is_convex() const { return !planes.empty() || quadric != Quadric::kNone; }
  bool is_implicit() const { return explicit_shape != nullptr; }
};

using ShapePtr = std::shared_ptr<const Shape>;

}  // namespace kerf
