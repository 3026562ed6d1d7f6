#pragma once

#include <map>
#include <string>
#include <vector>

#include "kerf/script.h"

namespace kerf::viewer {

using ParameterValues = std::map<std::string, ParameterValue>;

/// Returns those of `values` that name one of `parameters`, and have its type or are among its choices.
ParameterValues select_applicable_values(const ParameterValues& values, const std::vector<Parameter>& parameters);

/// The increments of a numeric parameter that is being dragged.
struct NumberGrid {
  /// Without a declared step, the step is the last decimal place of the default value and of the range.
  explicit NumberGrid(const Parameter& parameter);

  /// Returns the value `step_count` steps from `start`, without binary rounding residue.
  double add_steps(double start, double step_count) const;

  double step = 1;
};

/// A script's parameters, and the values that the user has given them.
class Customizer {
 public:
  /// Replaces the parameters. The user's values are kept, also those of parameters that are absent for now.
  void set_parameters(std::vector<Parameter> parameters, ParameterValues preset_values);
  const std::vector<Parameter>& get_parameters() const { return parameters_; }

  /// Returns the user's value, or else that of the command line, or else the script's.
  const ParameterValue& get_value(const Parameter& parameter) const;
  void set_value(const Parameter& parameter, const ParameterValue& value);
  /// Gives each parameter its entry in `values`, or else the script's value.
  void replace_values(const ParameterValues& values);

  /// Returns the values that differ from those of the script and the command line.
  const ParameterValues& get_user_values() const { return user_values_; }
  /// Returns the value of every parameter.
  ParameterValues collect_values() const;
  /// Returns the "NAME=VALUE" arguments of `-D` that reproduce the current model. `definitions` are the command line's.
  std::vector<std::string> make_definitions(std::vector<std::string> definitions, double time) const;

 private:
  std::vector<Parameter> parameters_;
  ParameterValues preset_values_;
  ParameterValues user_values_;
};

/// Returns a `-D` option for each of `definitions`, quoted for a POSIX shell.
std::string format_definition_options(const std::vector<std::string>& definitions);

}  // namespace kerf::viewer
