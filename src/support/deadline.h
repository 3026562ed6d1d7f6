#pragma once

#include "kerf/limits.h"

namespace kerf {

/// Returns the deadline of this thread's innermost `TimeLimit`.
Deadline get_current_deadline();

/// Throws `Error` if this thread's deadline has expired. Also calls `poll_memory_usage`.
void check_deadline();

}  // namespace kerf
