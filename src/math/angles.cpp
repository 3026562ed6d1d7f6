#include "math/angles.h"

#include <cmath>
#include <numbers>

namespace kerf {

Vec2 compute_cos_sin(double degrees) {
  int quadrant = 0;
  const double radians = std::remquo(degrees, 90.0, &quadrant) * (std::numbers::pi / 180);
  Vec2 cos_sin(std::cos(radians), std::sin(radians));
  for (int i = 0; i < (quadrant & 3); ++i) cos_sin = {-cos_sin.y, cos_sin.x};
  return cos_sin;
}

}  // namespace kerf
