#include "common/operands.h"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <format>
#include <stdexcept>
#include <string>
#include <string_view>
#include <system_error>

#include "common/file_format.h"

namespace kerf::apps {
namespace {

namespace fs = std::filesystem;

bool is_number(std::string_view text) {
  return !text.empty() && text.find_first_not_of("0123456789.") == std::string_view::npos;
}

/// Returns whether the second of two operands is an output rather than another input.
bool has_output_operand(const Options& options) {
  if (options.inputs.size() != 2 || !options.outputs.empty()) return false;
  if (options.convention != Convention::kKerf) return options.convention == Convention::kResvg;
  const fs::path& operand = options.inputs[1];
  std::error_code ignored;
  return operand == "-" || is_picture(operand) ||
         (is_drawing(options.inputs[0]) && !is_drawing(operand) && !fs::exists(operand, ignored));
}

/// Returns whether a drawing without an output goes to the standard output instead of the viewer.
bool implies_standard_output(const Options& options, bool has_format) {
  if (options.convention != Convention::kKerf) return options.convention == Convention::kRsvgConvert;
  if (options.inputs.size() != 1 || isatty(STDOUT_FILENO) != 0) return false;
  if (has_format) return true;
  struct stat status{};
  const bool is_redirected_to_file = fstat(STDOUT_FILENO, &status) == 0 && S_ISREG(status.st_mode);
  const bool has_display = std::getenv("DISPLAY") != nullptr || std::getenv("WAYLAND_DISPLAY") != nullptr;
  return is_stream(options.inputs[0]) || ((is_redirected_to_file || !has_display) && is_drawing(options.inputs[0]));
}

}  // namespace

Convention get_convention(const fs::path& program_path) {
  const std::string name = program_path.filename();
  if (name.starts_with("resvg")) return Convention::kResvg;
  return name.starts_with("rsvg-convert") ? Convention::kRsvgConvert : Convention::kKerf;
}

bool is_stream(const fs::path& input) {
  return input == "-" || input == "/dev/stdin" || input.parent_path() == "/dev/fd";
}

bool is_drawing_input(const Options& options, const fs::path& input) {
  return options.convention != Convention::kKerf || is_drawing(input);
}

Arguments expand_ambiguous_options(Arguments arguments) {
  const bool has_script = std::ranges::any_of(arguments, [](const std::string& argument) {
    return get_file_format(argument) == "scad" || get_file_format(argument) == "csg";
  });
  for (std::size_t index = 0; index < arguments.size() && arguments[index] != "--"; ++index) {
    std::string& argument = arguments[index];
    const std::string_view next = index + 1 < arguments.size() ? std::string_view(arguments[index + 1]) : "";
    if (argument == "-h" && (next.starts_with("./") || next.starts_with("..") || !is_number(next.substr(0, 1))))
      argument = "--help";
    if (has_script || !(argument.starts_with("-d") || argument.starts_with("-p"))) continue;
    const std::string value = argument.substr(2);
    if (is_number(value.empty() ? next : value))
      argument = std::format("--dpi-{}{}{}", argument[1] == 'd' ? 'x' : 'y', value.empty() ? "" : "=", value);
  }
  return arguments;
}

void resolve_operands(Options& options, bool has_drawing_option, bool has_format) {
  if (options.inputs.empty()) {
    const bool reads_standard_input = options.convention == Convention::kRsvgConvert ||
                                      ((has_drawing_option || has_format) && isatty(STDIN_FILENO) == 0);
    if (!reads_standard_input) throw std::runtime_error("INPUT is required");
    options.inputs = {"-"};
  }
  if (has_output_operand(options)) {
    options.outputs = {options.inputs.back()};
    options.inputs.pop_back();
  }
  if (options.outputs.empty() && implies_standard_output(options, has_format)) options.outputs = {"-"};
  if (options.outputs.empty() && options.convention == Convention::kResvg)
    throw std::runtime_error("expected an input and then an output file, or -c for the standard output");
}

}  // namespace kerf::apps
