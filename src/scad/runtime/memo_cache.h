// Memoization of function calls, module calls and the top-level assignments of used files. A result is reused when the
// arguments and every `$` variable that the computation read are equal. A computation with a side effect is not stored.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "scad/runtime/heap.h"
#include "scad/runtime/special_variables.h"

namespace kerf::scad {

class Machine;

/// Decides for one function or module whether looking in the cache repays its cost, with exponential backoff.
class MemoPolicy {
 public:
  /// Call it once for each call.
  bool should_memoize() { return --calls_until_probe_ < 0; }

  void record_hit(std::uint64_t saved_step_count) {
    credit_ = std::min(credit_ + static_cast<std::int64_t>(saved_step_count) - kLookupCost, kMaxCredit);
    check_credit();
  }
  void record_miss() {
    credit_ -= 2 * kLookupCost;
    check_credit();
  }

  /// In steps. A cheaper result is not stored.
  static constexpr std::int64_t kLookupCost = 4;

 private:
  static constexpr std::int64_t kInitialCredit = 32 * kLookupCost;
  static constexpr std::int64_t kMaxCredit = 4096 * kLookupCost;

  void check_credit() {
    if (credit_ >= 0) return;
    credit_ = kInitialCredit;
    calls_until_probe_ = backoff_call_count_;
    backoff_call_count_ = std::min<std::int64_t>(2 * backoff_call_count_, 8192);
  }

  std::int64_t calls_until_probe_ = 0;
  std::int64_t credit_ = kInitialCredit;
  std::int64_t backoff_call_count_ = 64;
};

/// A set-associative cache. Each entry is a heap list.
class MemoCache {
 public:
  static constexpr std::size_t kWayCount = 4;

  struct Set {
    std::array<std::uint32_t, kWayCount> hashes{};
    std::array<Value, kWayCount> entries;
  };

  Set& get_set(std::uint32_t hash) { return sets_[hash & (sets_.size() - 1)]; }
  /// Evicts the oldest entry of the set, if it is full.
  void add_entry(std::uint32_t hash, Value entry);
  /// Empties the cache instead when the heap is large, so that old results never hold much memory.
  void mark_entries(Heap& heap);

 private:
  static constexpr std::size_t kMaxSetCount = 2048;

  /// The count is a power of two. It starts small, since most scripts store few results.
  std::vector<Set> sets_{kMaxSetCount / 16};
  std::size_t added_count_ = 0;
};

/// Observes a computation, from construction to `finish`.
class DependencyRecorder {
 public:
  explicit DependencyRecorder(Machine& machine);

  /// Returns false if the result may not be reused. Otherwise pushes a cell pointer and a value onto the scratch stack
  /// for each `$` variable that the result depends on.
  bool finish();

  std::uint64_t count_steps() const;
  bool has_created_closures() const;

  /// Whether the pairs that `finish` pushed match the current bindings. If so, they count as read.
  static bool check_dependencies(Machine& machine, std::span<const Value> pairs);

 private:
  Machine& machine_;
  SpecialVariables::Recording outer_recording_;
  std::size_t outer_min_module_index_;
  std::uint64_t start_step_count_;
  std::uint64_t start_side_effect_count_;
  std::uint64_t start_closure_count_;
};

/// One attempt to reuse a result. If `find_result` returns nothing, the caller computes the result and must pass it to
/// `store_result`.
class MemoizedCall {
 public:
  /// `code` identifies the computation, and `link` the frame of its file.
  MemoizedCall(Machine& machine, MemoPolicy& policy, const void* code, Value link)
      : machine_(machine), policy_(policy), code_(Value::from_pointer(code)), link_(link) {}

  std::optional<Value> find_result(std::span<const Value> arguments);
  void store_result(Value result);

 private:
  Machine& machine_;
  MemoPolicy& policy_;
  Value code_;
  Value link_;
  std::uint32_t hash_ = 0;
  std::size_t scratch_start_ = 0;
  std::uint64_t start_unset_read_count_ = 0;
  std::optional<DependencyRecorder> recorder_;
};

}  // namespace kerf::scad
