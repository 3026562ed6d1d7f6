#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "kerf/camera.h"
#include "kerf/color.h"
#include "kerf/error.h"
#include "kerf/export.h"
#include "kerf/path.h"

namespace kerf {

struct SolidNode;

/// The rows of an affine transform. The last column is the translation.
using Matrix = std::array<std::array<double, 4>, 3>;

/// An immutable tree of shapes and Boolean operations. Copies are cheap, and may be used on any thread.
///
/// Angles are in degrees. A size or a scale of zero gives the empty solid. A negative size or a non-finite number
/// throws `Error`.
class KERF_API Solid {
 public:
  /// The empty solid.
  Solid() = default;
  explicit Solid(std::shared_ptr<const SolidNode> node) : node_(std::move(node)) {}

  // Primitives are positioned as in OpenSCAD. `sides` is OpenSCAD's `$fn`; 0 gives a round shape.

  static Solid cube(const Point& size, bool centered = false);
  static Solid sphere(double radius, int sides = 0);
  static Solid cylinder(double height, double radius, int sides = 0, bool centered = false);
  static Solid cone(double height, double bottom_radius, double top_radius = 0, int sides = 0, bool centered = false);

  /// Triangles may have either winding order. Cracks and holes are closed, and ambiguous repairs are appended to
  /// `warnings`.
  static Solid polyhedron(std::span<const Point> vertices, std::span<const std::array<std::uint32_t, 3>> triangles,
                          std::vector<Warning>* warnings = nullptr);
  /// Returns the triangles as given: two-sided, and never repaired for drawing. Only an intersection, a difference, a
  /// section or a Minkowski sum needs an interior, and uses that of `polyhedron`.
  static Solid mesh(std::span<const Point> vertices, std::span<const std::array<std::uint32_t, 3>> triangles);
  /// Extrudes the even-odd interior of `outline` from z = 0 to `height`. The top is rotated clockwise by `twist` and
  /// scaled by `top_scale`.
  static Solid extrusion(const Path& outline, double height, double twist = 0, double top_scale = 1);
  /// Revolves the even-odd interior of `outline` about its y axis, which becomes the z axis. `outline` must have x >=
  /// 0.
  static Solid revolution(const Path& outline, double angle = 360, int sides = 0);

  static Solid union_of(std::span<const Solid> parts);
  /// Returns the empty solid if `parts` is empty.
  static Solid intersection_of(std::span<const Solid> parts);

  friend KERF_API Solid operator|(const Solid& a, const Solid& b);
  friend KERF_API Solid operator&(const Solid& a, const Solid& b);
  friend KERF_API Solid operator-(const Solid& a, const Solid& b);

  Solid translated(const Point& translation) const;
  /// Rotates about x, then y, then z.
  Solid rotated(const Point& angles) const;
  /// A negative factor mirrors.
  Solid scaled(const Point& factors) const;
  Solid transformed(const Matrix& transform) const;
  /// The outermost color takes precedence.
  Solid colored(const Color& color) const;

  // These two compute new, uncolored meshes, and are slower than the other operations.

  Solid hull() const;
  Solid minkowski_sum(const Solid& other) const;

  /// Null for the empty solid. The node type is private to the library.
  const std::shared_ptr<const SolidNode>& node() const { return node_; }

 private:
  std::shared_ptr<const SolidNode> node_;
};

}  // namespace kerf
