// The memory budget, which applies to the whole process: its resident private memory plus kerf's GPU buffers.
#pragma once

#include <cstddef>
#include <string_view>

#include "kerf/error.h"
#include "kerf/export.h"

namespace kerf {

/// A call would exceed the memory budget.
class KERF_API MemoryLimitError : public Error {
 public:
  using Error::Error;
};

/// A scoped memory budget for all threads. If there are several, the smallest applies. Without one, a call may take
/// half of the memory that the process has left when the call starts.
class KERF_API MemoryLimit {
 public:
  /// A `max_byte_count` of 0 selects half of what the process may use: the least of the physical memory, the limits of
  /// its control groups, and its resource limits.
  explicit MemoryLimit(std::size_t max_byte_count = 0);
  MemoryLimit(const MemoryLimit&) = delete;
  MemoryLimit& operator=(const MemoryLimit&) = delete;
  ~MemoryLimit();

 private:
  std::size_t max_byte_count_;
};

/// Returns the bytes that count against the budget now, including those of the calling program.
KERF_API std::size_t get_memory_usage();

/// Parses a byte count such as "500M" or "1.5GiB". K, M, G and T are powers of 1024. Throws `Error`.
KERF_API std::size_t parse_memory_size(std::string_view text);

}  // namespace kerf
