// Enforces the budget of kerf/memory.h. Usage is measured, not tallied, so memory may be freed by any code. It is
// checked before each large allocation (checked_new.cpp), and periodically by `check_deadline`.
#pragma once

#include <cstddef>
#include <string_view>

#include "kerf/memory.h"

namespace kerf {

/// Smaller allocations are left to the periodic check.
inline constexpr std::size_t kMinCheckedBytes = std::size_t{1} << 20;

/// Throws `MemoryLimitError` if `byte_count` more bytes would exceed the budget. `purpose`, such as "a JPEG image",
/// names them in the message.
void check_memory(double byte_count, std::string_view purpose);

/// Returns `count` as an integer. Throws `MemoryLimitError` if that many elements of `element_bytes` each would exceed
/// the budget, and `Error` if they have no 32-bit index. `plural_noun` names the elements.
int check_element_count(double count, std::size_t element_bytes, std::string_view plural_noun);

/// Throws `MemoryLimitError` if the budget is exceeded. Measures at most once in a few milliseconds.
void poll_memory_usage();

/// Returns how many more bytes the budget allows.
std::size_t get_remaining_memory();

/// Counts memory that is not resident in the process, such as a GPU's. `byte_count` is negative when it is freed.
void add_device_memory(std::ptrdiff_t byte_count);

/// Marks a public call. The default budget follows from the memory in use when the first of any overlapping calls
/// began.
class MemoryScope {
 public:
  MemoryScope();
  MemoryScope(const MemoryScope&) = delete;
  MemoryScope& operator=(const MemoryScope&) = delete;
  ~MemoryScope();
};

/// Exempts the allocations of this thread from the budget, for code that must not throw.
class UncheckedAllocationScope {
 public:
  UncheckedAllocationScope();
  UncheckedAllocationScope(const UncheckedAllocationScope&) = delete;
  UncheckedAllocationScope& operator=(const UncheckedAllocationScope&) = delete;
  ~UncheckedAllocationScope();
};

}  // namespace kerf
