#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "kerf/dialect.h"
#include "kerf/export.h"
#include "kerf/model.h"

namespace kerf {

using ParameterValue = std::variant<bool, double, std::string, std::vector<double>>;

struct ParameterChoice {
  ParameterValue value;
  std::string label;
};

/// A variable that OpenSCAD's customizer shows.
struct Parameter {
  std::string name;
  std::string group;
  std::string description;
  ParameterValue default_value;
  /// For a number, or for each element of a list.
  std::optional<double> minimum, maximum, step;
  /// For a string.
  std::optional<int> max_length;
  /// If not empty, the values to choose from.
  std::vector<ParameterChoice> choices;
};

/// What may differ between evaluations of one `Script`.
struct ScriptInputs {
  /// New values for top-level variables of the main file, which need not be parameters. They override
  /// `LoadOptions::definitions`, and are not checked against a parameter's range.
  std::map<std::string, ParameterValue> values;
  double time = 0;  ///< `$t`
};

/// An OpenSCAD script with its libraries, parsed once and evaluated any number of times. Geometry that an earlier
/// evaluation has computed is reused. Copies are cheap, and any number of threads may use one script at once.
///
/// Every member that parses or evaluates throws `Error`, and applies `LoadOptions::timeout` anew.
class KERF_API Script {
 public:
  /// "-" is the standard input.
  static Script load(const std::filesystem::path& file, const LoadOptions& options = {});
  /// `file` names the source in messages, and other files are relative to its directory.
  static Script parse(std::string_view source, const std::filesystem::path& file = "-",
                      const LoadOptions& options = {});

  /// Never `Dialect::kAuto`.
  Dialect get_dialect() const;
  /// In source order, without the group "Hidden".
  std::vector<Parameter> get_parameters() const;
  /// Returns the parameters as the JSON of OpenSCAD's `.param` export.
  std::string format_parameters() const;
  /// Returns the literals that `LoadOptions` assigns to variables, by definitions and by a parameter set.
  std::map<std::string, ParameterValue> get_preset_values() const;
  /// Returns the values of a set in a file of OpenSCAD's customizer. Appends a warning for a missing set, and for each
  /// value that does not apply to this script.
  std::map<std::string, ParameterValue> read_parameter_set(const std::filesystem::path& file,
                                                           const std::string& set_name,
                                                           std::vector<Warning>& warnings) const;

  Model evaluate(const ScriptInputs& inputs = {}) const;
  /// Evaluates the script without computing geometry, and passes its `.csg` text to `write` in pieces, unless `write`
  /// is empty. The result has an empty solid, and its dependencies include the files that it would import.
  Model export_csg(const std::function<void(std::string_view)>& write, const ScriptInputs& inputs = {}) const;

 private:
  struct State;

  explicit Script(std::shared_ptr<const State> state) : state_(std::move(state)) {}

  std::shared_ptr<const State> state_;
};

}  // namespace kerf
