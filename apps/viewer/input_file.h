#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "customizer.h"
#include "document.h"
#include "file_watcher.h"
#include "messages.h"
#include "renderer_pool.h"

namespace kerf::viewer {

/// A parsed script, and what the customizer shows of it.
struct ParsedScript {
  Script script;
  std::vector<Parameter> parameters;
};

/// One version of the input on disk, from which any number of documents are made. Use it on one thread.
class InputFile {
 public:
  explicit InputFile(std::shared_ptr<const apps::Options> options);

  /// Parses the input, if it is a script that has not been parsed yet. Returns null otherwise. Throws `Error`.
  std::shared_ptr<const ParsedScript> parse_script(MessageLog& log);
  /// Evaluates or loads the input, after `parse_script` has succeeded. Throws `Error`.
  std::shared_ptr<Document> make_document(const ScriptInputs& inputs, const PartFilter& filter, Size image_size,
                                          MessageLog& log);

  /// Returns the paths that the library has read or searched so far, also in calls that failed.
  const FileSet& get_dependencies() const { return dependencies_; }

 private:
  struct Evaluation {
    ScriptInputs inputs;
    Model model;
    MessageLog log;
  };

  /// Returns the model for `inputs`, which is the previous one if they have not changed.
  const Model& evaluate_model(const ScriptInputs& inputs, MessageLog& log);
  /// Calls `load` with the script's messages directed to `log`, and records the file that its error names.
  void run_logged(MessageLog& log, const std::function<void()>& load);

  std::shared_ptr<const apps::Options> options_;
  LoadOptions load_options_;
  std::shared_ptr<RendererPool> renderers_;
  FileSet dependencies_;
  std::shared_ptr<const ParsedScript> parsed_script_;
  std::optional<Evaluation> last_evaluation_;
};

/// Returns whether `file` is an OpenSCAD script, which has parameters and `$t`.
bool is_script_file(const std::filesystem::path& file);

/// Returns the file of `-p`, if the command line has one.
std::optional<std::filesystem::path> find_parameter_file_option(const apps::Options& options);

}  // namespace kerf::viewer
