#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <type_traits>

namespace kerf {

/// Returns zeroed memory, aligned for any SIMD vector. Set `use_huge_pages` if most of it will be used; otherwise pages
/// are committed on first access. Throws `std::bad_alloc`.
std::shared_ptr<std::byte> allocate_pages(std::size_t byte_count, bool use_huge_pages);

/// Requests transparent huge pages for untouched memory that will mostly be used. They greatly reduce page fault time.
void advise_huge_pages(void* start, std::size_t byte_count);

/// Reserves `size` elements, backed by huge pages, in an empty vector or string that will mostly be filled.
template <class Container>
void reserve_with_huge_pages(Container& container, std::size_t size) {
  container.reserve(size);
  advise_huge_pages(container.data(), size * sizeof *container.data());
}

/// Ensures capacity for `extra_count` more elements, plus padding for SIMD loads. Capacity grows at least fourfold.
template <class Vector>
void grow_with_huge_pages(Vector& vector, std::size_t extra_count) {
  const std::size_t size = vector.size() + extra_count + 64;
  if (size <= vector.capacity()) return;
  Vector grown;
  reserve_with_huge_pages(grown, std::max(size, 4 * vector.capacity()));
  grown.assign(vector.begin(), vector.end());
  vector.swap(grown);
}

/// A zero-initialized, reference-counted array. SIMD loads may read up to `kPadding` bytes past its end.
template <class T>
class SharedArray {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  static constexpr std::size_t kPadding = 256;

  SharedArray() = default;
  explicit SharedArray(std::size_t size) : memory_(allocate_pages(size * sizeof(T) + kPadding, true)), size_(size) {}

  template <class Range>
  static SharedArray copy_from(const Range& values) {
    SharedArray array(values.size());
    std::uninitialized_copy(values.begin(), values.end(), array.data());
    return array;
  }

  T* data() const { return reinterpret_cast<T*>(memory_.get()); }
  T& operator[](std::size_t index) const { return data()[index]; }
  std::size_t size() const { return size_; }
  std::size_t get_padded_byte_count() const { return size_ * sizeof(T) + kPadding; }
  const std::shared_ptr<std::byte>& get_memory() const { return memory_; }

 private:
  std::shared_ptr<std::byte> memory_;
  std::size_t size_ = 0;
};

}  // namespace kerf
