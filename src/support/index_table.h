#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace kerf {

/// Hashes the bytes of items that have no padding.
template <class Item>
std::uint64_t hash_bytes(std::span<const Item> items, std::uint64_t seed = 0) {
  return std::rotl(seed, 23) * 0x9E3779B97F4A7C15 +
         XXH3_64bits(static_cast<const void*>(items.data()), items.size_bytes());
}

/// An open-addressing hash set of indices into an array that the caller owns. It deduplicates items without allocating
/// for each one.
class IndexTable {
 public:
  explicit IndexTable(std::size_t expected_count = 0)
      : slots_(std::bit_ceil(std::max<std::size_t>(2 * expected_count, 16))) {}

  /// Returns the stored index that satisfies `is_equal`. If there is none, stores and returns `index`.
  template <class IsEqual>
  std::uint32_t find_or_add(std::uint64_t hash, std::uint32_t index, IsEqual is_equal) {
    if (2 * size_ > slots_.size()) grow_table();
    const auto tag = static_cast<std::uint32_t>(hash);
    Slot& slot = find_slot(tag, is_equal);
    if (slot.index == kEmptySlot) {
      slot = {tag, index};
      ++size_;
    }
    return slot.index;
  }

  /// Returns the stored index that satisfies `is_equal`, or nullopt.
  template <class IsEqual>
  std::optional<std::uint32_t> find(std::uint64_t hash, IsEqual is_equal) {
    const std::uint32_t index = find_slot(static_cast<std::uint32_t>(hash), is_equal).index;
    return index == kEmptySlot ? std::nullopt : std::optional(index);
  }

 private:
  static constexpr std::uint32_t kEmptySlot = ~0U;

  struct Slot {
    std::uint32_t tag = 0;
    std::uint32_t index = kEmptySlot;
  };

  template <class IsEqual>
  Slot& find_slot(std::uint32_t tag, IsEqual is_equal) {
    for (std::size_t position = tag;; ++position) {
      Slot& slot = slots_[position & (slots_.size() - 1)];
      if (slot.index == kEmptySlot || (slot.tag == tag && is_equal(slot.index))) return slot;
    }
  }

  void grow_table() {
    for (const Slot& slot : std::exchange(slots_, std::vector<Slot>(4 * slots_.size()))) {
      if (slot.index != kEmptySlot) find_slot(slot.tag, [](std::uint32_t) { return false; }) = slot;
    }
  }

  std::vector<Slot> slots_;
  std::size_t size_ = 0;
};

}  // namespace kerf
