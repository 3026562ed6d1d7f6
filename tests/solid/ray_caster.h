// The reference renderer: a double-precision ray caster over the unprocessed CSG tree, independent of kerf's kernels.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "kerf/camera.h"
#include "solid/tree/solid_node.h"

namespace kerf::testing {

struct RayHit {
  double depth;
  Vec3 normal;  ///< In eye space. May point into or out of the solid.
  /// The distance from the face that the ray gains for each unit of depth. Small where the ray grazes the face.
  double cosine = 1;
};

class RayCaster {
 public:
  RayCaster(const SolidPtr& solid, const Camera& camera, int width, int height);

  /// Returns the nearest hit of the ray through (`x`, `y`), in pixels from the top left corner of the image.
  std::optional<RayHit> cast_ray(double x, double y) const;
  /// Returns all the hits of that ray, sorted by depth.
  std::vector<RayHit> find_visible_crossings(double x, double y) const;

 private:
  /// A CSG node whose triangles are transformed to eye space.
  struct Node {
    std::optional<Boolean> operation;
    std::vector<Node> children;
    std::vector<std::array<Vec3, 3>> triangles;
  };

  static Node build_node(const SolidNode& solid, const Affine& transform);
  /// Returns the ray's intersections with `node`, sorted by depth. Entries and exits alternate.
  static std::vector<RayHit> find_crossings(const Node& node, const Vec3& origin, const Vec3& direction);

  Node root_;
  Camera camera_;
  int width_;
  int height_;
};

/// Returns OpenSCAD's lighting factor for the eye-space `normal`.
double compute_brightness(const Vec3& normal);

}  // namespace kerf::testing
