#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <utility>
#include <vector>

namespace kerf::scad {

/// An interned identifier or file name. Equal texts give equal symbols on every thread, for the life of the process.
class Symbol {
 public:
  /// The first 16 bytes of a text, padded with zeros.
  using Prefix = std::array<std::uint64_t, 2>;

  /// The empty text.
  constexpr Symbol() = default;
  explicit Symbol(std::string_view text);
  Symbol(std::string_view text, const Prefix& prefix);

  std::string_view get_text() const;
  std::uint32_t get_id() const { return id_; }
  bool is_empty() const { return id_ == 0; }
  /// Whether it names a dynamically scoped variable: any name that starts with `$`, except `$children`.
  bool is_special() const { return (id_ & 1) != 0; }

  bool operator==(const Symbol&) const = default;

 private:
  std::uint32_t id_ = 0;
};

/// A hash table that keeps its entries in insertion order. Insertion invalidates pointers to values.
template <class Mapped>
class SymbolMap {
 public:
  using Entry = std::pair<Symbol, Mapped>;

  Mapped* find(Symbol key) {
    if (buckets_.empty()) {
      for (Entry& entry : entries_) {
        if (entry.first == key) return &entry.second;
      }
      return nullptr;
    }
    const std::uint32_t position = buckets_[find_bucket(key)];
    return position == 0 ? nullptr : &entries_[position - 1].second;
  }
  const Mapped* find(Symbol key) const { return const_cast<SymbolMap*>(this)->find(key); }

  /// Inserts a value-initialized entry if `key` is absent.
  Mapped& operator[](Symbol key) {
    if (Mapped* existing = find(key)) return *existing;
    entries_.emplace_back(key, Mapped());
    if (entries_.size() > kMaxLinearSearchCount && 2 * entries_.size() > buckets_.size()) {
      rehash();
    } else if (!buckets_.empty()) {
      buckets_[find_bucket(key)] = entries_.size();
    }
    return entries_.back().second;
  }

  const std::vector<Entry>& get_entries() const { return entries_; }

 private:
  static constexpr std::size_t kMaxLinearSearchCount = 16;

  std::size_t find_bucket(Symbol key) const {
    const std::size_t mask = buckets_.size() - 1;
    std::size_t bucket = (key.get_id() * 0x9E3779B97F4A7C15ULL >> 32) & mask;
    while (buckets_[bucket] != 0 && entries_[buckets_[bucket] - 1].first != key) bucket = (bucket + 1) & mask;
    return bucket;
  }

  void rehash() {
    buckets_.assign(buckets_.empty() ? 16 * kMaxLinearSearchCount : 4 * buckets_.size(), 0);
    for (std::size_t index = 0; index < entries_.size(); ++index) {
      buckets_[find_bucket(entries_[index].first)] = index + 1;
    }
  }

  std::vector<Entry> entries_;
  /// Open addressing with linear probing. Each holds an index into `entries_` plus one, or zero.
  std::vector<std::uint32_t> buckets_;
};

}  // namespace kerf::scad
