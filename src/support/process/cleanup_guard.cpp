#include "support/process/cleanup_guard.h"

#include <mutex>
#include <utility>
#include <vector>

#include "kerf/limits.h"

namespace kerf {
namespace {

struct CleanupRegistry {
  std::mutex mutex;
  std::vector<const std::function<void()>*> cleanups;
};

/// The registry is never destroyed, since other threads may still use it while the program exits.
CleanupRegistry& get_cleanup_registry() {
  static auto* const instance = new CleanupRegistry;
  return *instance;
}

}  // namespace

CleanupGuard::CleanupGuard(const std::function<void()>& create, std::function<void()> cleanup)
    : cleanup_(std::move(cleanup)) {
  auto& [mutex, cleanups] = get_cleanup_registry();
  const std::scoped_lock lock(mutex);
  cleanups.reserve(cleanups.size() + 1);
  create();
  cleanups.push_back(&cleanup_);
}

CleanupGuard::~CleanupGuard() {
  auto& [mutex, cleanups] = get_cleanup_registry();
  const std::scoped_lock lock(mutex);
  cleanup_();
  std::erase(cleanups, &cleanup_);
}

void abandon_work() {
  auto& [mutex, cleanups] = get_cleanup_registry();
  // The mutex is never unlocked, so that no further resource is created.
  mutex.lock();
  // Reverse order kills a process before its output directory is removed.
  for (auto cleanup = cleanups.rbegin(); cleanup != cleanups.rend(); ++cleanup) (**cleanup)();
}

}  // namespace kerf
