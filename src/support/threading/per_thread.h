#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <thread>

#include <tbb/enumerable_thread_specific.h>

namespace kerf {

/// A separate `T` for each thread. A job that stays on the creating thread does not initialize oneTBB.
template <class T>
class PerThread {
 public:
  T& get_local() {
    if (std::this_thread::get_id() == creator_id_) return creator_value_;
    std::call_once(has_other_values_, [&] { other_values_.emplace(); });
    return other_values_->local();
  }

 private:
  std::thread::id creator_id_ = std::this_thread::get_id();
  T creator_value_{};
  std::once_flag has_other_values_;
  std::optional<tbb::enumerable_thread_specific<T, std::allocator<T>>> other_values_;
};

}  // namespace kerf
