#include "scad/runtime/memo_cache.h"

#include "scad/runtime/machine.h"

namespace kerf::scad {
namespace {

/// The fields of an entry. The arguments follow, and then the dependencies.
enum EntryField : std::size_t { kCodeField, kLinkField, kResultField, kStepCountField, kEntryFieldCount };

/// The hash of anything that contains a function. A function has an identity and may see its frame change.
constexpr std::uint32_t kUnhashable = 1;
constexpr std::size_t kMaxHashedDepth = 200;
constexpr std::size_t kMaxRetainingHeapBytes = std::size_t{24} << 20;

std::uint64_t mix_hash(std::uint64_t hash, std::uint64_t value) {
  return (std::rotl(hash, 29) ^ value ^ (value >> 32)) * 0x9E3779B97F4A7C15ULL;
}

std::uint32_t hash_object(Value object, std::size_t depth);

std::uint32_t hash_values(std::span<const Value> values, std::uint64_t hash, std::size_t depth) {
  for (const Value value : values) {
    std::uint64_t part = value.get_bits();
    if (value.is_on_heap()) {
      part = value.get_header()->hash != 0 ? value.get_header()->hash : hash_object(value, depth + 1);
      if (part == kUnhashable) return kUnhashable;
    }
    hash = mix_hash(hash, part);
  }
  return std::max<std::uint32_t>(mix_hash(hash, values.size()) >> 35, kUnhashable + 1);
}

/// Caches the hash in the object's header, so shared structure is hashed once.
std::uint32_t hash_object(Value object, std::size_t depth) {
  Safepoint::get_current().poll();
  std::uint32_t hash = kUnhashable;
  if (object.is_string()) {
    hash = hash_values({}, std::hash<std::string_view>()(object.get_text()), depth);
  } else if (!object.is_function() && depth < kMaxHashedDepth) {
    hash = hash_values(object.get_elements(), std::to_underlying(object.get_tag()), depth);
  }
  object.get_header()->hash = hash;
  return hash;
}

bool is_hashable(Value value) {
  return hash_values({&value, 1}, 0, 0) != kUnhashable;
}

/// Whether no script can tell hashed values apart. Unlike `==`, it separates 0 from -0 and equates NaNs. It gives up
/// once `budget` is spent, since shared structure makes a comparison exponential.
bool are_indistinguishable(Value left, Value right, std::ptrdiff_t& budget) {
  if (left.is_identical(right)) return true;
  if (!left.is_on_heap() || left.get_tag() != right.get_tag()) return false;
  const ObjectHeader& left_header = *left.get_header();
  if (left_header.hash != right.get_header()->hash || left_header.length != right.get_header()->length) return false;
  if (left.is_string()) return left.get_text() == right.get_text();
  budget -= left_header.length;
  return budget > 0 && std::ranges::equal(left.get_elements(), right.get_elements(), [&](Value a, Value b) {
           return a.is_identical(b) || are_indistinguishable(a, b, budget);
         });
}

bool are_indistinguishable(Value left, Value right) {
  std::ptrdiff_t budget = 1'000'000;
  return left.is_identical(right) || are_indistinguishable(left, right, budget);
}

}  // namespace

void MemoCache::add_entry(std::uint32_t hash, Value entry) {
  if (sets_.size() < kMaxSetCount && ++added_count_ > sets_.size()) {
    for (const Set& set : std::exchange(sets_, std::vector<Set>(kMaxSetCount))) {
      for (std::size_t way = kWayCount; way-- > 0;) {
        if (set.hashes[way] != 0) add_entry(set.hashes[way], set.entries[way]);
      }
    }
  }
  Set& set = get_set(hash);
  std::shift_right(set.hashes.begin(), set.hashes.end(), 1);
  std::shift_right(set.entries.begin(), set.entries.end(), 1);
  set.hashes[0] = hash;
  set.entries[0] = entry;
}

void MemoCache::mark_entries(Heap& heap) {
  if (heap.get_live_byte_count() > kMaxRetainingHeapBytes) std::ranges::fill(sets_, Set());
  for (const Set& set : sets_) heap.mark_values(set.entries);
}

DependencyRecorder::DependencyRecorder(Machine& machine)
    : machine_(machine),
      outer_recording_(machine.specials.begin_recording()),
      outer_min_module_index_(std::exchange(machine.min_module_index_read, SIZE_MAX)),
      start_step_count_(machine.step_count),
      start_side_effect_count_(machine.side_effect_count),
      start_closure_count_(machine.closure_count) {}

bool DependencyRecorder::finish() {
  const std::span<SpecialCell* const> cells = machine_.specials.end_recording(outer_recording_);
  const bool has_read_callers = machine_.min_module_index_read < machine_.module_stack.size();
  machine_.min_module_index_read = std::min(machine_.min_module_index_read, outer_min_module_index_);
  if (has_read_callers || machine_.side_effect_count != start_side_effect_count_) return false;
  for (const SpecialCell* cell : cells) {
    if (!is_hashable(cell->value)) return false;
    machine_.scratch.push(Value::from_pointer(cell));
    machine_.scratch.push(cell->value);
  }
  return true;
}

std::uint64_t DependencyRecorder::count_steps() const {
  return machine_.step_count - start_step_count_;
}

bool DependencyRecorder::has_created_closures() const {
  return machine_.closure_count != start_closure_count_;
}

bool DependencyRecorder::check_dependencies(Machine& machine, std::span<const Value> pairs) {
  for (std::size_t index = 0; index < pairs.size(); index += 2) {
    const Value current = pairs[index].get_pointer<SpecialCell>()->value;
    if (current.is_identical(pairs[index + 1])) continue;
    if (!is_hashable(current) || !are_indistinguishable(current, pairs[index + 1])) return false;
  }
  for (std::size_t index = 0; index < pairs.size(); index += 2) {
    machine.specials.read(*pairs[index].get_pointer<SpecialCell>());
  }
  return true;
}

std::optional<Value> MemoizedCall::find_result(std::span<const Value> arguments) {
  hash_ = hash_values(arguments, mix_hash(code_.get_bits(), link_.get_bits()), 0);
  if (hash_ == kUnhashable) return std::nullopt;
  const MemoCache::Set& set = machine_.memo_cache.get_set(hash_);
  for (std::size_t way = 0; way < MemoCache::kWayCount; ++way) {
    if (set.hashes[way] != hash_) continue;
    const std::span<const Value> entry = set.entries[way].get_elements();
    if (entry[kCodeField].is_identical(code_) && entry[kLinkField].is_identical(link_) &&
        std::ranges::equal(entry.subspan(kEntryFieldCount, arguments.size()), arguments,
                           [](Value a, Value b) { return are_indistinguishable(a, b); }) &&
        DependencyRecorder::check_dependencies(machine_, entry.subspan(kEntryFieldCount + arguments.size()))) {
      policy_.record_hit(static_cast<std::uint64_t>(entry[kStepCountField].get_number()));
      return entry[kResultField];
    }
  }
  // The computation may overwrite its frame, so the entry is begun now.
  scratch_start_ = machine_.scratch.get_size();
  machine_.scratch.push_all(std::array{code_, link_, Value(), Value()});
  machine_.scratch.push_all(arguments);
  start_unset_read_count_ = machine_.unset_read_count;
  recorder_.emplace(machine_);
  return std::nullopt;
}

void MemoizedCall::store_result(Value result) {
  policy_.record_miss();
  if (!recorder_) return;
  const std::uint64_t step_count = recorder_->count_steps();
  if (!recorder_->finish() || step_count <= MemoPolicy::kLookupCost ||
      machine_.unset_read_count != start_unset_read_count_ ||
      (recorder_->has_created_closures() && !is_hashable(result))) {
    machine_.scratch.truncate(scratch_start_);
    return;
  }
  const Value entry = machine_.scratch.pop_list(scratch_start_);
  entry.get_elements()[kResultField] = result;
  entry.get_elements()[kStepCountField] = Value::from_size(step_count);
  machine_.memo_cache.add_entry(hash_, entry);
}

}  // namespace kerf::scad
