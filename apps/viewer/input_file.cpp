#include "input_file.h"

#include <utility>

#include "common/file_format.h"
#include "kerf/import_error.h"

namespace kerf::viewer {
namespace {

namespace fs = std::filesystem;

/// A script has a single message callback, but other threads evaluate it too. Their messages are discarded.
constinit thread_local MessageLog* current_log = nullptr;

}  // namespace

bool is_script_file(const fs::path& file) {
  return apps::get_file_format(file) == "scad" || file == "-";
}

std::optional<fs::path> find_parameter_file_option(const apps::Options& options) {
  const std::vector<std::string>& arguments = options.load.openscad_arguments;
  std::optional<fs::path> file;
  for (std::size_t i = 1; i < arguments.size(); ++i) {
    if (arguments[i - 1] == "-p") file = arguments[i];
  }
  return file;
}

InputFile::InputFile(std::shared_ptr<const apps::Options> options)
    : options_(std::move(options)),
      load_options_(options_->load),
      renderers_(std::make_shared<RendererPool>(options_->device, options_->tuning)),
      dependencies_{options_->inputs[0]} {
  if (const std::optional<fs::path> file = find_parameter_file_option(*options_)) dependencies_.insert(*file);
  load_options_.on_library_lookup = [this](const fs::path& file) { dependencies_.insert(file); };
  load_options_.on_openscad_message = [](std::string_view line) {
    if (current_log != nullptr && !line.empty()) current_log->add_script_line(line);
  };
}

void InputFile::run_logged(MessageLog& log, const std::function<void()>& load) {
  current_log = &log;
  const std::unique_ptr<MessageLog, void (*)(MessageLog*)> guard(&log, [](MessageLog*) { current_log = nullptr; });
  try {
    load();
  } catch (const Error& error) {
    if (!error.place().file.empty()) dependencies_.insert(error.place().file);
    if (const auto* import_error = dynamic_cast<const ImportError*>(&error))
      dependencies_.insert(import_error->get_file());
    throw;
  }
}

std::shared_ptr<const ParsedScript> InputFile::parse_script(MessageLog& log) {
  if (parsed_script_ || !is_script_file(options_->inputs[0])) return nullptr;
  run_logged(log, [&] {
    const Script script = Script::load(options_->inputs[0], load_options_);
    parsed_script_ = std::make_shared<const ParsedScript>(script, script.get_parameters());
  });
  return parsed_script_;
}

const Model& InputFile::evaluate_model(const ScriptInputs& inputs, MessageLog& log) {
  if (last_evaluation_ && last_evaluation_->inputs.values == inputs.values &&
      last_evaluation_->inputs.time == inputs.time) {
    log = last_evaluation_->log;
    return last_evaluation_->model;
  }
  Model model;
  run_logged(log, [&] {
    model = parsed_script_ ? parsed_script_->script.evaluate(
                                 {select_applicable_values(inputs.values, parsed_script_->parameters), inputs.time})
                           : load_model(options_->inputs[0], load_options_);
  });
  dependencies_.insert(model.dependencies.begin(), model.dependencies.end());
  dependencies_.insert(model.missing_files.begin(), model.missing_files.end());
  for (const Warning& warning : model.warnings) log.add_warning(warning);
  return last_evaluation_.emplace(inputs, std::move(model), log).model;
}

std::shared_ptr<Document> InputFile::make_document(const ScriptInputs& inputs, const PartFilter& filter,
                                                   Size image_size, MessageLog& log) {
  const fs::path& input = options_->inputs[0];
  if (is_drawing(input)) {
    Svg svg;
    run_logged(log, [&] { svg = load_svg(input, options_->svg); });
    dependencies_.insert(svg.linked_files.begin(), svg.linked_files.end());
    for (const Warning& warning : svg.warnings) log.add_warning(warning);
    if (svg.drawing.empty()) log.add_warning({"the drawing is empty", {input.string()}});
    return std::make_shared<Document>(renderers_->acquire_renderer(), *options_, svg);
  }
  const Model& model = evaluate_model(inputs, log);
  auto document = std::make_shared<Document>(renderers_->acquire_renderer(), *options_, model, filter, image_size);
  if (!document->get_bounds() && filter.empty()) log.add_warning({"the model is empty", {input.string()}});
  return document;
}

}  // namespace kerf::viewer
