// The linker's --wrap option routes the calls of `operator new` in kerf's own code through these functions. The
// operator is not replaced: the program's or the standard library's still allocates, and other code is unaffected.
#include <cstddef>

#include "support/memory/memory_budget.h"

namespace kerf {

void* call_operator_new(std::size_t byte_count) asm("__real__Znwm");
void* call_operator_new_array(std::size_t byte_count) asm("__real__Znam");
void* allocate_checked_object(std::size_t byte_count) asm("__wrap__Znwm");
void* allocate_checked_array(std::size_t byte_count) asm("__wrap__Znam");

void* allocate_checked_object(std::size_t byte_count) {
  if (byte_count >= kMinCheckedBytes) check_memory(static_cast<double>(byte_count), "an array");
  return call_operator_new(byte_count);
}

void* allocate_checked_array(std::size_t byte_count) {
  check_memory(static_cast<double>(byte_count), "an array");
  return call_operator_new_array(byte_count);
}

}  // namespace kerf
