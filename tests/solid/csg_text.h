// Helpers that generate `.csg` text.
#pragma once

#include <format>
#include <string>
#include <string_view>

#include "kerf/camera.h"

namespace kerf::testing {

inline std::string make_node_csg(std::string_view call, const std::string& children) {
  return std::format("{} {{ {} }}", call, children);
}

inline std::string make_translation_csg(double x, double y, double z, const std::string& children) {
  return make_node_csg(std::format("multmatrix([[1,0,0,{}],[0,1,0,{}],[0,0,1,{}],[0,0,0,1]])", x, y, z), children);
}

inline std::string make_box_csg(const Point& low, const Point& high) {
  return make_translation_csg(low[0], low[1], low[2],
                              std::format("cube([{},{},{}]);", high[0] - low[0], high[1] - low[1], high[2] - low[2]));
}

inline std::string make_difference_csg(const std::string& children) {
  return make_node_csg("difference()", children);
}

}  // namespace kerf::testing
