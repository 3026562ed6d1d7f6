// Conversions between the public `Point` and the internal vector types.
#pragma once

#include "kerf/camera.h"
#include "math/angles.h"

namespace kerf {

inline Vec3 to_vec3(const Point& point) {
  return {point[0], point[1], point[2]};
}

inline Point to_point(const Vec3& v) {
  return {v.x, v.y, v.z};
}

/// Returns the rotation about x, then y, then z. Exact at multiples of 90 degrees.
inline glm::dmat3 make_rotation_matrix(const Point& degrees) {
  glm::dmat3 rotation(1);
  for (int axis = 0; axis < 3; ++axis) {
    const Vec2 cos_sin = compute_cos_sin(degrees[axis]);
    for (int column = 0; column < 3; ++column) {
      const double a = rotation[column][(axis + 1) % 3];
      const double b = rotation[column][(axis + 2) % 3];
      rotation[column][(axis + 1) % 3] = cos_sin.x * a - cos_sin.y * b;
      rotation[column][(axis + 2) % 3] = cos_sin.y * a + cos_sin.x * b;
    }
  }
  return rotation;
}

}  // namespace kerf
