#include "output_files.h"

#include <cerrno>
#include <cmath>
#include <cstdio>
#include <functional>
#include <system_error>
#include <utility>

namespace kerf::viewer {
namespace {

namespace fs = std::filesystem;

/// Exclusive creation keeps other processes from taking the path before `write` replaces the file.
fs::path write_numbered_file(const apps::Options& options, const std::string& extension,
                             const std::function<void(const fs::path&)>& write) {
  fs::path path;
  for (int number = 1;; ++number) {
    path = options.inputs[0].stem().string() + '-' + std::to_string(number) + extension;
    if (std::FILE* file = std::fopen(path.c_str(), "wxe")) {
      std::fclose(file);
      break;
    }
    if (errno != EEXIST) throw Error("cannot write: " + std::generic_category().message(errno), {path.string()});
  }
  try {
    write(path);
  } catch (...) {
    fs::remove(path);
    throw;
  }
  return path;
}

bool has_transparent_background(const apps::Options& options) {
  return options.background ? options.background->alpha < 1 : is_drawing(options.inputs[0]);
}

ImageView<Pixel> crop_to_page(const ImageView<Pixel>& image, const Rectangle& page_pixels) {
  const Rectangle visible = page_pixels.intersection(Rectangle::at(0, 0, image.width, image.height));
  if (visible.width() < 1 || visible.height() < 1) throw Error("cannot save: the page is outside the view");
  const auto round_to_int = [](double coordinate) { return static_cast<int>(std::lround(coordinate)); };
  return {&image.at(round_to_int(visible.left), round_to_int(visible.top)),
          round_to_int(visible.right) - round_to_int(visible.left),
          round_to_int(visible.bottom) - round_to_int(visible.top), image.stride, image.owner};
}

}  // namespace

fs::path save_image(const apps::Options& options, const ViewState& view) {
  ImageView<Pixel> image = render_frame(view, view.frame).color;
  if (const std::optional<Rectangle>& page = view.document->get_page())
    image = crop_to_page(image, page->mapped(view.get_page_to_pixels()));
  return write_numbered_file(
      options, ".png", [&](const fs::path& path) { write_png(path, image, has_transparent_background(options)); });
}

fs::path save_animation(const apps::Options& options, const ViewState& view, const Script& script, ScriptInputs inputs,
                        const PartFilter& filter, const Animation& animation, const std::string& extension) {
  return write_numbered_file(options, extension, [&](const fs::path& path) {
    PictureWriter writer(path, {view.frame.width, view.frame.height, has_transparent_background(options),
                                animation.frame_count, animation.frames_per_second});
    Renderer renderer(options.device, options.tuning);
    renderer.expect_frames(animation.frame_count);
    Camera camera = view.camera;
    std::optional<Camera> script_camera = view.document->get_script_camera();
    for (int frame_index = 0; frame_index < animation.frame_count; ++frame_index) {
      inputs.time = static_cast<double>(frame_index) / animation.frame_count;
      const Model model = script.evaluate(inputs);
      follow_script_camera(camera, std::exchange(script_camera, model.camera), model.camera);
      renderer.set_solid(apply_part_filter(model, filter).solid, options.scheme, view.section);
      renderer.draw(camera, view.frame);
      writer.add(renderer.read().color);
    }
  });
}

fs::path export_with_openscad(const apps::Options& options, const std::vector<std::string>& definitions,
                              const std::string& extension) {
  if (options.load.confine) throw Error("cannot export under --confine, because OpenSCAD would not be confined");
  return write_numbered_file(options, extension, [&](const fs::path& path) {
    // An absolute path cannot be mistaken for an option.
    std::vector<std::string> arguments{fs::absolute(options.inputs[0]), "-o", fs::absolute(path)};
    for (const std::string& definition : definitions) arguments.insert(arguments.end(), {"-D", definition});
    if (const int status = run_openscad(arguments); status != 0) {
      throw Error("OpenSCAD exited with status " + std::to_string(status) + "; its messages are in the terminal",
                  {path.string()});
    }
  });
}

}  // namespace kerf::viewer
