// Chooses each brush's coincidence tolerance, and the origin that its single-precision shape is stored relative to.
#pragma once

#include <optional>
#include <vector>

#include "solid/encode/normal_form.h"

namespace kerf {

/// A brush this many times as large as the scene's radius is stored relative to the center of its product.
inline constexpr double kRecenterSizeRatio = 64;

struct BrushPrecision {
  /// The maximum position error of a face along each axis, in model units, without the part that depends on the eye.
  Vec3 tolerance;
  /// If set, the brush needs a copy of its shape with this origin, in model coordinates.
  std::optional<Vec3> origin;
  float tolerance_per_distance = 0;  ///< See `Brush`.
};

struct ScenePrecision {
  std::vector<BrushPrecision> brushes;  ///< One for each element of `NormalForm::uses`.
  /// A `CloseUp` with a smaller radius improves the precision of some brush.
  double max_close_up_radius = 0;
};

/// Replaces each mesh that is far larger than `scene_bounds`, such as a cutter extruded "to infinity", with one that is
/// the same near them. Triangles are rasterized from their vertices, so no choice of origin makes a huge one precise.
void clamp_huge_meshes(Formula& formula, const Box& scene_bounds);

/// `scene_center` and `scene_radius` describe the bounding sphere of all products.
ScenePrecision compute_precision(const Formula& formula, const NormalForm& normal_form, const Vec3& scene_center,
                                 double scene_radius, const std::optional<CloseUp>& close_up);

}  // namespace kerf
