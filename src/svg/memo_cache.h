#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <type_traits>
#include <utility>

#include "support/index_table.h"

namespace kerf::svg {

/// Memoizes results by key. `Key` is hashed as bytes, so it must have no padding.
template <class Key, class Result>
class MemoCache {
  static_assert(std::is_trivially_copyable_v<Key>);

 public:
  /// Returns the result for `key`, or null. Results have stable addresses.
  const Result* find(const Key& key) {
    const std::optional<std::uint32_t> index = table_.find(hash_bytes<Key>({&key, 1}), make_key_predicate(key));
    return index ? &entries_[*index].second : nullptr;
  }

  /// Returns the result for `key`, calling `compute` on a miss. `compute` may use this cache recursively.
  template <class Compute>
  const Result& get_or_compute(const Key& key, Compute compute) {
    if (const Result* cached = find(key)) return *cached;
    const Result& result = entries_.emplace_back(key, compute()).second;
    table_.find_or_add(hash_bytes<Key>({&key, 1}), entries_.size() - 1, make_key_predicate(key));
    return result;
  }

 private:
  auto make_key_predicate(const Key& key) const {
    return [this, &key](std::uint32_t index) { return entries_[index].first == key; };
  }

  IndexTable table_;
  std::deque<std::pair<Key, Result>> entries_;
};

}  // namespace kerf::svg
