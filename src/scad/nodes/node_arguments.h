#pragma once

#include <algorithm>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "scad/runtime/csg_graph.h"

namespace kerf::scad {

/// Typed access to the arguments of one node. Getters treat `undef` as absent, and throw `Error` for the wrong type.
class NodeArguments {
 public:
  /// An argument's name, and its index among the unnamed arguments if a `.csg` file may omit the name.
  struct Key {
    Key(const char* key_name, int key_position = -1) : name(key_name), position(key_position) {}
    std::string_view name;
    int position;
  };

  explicit NodeArguments(const CsgNode& node) : words_(node.arguments->words) {}

  bool contains(Key key) const { return find(key) != nullptr; }
  double get_number(Key key, double fallback) const;
  bool get_flag(Key key) const { return get_number(key, 0) != 0; }
  std::string get_text(Key key, std::string_view fallback = {}) const;
  /// Empty for a value of another type.
  std::string_view find_text(Key key) const {
    const NodeArgument* argument = find(key);
    return argument != nullptr && argument->type == NodeArgument::Type::kText ? argument->get_text() : "";
  }
  /// A list's leading elements, or one number repeated. The remaining elements come from `fallback`.
  template <class Vector>
  Vector get_vector(Key key, Vector fallback) const {
    const NodeArgument* argument = find(key);
    if (argument == nullptr) return fallback;
    if (argument->type != NodeArgument::Type::kNumbers) return Vector(get_number(key, 0));
    const std::span<const double> numbers = argument->get_numbers();
    for (int i = 0; i < std::min<int>(Vector::length(), numbers.size()); ++i) fallback[i] = numbers[i];
    return fallback;
  }
  /// A list of lists. Empty for any other value, since OpenSCAD passes on whatever a script gave.
  std::vector<std::span<const double>> get_rows(Key key) const;

 private:
  const NodeArgument* find(Key key) const;

  PackedArguments words_;
};

}  // namespace kerf::scad
