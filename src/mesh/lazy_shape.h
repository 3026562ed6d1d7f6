#pragma once

#include <functional>
#include <mutex>
#include <optional>
#include <utility>

#include "mesh/shape.h"

namespace kerf {

/// A shape that is computed on first use. Thread-safe.
class LazyShape {
 public:
  explicit LazyShape(std::function<ShapePtr()> compute) : compute_(std::move(compute)) {}

  /// The lock is not held during the computation, because a thread that waits for subtasks may steal a task that needs
  /// this shape.
  ShapePtr get_shape() {
    std::unique_lock lock(mutex_);
    if (!shape_) {
      lock.unlock();
      ShapePtr computed = compute_();
      lock.lock();
      if (!shape_) shape_ = std::move(computed);
    }
    return *shape_;
  }

 private:
  std::function<ShapePtr()> compute_;
  std::mutex mutex_;
  std::optional<ShapePtr> shape_;
};

}  // namespace kerf
