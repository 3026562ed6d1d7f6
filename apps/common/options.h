// The parsed command line of the command and the viewer.
#pragma once

#include <array>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "kerf/fonts.h"
#include "kerf/model.h"
#include "kerf/page.h"
#include "kerf/renderer.h"
#include "kerf/svg.h"

namespace kerf::apps {

/// In an output path, these stand for the input's file name without and with its extension, and for its directory
/// relative to the directory that was given as the input.
inline constexpr std::array<std::string_view, 3> kPlaceholders{"{stem}", "{name}", "{dir}"};

/// The value of `--section`.
struct SectionOptions {
  Point normal{};              ///< Of unit length. Points to the side that is removed.
  std::optional<Point> point;  ///< A point on the plane. Defaults to the center of the model's bounding box.
};

/// The program whose defaults apply where programs disagree. The name that the command is called by selects it.
enum class Convention { kKerf, kResvg, kRsvgConvert };

/// How a drawing is placed in the image, beyond `PageOptions`.
struct DrawingLayout {
  Point2 stretch{1, 1};            ///< Multiplies the zoom on each axis.
  bool keeps_aspect_ratio = true;  ///< If false, a width and a height are both met exactly.
  bool is_size_a_maximum = false;  ///< Whether the width and the height only limit the zoom.
  bool fits_content = false;       ///< Whether the bounds of the content take the place of the page.
  bool crops_page = false;         ///< Whether the scaled page is cropped to its content.
  int canvas_width = 0;            ///< If 0, the image has the size of the scaled page.
  int canvas_height = 0;
  Point2 offset;  ///< Of the page in the image, in pixels.
};

struct Options {
  Convention convention = Convention::kKerf;
  std::vector<std::filesystem::path> inputs;  ///< Files and directories.

  /// The other files that options name, such as a style sheet, which no output may replace.
  std::vector<std::filesystem::path> option_files;

  // Per-input output paths, which may contain `kPlaceholders`. An empty path disables that output.
  std::vector<std::filesystem::path> outputs;
  std::filesystem::path depth_output;
  std::filesystem::path normals_output;
  std::filesystem::path ids_output;
  std::filesystem::path dependencies_output;

  /// If not empty, the format of every output, whatever its extension.
  std::string export_format;
  std::filesystem::path timings_output;
  bool quiet = false;
  bool strict = false;
  bool update = false;
  /// The options that can affect an output, in a canonical form. `--update` compares them.
  std::string output_settings;
  std::optional<Color> background;
  SvgOptions svg;
  std::filesystem::path style_sheet_file;
  FontSources fonts;
  PageOptions page;
  DrawingLayout layout;
  LoadOptions load;
  Camera camera;
  bool has_camera = false;  ///< Whether an option chose the direction of `camera`.
  bool view_all = false;
  bool auto_center = false;
  bool trim = false;
  ColorScheme scheme;
  std::optional<SectionOptions> section;
  FrameOptions frame;
  std::vector<std::string> sheet_views;  ///< The view names of a contact sheet. Empty for a single view.
  bool has_dimensions = false;           ///< Whether a contact sheet shows the size of the bounding box.
  PictureFormat picture;                 ///< The settings of the encoders. Its size, alpha and frame count are unused.
  int turntable_frame_count = 0;
  int animation_frame_count = 0;
  /// The half-open range of animation frames to write. `--animate_sharding` narrows it.
  int first_animation_frame = 0;
  int end_animation_frame = 0;
  int thread_count = 0;              ///< 0 uses every core.
  double timeout_seconds = 0;        ///< Per input. 0 disables the timeout.
  std::size_t max_memory_bytes = 0;  ///< The argument of `MemoryLimit`.
  DeviceChoice device = DeviceChoice::kAuto;
  Tuning tuning;

  /// Returns the number of frames to render of a model, or 0 for a single unnumbered image.
  int get_frame_count() const { return turntable_frame_count + animation_frame_count; }
};

}  // namespace kerf::apps
