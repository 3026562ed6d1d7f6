// The forms of command line that resvg and rsvg-convert take, where they differ from kerf's own.
#pragma once

#include <filesystem>

#include "common/command_line.h"

namespace kerf::apps {

/// Returns the convention that the file name of `program_path` selects.
Convention get_convention(const std::filesystem::path& program_path);

/// Returns whether `input` can be read only once, so that its contents cannot be inspected in advance.
bool is_stream(const std::filesystem::path& input);

/// Returns whether `input` is rendered as SVG. resvg and rsvg-convert read nothing else.
bool is_drawing_input(const Options& options, const std::filesystem::path& input);

/// Spells out the short options that have two meanings. `-h` is the height if a number follows, and otherwise help.
/// `-d` and `-p` with a number are resolutions, unless another argument is the name of a script.
Arguments expand_ambiguous_options(Arguments arguments);

/// Fills in the inputs and outputs of `IN OUT`, and of the forms that imply the standard input or output.
/// `has_drawing_option` and `has_format` tell whether such options were given. Throws `std::runtime_error`.
void resolve_operands(Options& options, bool has_drawing_option, bool has_format);

}  // namespace kerf::apps
