#include "scad/nodes/node_arguments.h"

#include <format>

#include "kerf/error.h"

namespace kerf::scad {
namespace {

[[noreturn]] void throw_wrong_type(std::string_view name, std::string_view expected, const NodeArgument& argument) {
  constexpr std::string_view kTypeNames[] = {"undef", "a Boolean", "a number", "a string", "a list", "a list of lists"};
  throw Error(std::format("'{}' must be {}, got {}", name, expected, kTypeNames[std::to_underlying(argument.type)]));
}

}  // namespace

const NodeArgument* NodeArguments::find(Key key) const {
  const NodeArgument* match = nullptr;
  int position = 0;
  for_each_argument(words_, [&](const NodeArgument& argument) {
    const bool is_match = argument.get_name().empty() ? position++ == key.position : argument.get_name() == key.name;
    if (is_match && match == nullptr) match = &argument;
  });
  return match != nullptr && match->type != NodeArgument::Type::kUndefined ? match : nullptr;
}

double NodeArguments::get_number(Key key, double fallback) const {
  const NodeArgument* argument = find(key);
  if (argument == nullptr) return fallback;
  if (argument->type > NodeArgument::Type::kNumber) throw_wrong_type(key.name, "a number", *argument);
  return argument->get_numbers()[0];
}

std::string NodeArguments::get_text(Key key, std::string_view fallback) const {
  const NodeArgument* argument = find(key);
  if (argument == nullptr) return std::string(fallback);
  if (argument->type != NodeArgument::Type::kText) throw_wrong_type(key.name, "a string", *argument);
  return std::string(argument->get_text());
}

std::vector<std::span<const double>> NodeArguments::get_rows(Key key) const {
  std::vector<std::span<const double>> rows;
  if (const NodeArgument* argument = find(key)) {
    rows.reserve(argument->row_count);
    std::uint32_t row_start = 0;
    for (const std::uint32_t row_end : argument->get_row_ends()) {
      rows.push_back(argument->get_numbers().subspan(row_start, row_end - row_start));
      row_start = row_end;
    }
  }
  return rows;
}

}  // namespace kerf::scad
