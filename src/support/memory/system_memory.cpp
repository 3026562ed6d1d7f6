#include "support/memory/system_memory.h"

#include <malloc.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cstdint>
#include <fstream>
#include <mutex>
#include <ranges>
#include <string>

#ifdef __SANITIZE_ADDRESS__
// NOLINTNEXTLINE(bugprone-reserved-identifier): GCC has no header for this function of the sanitizer.
extern "C" void __sanitizer_purge_allocator();
#endif

namespace kerf {

std::size_t measure_resident_bytes() {
  // The file is opened each time, since a descriptor would still describe the parent after a fork.
  std::size_t total_pages = 0, resident_pages = 0, shared_pages = 0;
  std::ifstream("/proc/self/statm") >> total_pages >> resident_pages >> shared_pages;
  return (resident_pages - shared_pages) * getpagesize();
}

std::size_t find_control_group_limit(std::string_view membership, const std::filesystem::path& root) {
  std::size_t limit = SIZE_MAX;
  // A line is ID:CONTROLLERS:PATH. Version 2 of control groups has one line, without controllers.
  for (const auto range : membership | std::views::split('\n')) {
    const std::string_view line(range.begin(), range.end());
    const std::size_t path_start = line.find(":/");
    if (path_start == std::string_view::npos) continue;
    const bool is_version_2 = line.starts_with("0::");
    if (!is_version_2 && !line.substr(0, path_start).contains("memory")) continue;
    for (std::filesystem::path group = line.substr(path_start + 2);; group = group.parent_path()) {
      std::ifstream file(is_version_2 ? root / group / "memory.max"
                                      : root / "memory" / group / "memory.limit_in_bytes");
      if (std::size_t byte_count = 0; file >> byte_count) limit = std::min(limit, byte_count);
      if (!group.has_relative_path()) break;
    }
  }
  return limit;
}

std::size_t get_usable_bytes() {
  static const std::size_t usable_bytes = [] {
    std::string membership;
    std::getline(std::ifstream("/proc/self/cgroup"), membership, '\0');
    std::size_t limit = std::min<std::size_t>(find_control_group_limit(membership, "/sys/fs/cgroup"),
                                              sysconf(_SC_PHYS_PAGES) * getpagesize());
    for (const auto resource : {RLIMIT_AS, RLIMIT_DATA}) {
      if (rlimit value{}; getrlimit(resource, &value) == 0) limit = std::min<std::size_t>(limit, value.rlim_cur);
    }
    return limit;
  }();
  return usable_bytes;
}

void release_free_pages() {
#ifdef __SANITIZE_ADDRESS__
  __sanitizer_purge_allocator();
#else
  // If the program has another allocator, the first call initializes glibc's, which is not thread-safe.
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  malloc_trim(0);
#endif
}

}  // namespace kerf
