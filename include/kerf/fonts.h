#pragma once

#include <filesystem>
#include <vector>

#include "kerf/export.h"

namespace kerf {

struct FontSources {
  /// Font files, and directories that are searched for them at any depth.
  std::vector<std::filesystem::path> paths;
  bool use_system_fonts = true;
};

/// Selects the fonts of all drawings and models in this process. Throws `Error` if a path does not exist, or if text
/// has already been laid out.
KERF_API void set_font_sources(const FontSources& sources);

}  // namespace kerf
