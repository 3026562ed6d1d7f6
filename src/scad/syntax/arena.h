#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <new>
#include <ranges>
#include <span>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "support/memory/huge_page_allocator.h"

namespace kerf::scad {

/// Returns memory that is never freed, from one huge page for the whole process, or null once that is used up. The
/// trees, code, values and nodes of a typical script then cost one page fault in all. `byte_count` must be a multiple
/// of 8.
std::byte* allocate_from_initial_page(std::size_t byte_count);

/// A bump allocator for objects that need no destructor.
class Arena {
 public:
  /// Returns a block of at least `byte_count` bytes, and sets that to its size.
  using BlockAllocator = std::shared_ptr<std::byte> (*)(std::size_t& byte_count);

  Arena() = default;
  explicit Arena(BlockAllocator allocate_block) : allocate_block_(allocate_block) {}
  Arena(Arena&&) = default;
  Arena& operator=(Arena&&) = default;

  template <class T, class... Arguments>
  T* create(Arguments&&... arguments) {
    static_assert(std::is_trivially_destructible_v<T> && alignof(T) <= kAlignment);
    return new (allocate(sizeof(T))) T(std::forward<Arguments>(arguments)...);
  }

  template <class T>
  std::span<T> create_array(std::size_t count) {
    static_assert(std::is_trivially_destructible_v<T> && alignof(T) <= kAlignment);
    auto* elements = static_cast<T*>(allocate(count * sizeof(T)));
    std::uninitialized_value_construct_n(elements, count);
    return {elements, count};
  }

  template <std::ranges::contiguous_range Range>
  auto copy_array(const Range& elements) {
    using T = std::ranges::range_value_t<Range>;
    static_assert(std::is_trivially_destructible_v<T> && alignof(T) <= kAlignment);
    auto* copy = static_cast<T*>(allocate(std::size(elements) * sizeof(T)));
    std::uninitialized_copy(std::begin(elements), std::end(elements), copy);
    return std::span<T>(copy, std::size(elements));
  }

  std::string_view copy_text(std::string_view text) { return {copy_array(text).data(), text.size()}; }

  std::size_t get_byte_count() const { return byte_count_; }

 private:
  static constexpr std::size_t kAlignment = 8;

  void* allocate(std::size_t byte_count) {
    byte_count = (byte_count + kAlignment - 1) / kAlignment * kAlignment;
    if (byte_count > static_cast<std::size_t>(end_ - next_)) [[unlikely]]
      add_block(byte_count);
    return std::exchange(next_, next_ + byte_count);
  }

  [[gnu::noinline]] void add_block(std::size_t min_byte_count);

  BlockAllocator allocate_block_ = nullptr;
  std::vector<std::shared_ptr<std::byte>> blocks_;
  std::byte* next_ = nullptr;
  std::byte* end_ = nullptr;
  std::size_t byte_count_ = 0;
};

}  // namespace kerf::scad
