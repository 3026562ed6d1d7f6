#pragma once

#include <cstdint>
#include <deque>
#include <vector>

#include "scad/runtime/heap.h"
#include "scad/syntax/symbol.h"

namespace kerf::scad {

/// The current binding of one `$` variable.
struct SpecialCell {
  Value value = Value::make_unset();
  /// The number of bindings that existed once this one was made.
  std::uint32_t binding_depth = 0;
  /// The last recording that logged a read of this binding.
  std::uint32_t recording_id = 0;
};

/// Dynamically scoped variables, by shallow binding: a read is one load, and a binding saves the value that it hides.
/// A recording finds out which outer bindings a computation reads, so that its result can be memoized.
class SpecialVariables {
 public:
  struct Recording {
    std::uint32_t id = 0;
    /// Bindings of a lower depth were made before the recording began.
    std::uint32_t min_inner_depth = 0;
    std::size_t log_start = 0;
  };

  /// The cell's address is stable.
  SpecialCell& get_cell(Symbol name) {
    SpecialCell*& cell = cells_by_name_[name];
    if (cell == nullptr) cell = &cells_.emplace_back();
    return *cell;
  }

  /// May return the unset marker.
  Value read(SpecialCell& cell) {
    if (cell.binding_depth < recording_.min_inner_depth && cell.recording_id != recording_.id) {
      read_log_.push_back({&cell, std::exchange(cell.recording_id, recording_.id)});
    }
    return cell.value;
  }

  void bind(SpecialCell& cell, Value value) {
    hidden_bindings_.push_back({&cell, cell});
    cell = {value, static_cast<std::uint32_t>(hidden_bindings_.size())};
  }

  std::size_t get_binding_count() const { return hidden_bindings_.size(); }

  /// Undoes bindings until `binding_count` are left.
  void unbind_to(std::size_t binding_count) {
    while (hidden_bindings_.size() > binding_count) {
      *hidden_bindings_.back().cell = hidden_bindings_.back().previous;
      hidden_bindings_.pop_back();
    }
  }

  /// Returns the enclosing recording, to be passed to `end_recording`.
  Recording begin_recording() {
    const auto depth = static_cast<std::uint32_t>(hidden_bindings_.size() + 1);
    return std::exchange(recording_, {++last_recording_id_, depth, read_log_.size()});
  }

  /// Call it after undoing the inner bindings. The result is valid until the next call.
  std::span<SpecialCell* const> end_recording(const Recording& outer) {
    dependencies_.clear();
    for (; read_log_.size() > recording_.log_start; read_log_.pop_back()) {
      dependencies_.push_back(read_log_.back().cell);
      read_log_.back().cell->recording_id = read_log_.back().previous_recording_id;
    }
    recording_ = outer;
    for (SpecialCell* cell : dependencies_) read(*cell);
    return dependencies_;
  }

  void mark_values(Heap& heap) const {
    for (const SpecialCell& cell : cells_) heap.mark_values({&cell.value, 1});
    for (const HiddenBinding& binding : hidden_bindings_) heap.mark_values({&binding.previous.value, 1});
  }

 private:
  struct HiddenBinding {
    SpecialCell* cell;
    SpecialCell previous;
  };

  struct LoggedRead {
    SpecialCell* cell;
    std::uint32_t previous_recording_id;
  };

  Recording recording_;
  std::vector<HiddenBinding> hidden_bindings_;
  std::vector<LoggedRead> read_log_;
  std::vector<SpecialCell*> dependencies_;
  std::uint32_t last_recording_id_ = 0;
  std::deque<SpecialCell> cells_;
  SymbolMap<SpecialCell*> cells_by_name_;
};

}  // namespace kerf::scad
