#pragma once

#include "scad/runtime/machine.h"

namespace kerf::scad {

/// `*` of two lists: a dot product or a matrix product. Operands that do not fit warn and give `undef`.
Value multiply_lists(Machine& machine, const SyntaxNode& site, std::span<const Value> left,
                     std::span<const Value> right);

}  // namespace kerf::scad
