#include "scad/syntax/symbol.h"

#include <algorithm>
#include <atomic>
#include <bit>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <string>

namespace kerf::scad {
namespace {

struct SymbolEntry {
  Symbol::Prefix prefix;
  const char* characters;
  std::uint32_t length;
  std::uint32_t id;
};

/// A hash table with linear probing. Only an insertion takes the lock, since entries and buckets are never freed.
class SymbolTable {
 public:
  SymbolTable() {
    buckets_ = &bucket_arrays_.emplace_back(kInitialBucketCount);
    insert("", {});
  }

  std::uint32_t intern(std::string_view text, const Symbol::Prefix& prefix) {
    const SymbolEntry* entry = find_bucket(*buckets_.load(std::memory_order_acquire), text, prefix).second;
    return entry != nullptr ? entry->id : insert(text, prefix);
  }

  SymbolEntry& get_entry(std::uint32_t index) const {
    const std::uint32_t position = index + kFirstSegmentSize;
    return segments_[get_segment_index(index)][position - std::bit_floor(position)];
  }

 private:
  using Bucket = std::atomic<const SymbolEntry*>;
  using Buckets = std::vector<Bucket>;

  static constexpr std::size_t kInitialBucketCount = 4096;
  static constexpr std::uint32_t kFirstSegmentSize = 1024;

  static int get_segment_index(std::uint32_t index) { return std::bit_width(index / kFirstSegmentSize + 1) - 1; }

  /// Returns the bucket of `text` and its entry, which is null if the bucket was empty.
  static std::pair<Bucket*, const SymbolEntry*> find_bucket(Buckets& buckets, std::string_view text,
                                                            const Symbol::Prefix& prefix) {
    constexpr std::uint64_t kMultiplier = 0x9E3779B97F4A7C15;
    const bool is_long = text.size() > sizeof(prefix);
    const std::uint64_t key =
        is_long ? std::hash<std::string_view>()(text) : prefix[0] ^ std::rotl(prefix[1] * kMultiplier, 32);
    for (std::size_t position = (key ^ key >> 29) * kMultiplier >> 32;; ++position) {
      Bucket& bucket = buckets[position & (buckets.size() - 1)];
      const SymbolEntry* entry = bucket.load(std::memory_order_acquire);
      if (entry == nullptr ||
          (entry->prefix[0] == prefix[0] && entry->prefix[1] == prefix[1] && entry->length == text.size() &&
           (!is_long || text == std::string_view(entry->characters, entry->length)))) {
        return {&bucket, entry};
      }
    }
  }

  static void link_entry(Buckets& buckets, const SymbolEntry& entry) {
    find_bucket(buckets, {entry.characters, entry.length}, entry.prefix)
        .first->store(&entry, std::memory_order_release);
  }

  [[gnu::noinline]] std::uint32_t insert(std::string_view text, const Symbol::Prefix& prefix) {
    const std::scoped_lock lock(mutex_);
    if (const SymbolEntry* existing = find_bucket(*buckets_, text, prefix).second) return existing->id;
    if (2 * entry_count_ > buckets_.load()->size()) {
      Buckets& grown = bucket_arrays_.emplace_back(4 * buckets_.load()->size());
      for (std::uint32_t index = 0; index < entry_count_; ++index) link_entry(grown, get_entry(index));
      buckets_ = &grown;
    }
    const int segment_index = get_segment_index(entry_count_);
    if (!segments_[segment_index])
      segments_[segment_index] = std::make_unique_for_overwrite<SymbolEntry[]>(kFirstSegmentSize << segment_index);
    SymbolEntry& entry = get_entry(entry_count_);
    entry = {prefix,
             text.size() > sizeof(prefix) ? long_texts_.emplace_back(text).data()
                                          : reinterpret_cast<const char*>(&entry.prefix),
             static_cast<std::uint32_t>(text.size()),
             2 * entry_count_++ + (text.starts_with('$') && text != "$children" ? 1 : 0)};
    link_entry(*buckets_, entry);
    return entry.id;
  }

  std::atomic<Buckets*> buckets_;
  /// The entries in the order of their ids. Each segment is twice as long as the one before.
  std::array<std::unique_ptr<SymbolEntry[]>, 22> segments_;
  std::mutex mutex_;
  std::uint32_t entry_count_ = 0;
  std::deque<Buckets> bucket_arrays_;
  std::deque<std::string> long_texts_;
};

SymbolTable& get_symbol_table() {
  // Never destroyed: other threads may still be evaluating when the process exits.
  static auto* const table = new SymbolTable;
  return *table;
}

Symbol::Prefix copy_prefix(std::string_view text) {
  Symbol::Prefix prefix{};
  text.copy(reinterpret_cast<char*>(&prefix), sizeof(prefix));
  return prefix;
}

}  // namespace

Symbol::Symbol(std::string_view text) : Symbol(text, copy_prefix(text)) {}

Symbol::Symbol(std::string_view text, const Prefix& prefix) : id_(get_symbol_table().intern(text, prefix)) {}

std::string_view Symbol::get_text() const {
  const SymbolEntry& entry = get_symbol_table().get_entry(id_ / 2);
  return {entry.characters, entry.length};
}

}  // namespace kerf::scad
