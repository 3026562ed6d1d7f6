#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "kerf/model.h"
#include "kerf/renderer.h"

namespace kerf::fuzz {

/// Processes one fuzzer input. Each target defines this function, which may throw only `Error`.
void process_input(std::string_view bytes);

/// Writes `bytes` to the file `name` in this process's temporary directory, and returns its path.
std::filesystem::path write_input_file(std::string_view name, std::string_view bytes);

/// Returns the CPU renderer that all inputs share.
Renderer& get_renderer();

/// Renders `model` into a 24x16 frame.
void render_model(const Model& model);

/// Parses and renders `csg`, which may import files from `write_input_file`.
void render_csg(std::string_view csg);

/// Renders the file `name` from `write_input_file` as a direct input, and then through `import`.
void render_directly_and_imported(const std::string& name);

}  // namespace kerf::fuzz
