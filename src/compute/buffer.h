#pragma once

#include <cstddef>

#include "compute/device.h"
#include "support/memory/huge_page_allocator.h"

namespace kerf {

inline int divide_round_up(std::size_t count, std::size_t size) {
  return static_cast<int>((count + size - 1) / size);
}

/// Device memory that only grows, so that frames of constant size allocate nothing.
class Buffer {
 public:
  /// Returns storage for `element_count` elements, plus padding for SIMD loads. Reallocation discards the contents.
  template <class T>
  T* ensure_capacity(Device& device, std::size_t element_count, bool use_huge_pages = false) {
    // NOLINTNEXTLINE(bugprone-sizeof-expression): the elements may be pointers.
    const std::size_t byte_count = element_count * sizeof(T) + SharedArray<T>::kPadding;
    if (capacity_bytes_ < byte_count) {
      *this = {};
      memory_ = device.allocate(byte_count, use_huge_pages);
      capacity_bytes_ = byte_count;
    }
    return data<T>();
  }

  template <class T>
  T* data() const {
    return reinterpret_cast<T*>(memory_.get());
  }

  /// Waits for all jobs, and returns the first `element_count` elements in host memory.
  template <class T>
  const T* fetch(Device& device, std::size_t element_count) const {
    return reinterpret_cast<const T*>(device.fetch(memory_, element_count * sizeof(T)));
  }

 private:
  DeviceMemory memory_;
  std::size_t capacity_bytes_ = 0;
};

}  // namespace kerf
