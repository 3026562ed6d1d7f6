#pragma once

namespace kerf {

/// A CSG operation. A difference subtracts every later operand from the first.
enum class Boolean { kUnion, kDifference, kIntersection };

}  // namespace kerf
