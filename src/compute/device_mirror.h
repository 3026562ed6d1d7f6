#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include "compute/buffer.h"

namespace kerf {

/// Device copies of a scene's arrays. Each update must pass the same arrays in the same order, and uploads only what
/// has changed. A device without separate memory reads the host's arrays directly.
class DeviceMirror {
 public:
  void begin_update() { next_index_ = 0; }

  /// Mirrors an immutable array with its padding. It is uploaded unless the last update passed the same allocation.
  template <class T>
  const T* upload(Device& device, const SharedArray<T>& array) {
    if (!device.get_traits().gpu) return array.data();
    Copy& copy = get_next_copy();
    if (copy.source != array.get_memory()) copy.byte_count = 0;
    copy.source = array.get_memory();
    return reinterpret_cast<const T*>(upload_suffix(device, copy, {copy.source.get(), array.get_padded_byte_count()}));
  }

  /// Mirrors an append-only array.
  template <class T>
  const T* upload(Device& device, const std::vector<T>& array) {
    if (!device.get_traits().gpu) return array.data();
    return reinterpret_cast<const T*>(upload_suffix(device, get_next_copy(), std::as_bytes(std::span(array))));
  }

 private:
  struct Copy {
    Buffer buffer;
    std::size_t byte_count = 0;  ///< The length of the prefix that is up to date.
    std::size_t capacity = 0;
    std::shared_ptr<std::byte> source;
  };

  Copy& get_next_copy() {
    if (next_index_ == copies_.size()) copies_.emplace_back();
    return copies_[next_index_++];
  }

  static const std::byte* upload_suffix(Device& device, Copy& copy, std::span<const std::byte> bytes) {
    if (bytes.size() > copy.capacity) {
      copy.byte_count = 0;
      copy.capacity = bytes.size() + bytes.size() / 4;
    }
    auto* memory = copy.buffer.ensure_capacity<std::byte>(device, copy.capacity);
    device.upload(memory + copy.byte_count, bytes.data() + copy.byte_count, bytes.size() - copy.byte_count);
    copy.byte_count = bytes.size();
    return memory;
  }

  std::vector<Copy> copies_;
  std::size_t next_index_ = 0;
};

}  // namespace kerf
