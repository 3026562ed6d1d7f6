#pragma once

#include "scad/runtime/value.h"
#include "scad/syntax/syntax_tree.h"

namespace kerf::scad {

/// What the runtime knows of a function or module. The compiler derives from it.
struct CallableSyntax {
  /// A kFunctionLiteral, kFunctionDefinition or kModuleDefinition.
  const SyntaxNode* syntax = nullptr;
};

/// The fields of a function value.
struct Closure {
  explicit Closure(Value function)
      : code(function.get_elements()[0].get_pointer<CallableSyntax>()), link(function.get_elements()[1]) {}

  CallableSyntax* code;
  /// To the frame in which the literal was evaluated.
  Value link;
};

}  // namespace kerf::scad
