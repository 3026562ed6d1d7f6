// Size limits of a solid. They apply both to loaded models and to solids built with the API.
#pragma once

#include <format>
#include <string_view>

#include "kerf/error.h"

namespace kerf {

/// Each instance of a shared shape counts.
inline constexpr int kMaxSolidShapeCount = 16'000'000;
/// The least memory that a vertex of a shape takes, with its triangles and their hierarchy.
inline constexpr int kBytesPerVertex = 128;
inline constexpr int kMaxSphereSegmentCount = 2'000;

/// Returns `count` as an integer. Throws `Error` if it exceeds `limit`; `plural_noun` names what is counted.
inline int check_limit(double count, int limit, std::string_view plural_noun) {
  if (!(count < limit + 1.0)) throw Error(std::format("{:.0f} {} are over the limit of {}", count, plural_noun, limit));
  return static_cast<int>(count);
}

}  // namespace kerf
