// Declares the options to CLI11, and checks their combinations.
#include "common/command_line.h"

#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <format>
#include <iterator>
#include <map>
#include <memory>
#include <stdexcept>
#include <string_view>
#include <system_error>

#include <CLI/CLI.hpp>

#include "common/diagnostics.h"
#include "common/drawing_options.h"
#include "common/file_format.h"
#include "common/operands.h"
#include "common/option_parser.h"
#include "common/option_values.h"
#include "kerf/memory.h"

namespace kerf::apps {
namespace {

namespace fs = std::filesystem;

constexpr const char* kModelGroup = "Models";
constexpr const char* kOutputFormats = ".png, .jpg, .webp, .apng, .gif, .csg, .echo or .param";
constexpr const char* kExamples = R"(Examples:
  kerf part.scad
  kerf part.scad -o part.png -D width=20 --imgsize=1920,1080 --view=axes,scales
  kerf plot.svg -o plot.png --width=2048
  kerf -w 64 -h 64 -b white icon.svg icon.webp
  kerf icons/*.svg parts/*.stl -o 'out/{stem}.png'
  kerf parts -o 'thumbnails/{dir}/{name}.png' --update)";

std::map<std::string, Look> make_look_table() {
  return {{"plain", Look::kPlain}, {"studio", Look::kStudio}, {"heat", Look::kHeat}};
}

std::map<std::string, DeviceChoice> make_device_table() {
  return {{"auto", DeviceChoice::kAuto}, {"cpu", DeviceChoice::kCpu}, {"cuda", DeviceChoice::kCuda}};
}

/// The option values that `apply_raw_values` converts to members of `Options`.
struct RawValues {
  int square_size = 0;
  std::string background;
  std::string image_size = "512,512";
  std::string camera;
  std::string projection = "p";
  std::string scheme = "Cornfield";
  std::vector<std::string> view_lists;
  std::string look = "plain";
  std::string section;
  std::string sheet;
  std::string device = "auto";
  std::string dialect = "auto";
  std::string shard = "1/1";
  std::string max_memory;
};

/// Prints an option's value type without its constraints, which only a usage error reports.
class CompactHelpFormatter : public CLI::Formatter {
  std::string make_option_opts(const CLI::Option* option) const override {
    // CLI11 appends each constraint after a colon. In "[:", the colon is part of the type.
    std::string type = option->get_type_name();
    if (!type.contains("[:")) type = type.substr(0, type.find(':'));
    return option->get_type_size() == 0 ? "" : type == "INT" ? " N" : type == "FLOAT" ? " X" : " " + type;
  }
};

/// Lets `option` occur many times. Each occurrence takes one value, so that it never consumes an input path.
CLI::Option* make_repeatable(CLI::Option* option) {
  return option->allow_extra_args(false)->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
}

void add_general_options(CLI::App& app, Options& options, RawValues& raw) {
  app.add_option("INPUT", options.inputs,
                 "Scripts (.scad, .csg), meshes (.stl, .3mf, .obj, .off, .amf, .ply, .gltf, .glb), .dxf or SVG files, "
                 "directories of them, or - for the standard input")
      ->type_name("")
      ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
  make_repeatable(app.add_option("-o,--output", options.outputs,
                                 std::format("A {} file, or - for the standard output; {{dir}}, {{stem}} and {{name}} "
                                             "are the input's. If omitted, the viewer opens",
                                             kOutputFormats))
                      ->type_name("FILE"));
  app.add_flag("-c")->description("Write to the standard output");
  app.add_option("-f,--format,--export-format", options.export_format,
                 "png, jpeg, webp, csg, echo or param, whatever the extension")
      ->type_name("NAME");
  app.add_option("--size", raw.square_size, "Fit any input within N by N pixels")
      ->check(CLI::Range(1, FrameOptions::kMaxSize));
  app.add_flag("-q,--quiet", options.quiet, "Print only errors");
  app.add_flag("--strict", options.strict, "Fail an input that has a warning of kerf's, and write nothing");
  app.add_flag("--update", options.update, "Skip an input if its files, the options and its outputs are unchanged");
  app.add_option("-b,--background,--background-color", raw.background, "A CSS color, or transparent")
      ->type_name("COLOR");
  app.add_flag("--trim", options.trim, "Fit a model's silhouette to the image, or crop a drawing to its content");
  app.add_option("--dpi")
      ->description("Pixels per inch, for a drawing's physical units (96); recorded in PNG and JPEG")
      ->type_name("X");
  app.add_option("--compression", options.picture.compression_level,
                 "A zlib level for PNG, 0 to 9: slower than the default")
      ->check(CLI::Range(0, 9));
  app.add_option("--quality", options.picture.quality, "1 to 100, for JPEG (90) and WebP (lossless)")
      ->check(CLI::Range(1, 100));
  make_repeatable(app.add_option("--use-fonts-dir,--use-font-file", options.fonts.paths, "Also use these fonts")
                      ->type_name("PATH"));
  app.add_flag("--skip-system-fonts")->description("Use no installed fonts");
}

void add_model_options(CLI::App& app, Options& options, RawValues& raw) {
  app.option_defaults()->group(kModelGroup);
  make_repeatable(
      app.add_option("-D", options.load.definitions, "Assign a variable of a .scad file")->type_name("NAME=VALUE"));
  app.add_option("--imgsize", raw.image_size, "Width and height in pixels (512,512)")->type_name("W,H");
  app.add_option("--camera", raw.camera, "front, top and so on; tx,ty,tz,rx,ry,rz,distance; or eye x,y,z,target x,y,z")
      ->type_name("VIEW");
  app.add_option("--projection", raw.projection, "Perspective (the default) or orthographic")
      ->check(CLI::IsMember({"p", "perspective", "o", "ortho", "orthogonal", "orthographic"}).description(""))
      ->type_name("p|o");
  app.add_flag("--viewall", options.view_all, "Fit the model in the image (the default without --camera)");
  app.add_flag("--autocenter", options.auto_center, "With --viewall, look at the model's center");
  app.add_option("--colorscheme", raw.scheme, "An OpenSCAD color scheme, or its .json file (Cornfield)")
      ->type_name("NAME");
  app.add_option("--samples", options.frame.samples, "Samples per edge pixel; 1 disables antialiasing")
      ->check(CLI::Range(1, FrameOptions::kMaxSamples));
  make_repeatable(app.add_option("--view", raw.view_lists, "Any of axes,scales,crosshairs,edges,wireframe,hatching")
                      ->type_name("LIST"));
  app.add_option("--look", raw.look, "plain, studio, or heat (a heat map of the trace cost)")
      ->check(CLI::IsMember(make_look_table()).description(""))
      ->type_name("NAME");
  app.add_option("--section", raw.section, "Section plane: x, y, z or a normal, as in z or -x:2.5")
      ->type_name("SIDE[:AT]");
  app.add_flag("--smooth", options.load.smooth, "Render spheres and cylinders without facets");
  const CLI::Range frame_count_range(1, 100000);
  CLI::Option* turntable = app.add_option("--turntable", options.turntable_frame_count,
                                          "N frames of one rotation about z: numbered, or in one .gif or .apng")
                               ->check(frame_count_range);
  app.add_option("--animate", options.animation_frame_count, "N frames with $t in [0, 1), written as for --turntable")
      ->check(frame_count_range)
      ->excludes(turntable);
  app.add_option("--fps", options.picture.frames_per_second, "Frames per second of a .gif or .apng (20)")
      ->check(CLI::Range(0.1, 1000.0));
  app.add_option("--depth", options.depth_output, "Also write depths, as a NumPy array")->type_name("FILE");
  app.add_option("--normals", options.normals_output, "Also write normals, as a NumPy array")->type_name("FILE");
  app.add_option("--ids", options.ids_output, "Also write shape ids, as a NumPy array")->type_name("FILE");
  app.add_option("--sheet", raw.sheet, "Labeled views in one image, as in front,top,right,diagonal; or all")
      ->type_name("LIST")
      ->excludes("--camera", "--depth", "--normals", "--ids");
  app.add_flag("--dimensions", options.has_dimensions, "With --sheet, show the overall dimensions")->needs("--sheet");
}

/// Adds the remaining options that tools pass to OpenSCAD when they request an image.
void add_openscad_options(CLI::App& app, Options& options, RawValues& raw) {
  app.option_defaults()->group(kModelGroup);
  const auto add_forwarded_option = [&](const std::string& name, const std::string& help, const std::string& type) {
    const auto append_values = [&options, name](const std::vector<std::string>& values) {
      for (const std::string& value : values)
        options.load.openscad_arguments.insert(options.load.openscad_arguments.end(), {name, value});
    };
    return make_repeatable(
        app.add_option_function<std::vector<std::string>>(name, append_values, help)->type_name(type));
  };
  add_forwarded_option("-p", "A customizer parameter file", "FILE");
  add_forwarded_option("-P", "A parameter set in the file of -p", "NAME");
  app.add_option("-d", options.dependencies_output, "Write the image's dependencies, as a make rule")
      ->type_name("FILE");
  app.add_flag("--hardwarnings", options.load.hard_warnings, "Fail on a script's warnings");
  app.add_option("--dialect", raw.dialect, "Evaluate as OpenSCAD 2021.01 or as its development version (auto)")
      ->check(CLI::IsMember({"auto", "2021", "dev"}).description(""))
      ->type_name("auto|2021|dev");
  app.add_flag("--render")->description("Draw the solid that OpenSCAD would export, with $preview false");
  // The empty group hides the following options, to keep the help short.
  for (const char* name : {"-m", "--check-parameters", "--check-parameter-ranges", "--trace-depth"})
    add_forwarded_option(name, "", "")->group("");
  app.add_flag("--preview")->group("");
  app.add_flag("--throwntogether")->description("Draw every operand whole, and back faces in magenta");
  // These tune OpenSCAD's own geometry and exports. kerf always has the features that --enable names.
  for (const char* name :
       {"--csglimit", "--enable", "--backend", "--summary", "--summary-file", "-O", "--trace-usermodule-parameters"})
    make_repeatable(app.add_option(name))->group("");
  app.add_option("--animate_sharding", raw.shard)->group("");
}

void add_safety_options(CLI::App& app, Options& options, RawValues& raw) {
  app.option_defaults()->group("Safety");
  app.add_option("--timeout", options.timeout_seconds, "Fail an input after X seconds")->check(CLI::PositiveNumber);
  app.add_option("--max-memory", raw.max_memory, "The memory limit, such as 500M or 4G (half of what is available)")
      ->type_name("SIZE");
  app.add_flag("--confine", options.load.confine, "Restrict a model to its directory and OpenSCAD's libraries");
  make_repeatable(app.add_option("--allow-dir", options.svg.allowed_folders, "Let inputs read any file under DIR")
                      ->type_name("DIR"));
}

void add_speed_options(CLI::App& app, Options& options, RawValues& raw) {
  app.option_defaults()->group("Speed");
  app.add_option("--device", raw.device, "The device to render on (auto)")
      ->check(CLI::IsMember(make_device_table()))
      ->type_name("auto|cpu|cuda");
  app.add_option("--threads", options.thread_count, "CPU threads (every core)")->check(CLI::Range(1, 4096));
  app.add_option("--timings", options.timings_output, "Write times in milliseconds, as JSON")->type_name("FILE");
  app.add_option("--stop-size", options.tuning.stop_size, "The tile size at which culling stops")
      ->check(CLI::IsMember({1, 2, 4, 8, 16, 32, 64, 128}));
  app.add_option("--slots", options.tuning.slots, "The maximum shape count of a resolved tile")
      ->check(CLI::Range(1, 3));
}

/// Returns an option of `group` that the command line has, or null.
const CLI::Option* find_given_option(const CLI::App& app, const std::string& group) {
  const std::vector<const CLI::Option*> options =
      app.get_options([&](const CLI::Option* option) { return option->get_group() == group && option->count() > 0; });
  return options.empty() ? nullptr : options[0];
}

bool has_directory_input(const Options& options) {
  std::error_code error;
  return std::ranges::any_of(options.inputs, [&](const fs::path& input) { return fs::is_directory(input, error); });
}

/// Throws if the command line has an option of `group`, but every input is of the other kind.
void reject_unused_option_group(const CLI::App& app, const Options& options, const std::string& group) {
  const CLI::Option* option = find_given_option(app, group);
  if (option == nullptr || has_directory_input(options)) return;
  const auto is_other_kind = [&](const fs::path& input) {
    if (is_stream(input)) return false;
    if (group == kModelGroup) return is_drawing_input(options, input);
    // A missing file has no kind, and is reported as missing.
    return !is_drawing_input(options, input) && access(input.c_str(), F_OK) == 0;
  };
  if (std::ranges::all_of(options.inputs, is_other_kind))
    throw CLI::ValidationError(option->get_name(), "this option is only for " + to_lower_case(group));
}

/// Returns the value of `Options::output_settings`.
std::string format_output_settings(const CLI::App& app) {
  constexpr std::string_view kIgnoredNames[] = {"INPUT",     "--quiet",   "--update",    "--threads",
                                                "--timings", "--timeout", "--max-memory"};
  std::string text = KERF_VERSION "\n";
  for (const CLI::Option* option : app.get_options()) {
    if (std::ranges::count(kIgnoredNames, option->get_name()) > 0) continue;
    for (const std::string& value : option->results())
      text += std::format("{} {}:{}\n", option->get_name(), value.size(), value);
  }
  return text;
}

void validate_output_formats(const Options& options) {
  const std::string& format = options.export_format;
  if (!format.empty() && format != "png" && format != "jpeg" && format != "jpg" && format != "webp" &&
      !is_text_format(format)) {
    throw CLI::ValidationError(
        "--format",
        std::format("the output format '{}' is not supported; expected png, jpeg, webp, csg, echo or param", format));
  }
  // resvg and rsvg-convert write PNG under any name.
  if (!format.empty() || options.convention != Convention::kKerf) return;
  for (const fs::path& output : options.outputs) {
    if (!output.has_extension() || is_picture(output) || is_text_format(get_file_format(output))) continue;
    throw CLI::ValidationError("--output",
                               std::format("the output format '{}' is not supported; expected a {} file, got '{}'",
                                           get_file_format(output), kOutputFormats, output.string()));
  }
}

void validate_outputs(const Options& options) {
  validate_output_formats(options);
  const bool is_batch = options.inputs.size() > 1 || has_directory_input(options);
  const std::string inputs =
      options.inputs.size() > 1 ? std::format("{} inputs", options.inputs.size()) : "a directory";
  if (options.outputs.empty() && is_batch) {
    throw CLI::ValidationError(
        "--output",
        std::format("the viewer opens 1 file, got {}; to render them all, use -o 'DIR/{{stem}}.png'", inputs));
  }
  std::vector<fs::path> patterns = options.outputs;
  patterns.insert(patterns.end(),
                  {options.depth_output, options.normals_output, options.ids_output, options.dependencies_output});
  for (const fs::path& pattern : patterns) {
    const auto is_in_pattern = [&](std::string_view placeholder) { return pattern.native().contains(placeholder); };
    if (is_batch && !pattern.empty() && std::ranges::none_of(kPlaceholders, is_in_pattern)) {
      throw CLI::ValidationError(
          pattern.string(), std::format("with {}, an output path must contain {{stem}}, {{name}} or {{dir}}", inputs));
    }
  }
}

/// Completes `options` after `app` has parsed the command line.
void apply_raw_values(const OptionParser& app, const RawValues& raw, Options& options) {
  options.load.thrown_together = app.has_option("--throwntogether");
  options.load.render = app.has_option("--render") && !app.has_option("--preview") && !options.load.thrown_together;
  options.load.timeout = options.svg.timeout = options.timeout_seconds;
  options.load.dialect = parse_dialect(raw.dialect);
  // The message of `needs` would not name a hidden option.
  if (app.has_option("--animate_sharding") && !app.has_option("--animate"))
    throw CLI::RequiresError("--animate_sharding", "--animate");
  apply_shard_option(raw.shard, options);
  options.load.allowed_folders = options.svg.allowed_folders;
  for (const std::string& view_list : raw.view_lists) apply_view_option(view_list, options.frame);
  apply_image_size_option(raw.image_size, options.frame);
  if (raw.square_size > 0) {
    if (app.has_option("--imgsize") || app.has_option("--width") || app.has_option("--height") ||
        app.has_option("--zoom"))
      throw CLI::ValidationError("--size", "cannot be combined with --imgsize, --width, --height or --zoom");
    options.frame.width = options.frame.height = options.page.width = options.page.height = raw.square_size;
  }
  if (app.has_option("--sheet")) options.sheet_views = parse_sheet_option(raw.sheet);
  apply_camera_option(options.sheet_views.empty() ? raw.camera : options.sheet_views[0], options);
  options.camera.projection = raw.projection[0] == 'o' ? Projection::kOrthographic : Projection::kPerspective;
  options.scheme = ColorScheme::load(raw.scheme);
  if (!raw.background.empty()) {
    options.background = Color::parse(to_lower_case(raw.background) == "none" ? "transparent" : raw.background);
    options.scheme.set_background(*options.background);
  }
  if (!raw.max_memory.empty()) options.max_memory_bytes = parse_memory_size(raw.max_memory);
  options.fonts.use_system_fonts = !app.has_option("--skip-system-fonts");
  set_font_sources(options.fonts);
  options.option_files = options.fonts.paths;
  options.option_files.push_back(options.style_sheet_file);
  if (get_file_format(raw.scheme) == "json") options.option_files.emplace_back(raw.scheme);
  if (app.has_option("-p")) std::ranges::copy(app["-p"]->results(), std::back_inserter(options.option_files));
  options.frame.depth = !options.depth_output.empty();
  options.frame.normals = !options.normals_output.empty();
  options.frame.ids = !options.ids_output.empty();
  options.frame.look = make_look_table().at(raw.look);
  if (app.has_option("--section")) options.section = parse_section_option(raw.section);
  options.device = make_device_table().at(raw.device);
  if (options.update) options.output_settings = format_output_settings(app) + options.svg.style_sheet;
}

}  // namespace

std::expected<Options, int> parse_command_line(const Arguments& arguments, Convention convention) {
  Options options{.convention = convention};
  RawValues raw;
  OptionParser app("Renders an OpenSCAD model or an SVG drawing, with no display and no meshing.", "kerf",
                   expand_ambiguous_options(arguments));
  app.option_defaults()->multi_option_policy(CLI::MultiOptionPolicy::TakeLast);
  app.set_help_flag("-?,--help", "Print this help, as does -h without a number");
  app.set_version_flag("-V,-v,--version", "kerf " KERF_VERSION);
  app.formatter(std::make_shared<CompactHelpFormatter>());
  app.footer(kExamples);
  app.add_option_batch([&] { add_general_options(app, options, raw); });
  app.add_option_batch([&] { add_model_options(app, options, raw); });
  app.add_option_batch([&] { add_openscad_options(app, options, raw); });
  DrawingOptions drawing_options(app, options);
  app.add_option_batch([&] { add_safety_options(app, options, raw); });
  app.add_option_batch([&] { add_speed_options(app, options, raw); });

  try {
    app.parse_arguments();
    if (app.has_option("--sheet") && options.trim) throw CLI::ExcludesError("--trim", "--sheet");
    if (app.has_option("-c")) options.outputs.emplace_back("-");
    options.export_format = to_lower_case(options.export_format);
    resolve_operands(options, find_given_option(app, kDrawingGroup) != nullptr, !options.export_format.empty());
    validate_outputs(options);
    reject_unused_option_group(app, options, kModelGroup);
    reject_unused_option_group(app, options, kDrawingGroup);
    drawing_options.apply_values();
    apply_raw_values(app, raw, options);
    return options;
  } catch (const CLI::Success& request) {
    return std::unexpected(app.exit(request));
  } catch (const std::runtime_error& error) {
    return std::unexpected(report_usage_error(error.what()));
  }
}

}  // namespace kerf::apps
