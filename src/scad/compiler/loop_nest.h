// Finds nested loops whose output has a size that is known before they run, so that one over the memory budget can be
// refused at once. An inner loop belongs to the nest if it runs first and unconditionally, over invariant elements.
#pragma once

#include <cstddef>

#include "scad/syntax/syntax_tree.h"

namespace kerf::scad {

struct LoopNestLevel {
  /// Whether each iteration of this loop repeats an inner loop with the same iteration count.
  bool has_inner_loop = false;
  /// For an innermost loop, a lower bound on the memory that each iteration retains.
  std::size_t bytes_per_iteration = 0;
};

/// `loop` is a `for` generator or statement, and `variable` is one of its arguments.
LoopNestLevel analyze_loop_nest(const SyntaxNode& loop, const SyntaxNode& variable);

}  // namespace kerf::scad
