#pragma once

#include <span>
#include <string>
#include <vector>

#include "scad/runtime/machine.h"

namespace kerf::scad {

struct MatchedArgument {
  static constexpr std::size_t kNoParameter = SIZE_MAX;

  /// Empty for a surplus positional argument.
  Symbol name;
  std::size_t parameter_index;
  /// The position among the call's arguments.
  std::size_t argument_index;
  const SyntaxNode* value;
};

struct ArgumentMatch {
  /// In the order of evaluation. Of several arguments for one name, only the last is here.
  std::vector<MatchedArgument> arguments;
  /// To be given at each call.
  std::vector<std::string> warnings;
};

/// Matches a kArguments with `parameters`, of which only the first `positional_count` may be given by position.
ArgumentMatch match_arguments(const Machine& machine, const SyntaxNode& arguments, std::span<const Symbol> parameters,
                              std::size_t positional_count);

}  // namespace kerf::scad
