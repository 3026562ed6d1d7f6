#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "kerf/path.h"

namespace kerf::svg {

// These parsers append to `path` the segments that precede the first syntax error, and return true if there is none.

/// If `arc_joints` is not null, it receives the indices of the verbs that end in the interior of an arc.
bool parse_path_data(std::string_view text, Path& path, std::vector<std::uint32_t>* arc_joints = nullptr);
bool parse_points(std::string_view text, Path& path);

}  // namespace kerf::svg
