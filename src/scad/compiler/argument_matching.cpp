#include "scad/compiler/argument_matching.h"

#include <algorithm>
#include <unordered_map>

namespace kerf::scad {
namespace {

/// Whether one argument may see the side effects or the `$` binding of another.
bool is_order_observable(std::span<const MatchedArgument> arguments) {
  std::size_t call_count = 0;
  bool has_special = false;
  bool has_non_literal = false;
  for (const MatchedArgument& argument : arguments) {
    call_count += argument.value->has_flag(SyntaxNode::kHasCall) ? 1 : 0;
    has_special |= argument.name.is_special();
    has_non_literal |= argument.value->has_flag(SyntaxNode::kIsNotLiteral);
  }
  return call_count > 1 || (has_special && has_non_literal && arguments.size() > 1);
}

/// 2021.01 evaluates arguments in the iteration order of a libstdc++ hash table of their names, which is mostly the
/// reverse of the source order. So `f(r = g(), $fn = 8)` calls `g` with that `$fn`.
void sort_into_2021_order(std::vector<MatchedArgument>& arguments) {
  std::unordered_map<std::string_view, MatchedArgument> table;
  for (const MatchedArgument& argument : arguments) table.emplace(argument.name.get_text(), argument);
  arguments.clear();
  for (const auto& [name, argument] : table) arguments.push_back(argument);
}

}  // namespace

ArgumentMatch match_arguments(const Machine& machine, const SyntaxNode& arguments, std::span<const Symbol> parameters,
                              std::size_t positional_count) {
  ArgumentMatch match;
  match.arguments.reserve(8);
  const auto find_argument = [&](Symbol name) {
    return std::ranges::find(match.arguments, name, &MatchedArgument::name);
  };
  std::size_t position = 0;
  std::size_t argument_index = 0;
  bool has_surplus = false;
  for (const SyntaxNode& syntax : arguments) {
    machine.safepoint.poll_at(syntax.location);
    MatchedArgument argument{syntax.get_argument_name(), MatchedArgument::kNoParameter, argument_index++,
                             &syntax.get_argument_value()};
    if (argument.name.is_empty()) {
      while (machine.is_development_dialect && position < positional_count &&
             find_argument(parameters[position]) != match.arguments.end()) {
        ++position;
      }
      if (position == positional_count) {
        if (!std::exchange(has_surplus, true)) match.warnings.emplace_back("Too many unnamed arguments supplied");
        if (machine.is_development_dialect) match.arguments.push_back(argument);
        continue;
      }
      argument.name = parameters[position++];
    }
    if (const auto parameter = std::ranges::find(parameters, argument.name); parameter != parameters.end()) {
      argument.parameter_index = parameter - parameters.begin();
    } else if (!argument.name.get_text().starts_with('$')) {
      match.warnings.push_back(std::format("variable {} not specified as parameter", argument.name));
    }
    if (const auto earlier = find_argument(argument.name); earlier == match.arguments.end()) {
      match.arguments.push_back(argument);
    } else {
      if (syntax.kind == SyntaxKind::kAssignment || machine.is_development_dialect) {
        match.warnings.push_back(std::format("argument {} supplied more than once", argument.name));
      }
      *earlier = argument;
    }
  }
  if (!machine.options.checks_parameters) match.warnings.clear();
  if (!machine.is_development_dialect && is_order_observable(match.arguments)) sort_into_2021_order(match.arguments);
  return match;
}

}  // namespace kerf::scad
