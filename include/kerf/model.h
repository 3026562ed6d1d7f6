#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "kerf/camera.h"
#include "kerf/dialect.h"
#include "kerf/error.h"
#include "kerf/export.h"
#include "kerf/solid.h"

namespace kerf {

class ModelSource;

struct LoadOptions {
  /// Statements such as "width=20" that follow a script's own, as OpenSCAD's `-D` does.
  std::vector<std::string> definitions;
  /// Receives each message of a script on the calling thread, also when the load fails. A line has one of OpenSCAD's
  /// prefixes, such as "ECHO: ", and no newline.
  std::function<void(std::string_view)> on_openscad_message;
  /// Options of OpenSCAD's command line that affect evaluation: `-p`, `-P`, `-D`, `--render`, `--preview`, `--camera`,
  /// `--hardwarnings`, `--check-parameters`, `--check-parameter-ranges` and `--trace-depth`. Others are ignored.
  std::vector<std::string> openscad_arguments;
  bool hard_warnings = false;      ///< Makes a script's warnings errors.
  bool list_dependencies = false;  ///< Has no effect: `Model::dependencies` is always complete.
  /// Makes spheres and cylinders exact quadrics, and gives other circles many segments. A `$fn` up to 12 is kept.
  bool smooth = false;
  /// In seconds, for the whole call. See `TimeLimit`. With zero, the caller's limit applies, if any.
  double timeout = 0;
  /// For untrusted models: they may then read only under their own directory, OpenSCAD's library path and
  /// `allowed_folders`. Otherwise they may also read under the directories of the scripts that they load, and scripts,
  /// meshes, DXF and SVG files and fonts anywhere.
  bool confine = false;
  std::vector<std::filesystem::path> allowed_folders;
  Dialect dialect = Dialect::kAuto;
  /// Receives each path at which a script's `include` or `use` looks for a file, whether or not the file exists or the
  /// load succeeds. Calls come from any thread, one at a time, and before the file is read.
  std::function<void(const std::filesystem::path&)> on_library_lookup;
  /// Loads the solid that OpenSCAD would export, with `$preview` false, instead of the one that it previews.
  bool render = false;
  /// Shows every operand of a preview's Booleans whole, and marks the back faces of meshes. `render` overrides it.
  bool thrown_together = false;
};

/// One statement of a call stack.
struct SourceFrame {
  /// The module that the statement calls, such as "cube", "for" or one of the script's own.
  std::string module_name;
  Place place;
};

struct Model {
  /// Returns the statement that made the shape with the id `shape_id` in `Frame::ids`, and then each statement that led
  /// to it. Empty if there is no such shape. The first call computes the geometry again. Throws `Error`.
  KERF_API std::vector<SourceFrame> find_call_stack(int shape_id) const;

  Solid solid;
  std::vector<Warning> warnings;
  /// If the script assigns any of `$vpr`, `$vpt`, `$vpd` and `$vpf`.
  std::optional<Camera> camera;
  /// Every file that was read, the input first.
  std::vector<std::filesystem::path> dependencies;
  /// The paths at which an `include`, a `use` or a mesh file's link found no file. The model may change if one appears.
  std::vector<std::filesystem::path> missing_files;
  /// What `find_call_stack` reads. The type is private to the library.
  std::shared_ptr<ModelSource> source;
  /// The name in `kNamedViews` to use if no camera is given: "top" for a DXF file.
  std::string default_view = "diagonal";
};

/// Loads a `.scad`, `.csg` or mesh file, or a script on standard input as "-". Throws `Error`.
KERF_API Model load_model(const std::filesystem::path& file, const LoadOptions& options = {});

/// Calls `on_frame` with a model for each frame, in which `$t` is the frame's index divided by `frames`. Throws
/// `Error`.
KERF_API void load_animation(const std::filesystem::path& file, int frames, const LoadOptions& options,
                             const std::function<void(const Model&)>& on_frame);

/// Runs the installed OpenSCAD on this process's streams, and returns its exit status. Throws `Error` if there is none.
KERF_API int run_openscad(const std::vector<std::string>& arguments);

/// Whether another kerf process started this one in the belief that it is OpenSCAD.
KERF_API bool was_taken_for_openscad();

/// Evaluates OpenSCAD source text. The files that it names are relative to the current directory. Throws `Error`.
KERF_API Model parse_script(std::string_view source, const LoadOptions& options = {});

/// Reads `.csg` text. `file` names it in messages, and imports are relative to its directory. Throws `Error`.
KERF_API Model parse_model(std::string_view csg, const std::filesystem::path& file = {},
                           const LoadOptions& options = {});

}  // namespace kerf
