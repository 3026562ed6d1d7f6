#include "support.h"

#include <cstdint>
#include <fstream>
#include <optional>

#include "kerf/error.h"
#include "kerf/limits.h"
#include "kerf/model.h"
#include "kerf/threads.h"
#include "support/io/temporary_directory.h"

namespace kerf::fuzz {
namespace {

const std::filesystem::path& get_input_directory() {
  static const TemporaryDirectory directory;
  return directory.get_path();
}

}  // namespace

void render_model(const Model& model) {
  get_renderer().set_solid(model.solid);
  Camera camera;
  if (const std::optional<Bounds> bounds = get_renderer().bounds()) camera.view_all(*bounds, 1.5, true);
  get_renderer().draw(camera, {.width = 24, .height = 16});
}

std::filesystem::path write_input_file(std::string_view name, std::string_view bytes) {
  std::filesystem::path file = get_input_directory() / name;
  // Some file systems flush to disk when an existing file is truncated and rewritten.
  std::filesystem::remove(file);
  std::ofstream(file, std::ios::binary) << bytes;
  return file;
}

Renderer& get_renderer() {
  static Renderer renderer(DeviceChoice::kCpu);
  return renderer;
}

void render_csg(std::string_view csg) {
  render_model(parse_model(csg, get_input_directory() / "model.csg", {.confine = true}));
}

void render_directly_and_imported(const std::string& name) {
  try {
    render_model(load_model(get_input_directory() / name, {.confine = true}));
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch)
    // `import` may accept what a direct input does not.
  }
  render_csg("import(\"" + name + "\");");
}

}  // namespace kerf::fuzz

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const kerf::ThreadLimit thread_limit(1);
  // A slow input is not a bug, but it lowers fuzzing throughput. With this limit, libFuzzer's own timeout reports only
  // code that never checks the deadline.
  const kerf::TimeLimit time_limit(kerf::Deadline::after(0.5));
  try {
    kerf::fuzz::process_input({reinterpret_cast<const char*>(data), size});
  } catch (const kerf::Error&) {  // NOLINT(bugprone-empty-catch)
    // Rejecting an input is correct behavior.
  }
  return 0;
}
