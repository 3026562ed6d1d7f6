#include "kerf/directories.h"

#include <algorithm>
#include <string>
#include <system_error>

#include "codecs/mesh/mesh_files.h"
#include "kerf/error.h"
#include "support/io/source.h"

namespace kerf {
namespace {

namespace fs = std::filesystem;

bool has_input_extension(const fs::path& file) {
  const std::string extension = get_lower_case_extension(file);
  return extension == ".scad" || extension == ".csg" || extension == ".dxf" || extension == ".svg" ||
         extension == ".svgz" || is_mesh_file(file);
}

void append_inputs(const fs::path& directory, const fs::path& relative_directory, std::vector<fs::path>& files) {
  for (const fs::directory_entry& entry : fs::directory_iterator(directory)) {
    const fs::path name = entry.path().filename();
    if (name.native().starts_with('.')) continue;
    // A broken link is listed, so that loading it reports the error. Reading a pipe or a device could block.
    std::error_code ignored;
    if (entry.is_directory(ignored)) {
      if (!entry.is_symlink()) append_inputs(entry.path(), relative_directory / name, files);
    } else if (has_input_extension(name) && !entry.is_other(ignored)) {
      files.push_back(relative_directory / name);
    }
  }
}

}  // namespace

std::vector<fs::path> find_inputs(const fs::path& directory) {
  std::vector<fs::path> files;
  try {
    append_inputs(directory, {}, files);
  } catch (const fs::filesystem_error& error) {
    throw Error("cannot list the directory: " + error.code().message(),
                {(error.path1().empty() ? directory : error.path1()).string()});
  }
  std::ranges::sort(files);
  return files;
}

}  // namespace kerf
