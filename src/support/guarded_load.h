#pragma once

#include <filesystem>
#include <new>

#include "kerf/error.h"
#include "support/deadline.h"
#include "support/memory/memory_budget.h"
#include "support/rethrow.h"

namespace kerf {

/// Calls `load()` under a limit of `timeout_seconds`, or under the caller's limit if that is 0. File system and
/// allocation failures become `Error`, and an `Error` without a source location is attributed to `file`.
template <class Load>
auto run_guarded_load(const std::filesystem::path& file, double timeout_seconds, Load load) {
  Deadline deadline = timeout_seconds == 0 ? get_current_deadline() : Deadline::after(timeout_seconds);
  deadline.is_cancelled = get_current_deadline().is_cancelled;
  const TimeLimit limit(deadline);
  const MemoryScope memory_scope;
  try {
    return load();
  } catch (const Error& error) {
    if (error.place().file.empty() && error.place().line == 0)
      rethrow_with_context(error, error.cause(), {file.string()});
    throw;
  } catch (const std::filesystem::filesystem_error& error) {
    throw Error(error.what(), {file.string()});
  } catch (const std::bad_alloc&) {
    throw Error("not enough memory to load the file", {file.string()});
  }
}

}  // namespace kerf
