#pragma once

#include <functional>

namespace kerf {

/// Owns an external resource that must be released even on early exit, such as a temporary file or a child process.
class CleanupGuard {
 public:
  /// Calls `create`, which may throw. `cleanup` is then called once, by the destructor or by `abandon_work`. Both
  /// callbacks run under one process-wide mutex, so they must not block for long.
  CleanupGuard(const std::function<void()>& create, std::function<void()> cleanup);
  CleanupGuard(const CleanupGuard&) = delete;
  CleanupGuard& operator=(const CleanupGuard&) = delete;
  ~CleanupGuard();

 private:
  std::function<void()> cleanup_;
};

}  // namespace kerf
