#pragma once

#include <format>
#include <string>

#include "kerf/camera.h"

namespace kerf {

/// Returns "[x, y, z]", for error messages.
inline std::string format_point(const Point& point) {
  return std::format("[{:g}, {:g}, {:g}]", point[0], point[1], point[2]);
}

}  // namespace kerf
