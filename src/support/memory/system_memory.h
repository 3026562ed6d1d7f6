// What Linux reports about the memory of this process.
#pragma once

#include <cstddef>
#include <filesystem>
#include <string_view>

namespace kerf {

/// Returns the resident bytes that no file backs, or 0 if /proc is not mounted.
std::size_t measure_resident_bytes();

/// Returns the least of the physical memory, the limits of the control groups, and the resource limits.
std::size_t get_usable_bytes();

/// Returns the least memory limit of the control groups in `membership`, which is the text of /proc/self/cgroup, and of
/// their ancestors. The hierarchies are mounted under `root`. Returns `SIZE_MAX` if there is no limit.
std::size_t find_control_group_limit(std::string_view membership, const std::filesystem::path& root);

/// Returns the allocator's free pages to the system, so that they are no longer resident.
void release_free_pages();

}  // namespace kerf
