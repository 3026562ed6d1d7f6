#pragma once

#include <string_view>
#include <unordered_map>

#include "scad/runtime/machine.h"

namespace kerf::scad {

/// Builds an object on the scratch stack. Keys keep the order of their first insertion.
class ObjectBuilder {
 public:
  explicit ObjectBuilder(Machine& machine) : machine_(machine), start_(machine.scratch.get_size()) {}

  ObjectBuilder& set_member(std::string_view key, Value value) {
    machine_.safepoint.poll();
    if (const auto existing = value_indices_.find(key); existing != value_indices_.end()) {
      machine_.scratch.set_value(existing->second, value);
      return *this;
    }
    const Value key_string = machine_.heap.create_string(key);
    machine_.scratch.push_all(std::array{key_string, value});
    value_indices_[key_string.get_text()] = machine_.scratch.get_size() - 1;
    return *this;
  }

  void erase_member(std::string_view key) {
    const auto existing = value_indices_.find(key);
    if (existing == value_indices_.end()) return;
    machine_.scratch.set_value(existing->second, Value::make_unset());
    value_indices_.erase(existing);
  }

  Value finish() {
    const std::span<const Value> members = machine_.scratch.pop_list(start_).get_elements();
    for (std::size_t index = 0; index < members.size(); index += 2) {
      if (!members[index + 1].is_unset()) machine_.scratch.push_all(members.subspan(index, 2));
    }
    return machine_.scratch.pop_list(start_, Value::Tag::kObject);
  }

 private:
  Machine& machine_;
  std::size_t start_;
  std::unordered_map<std::string_view, std::size_t> value_indices_;
};

}  // namespace kerf::scad
