#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "kerf/drawing.h"
#include "kerf/error.h"
#include "kerf/export.h"

namespace kerf {

struct SvgOptions {
  double dpi = 96;  ///< Pixels per inch, for physical units.
  /// CSS's `medium`, in pixels. The default is that of browsers; resvg and rsvg-convert use 12.
  double font_size = 16;
  /// The directories that may contain linked files, in addition to the drawing's own directory.
  std::vector<std::filesystem::path> allowed_folders;
  std::vector<std::string> languages{"en"};  ///< For `systemLanguage`.
  /// In seconds; see `TimeLimit`. If 0, the caller's limit applies, if there is one.
  double timeout = 0;
  /// CSS text with the precedence of a user style sheet: above presentation attributes, and below the document's own
  /// rules unless it is `!important`.
  std::string style_sheet;
  /// If not empty, only the element with this id is drawn. It keeps its position on the page and its inherited style,
  /// but not the clipping, masks, filters and opacity of its ancestors.
  std::string element_id;
  /// If not empty, links are relative to this directory instead of the file's, and may lead into it.
  std::filesystem::path resource_directory;
  /// If not empty, the family of text that has no `font-family`.
  std::string font_family;
  /// The family to use for a generic one, such as "serif" or "monospace".
  std::map<std::string, std::string, std::less<>> generic_families;
};

struct Svg {
  /// The page extends from the origin to (`width`, `height`), in pixels. The drawing is not clipped to the page.
  Drawing drawing;
  double width = 0;
  double height = 0;
  std::vector<Warning> warnings;
  /// The images, style sheets, fonts and drawings that were read, or would have been if they existed.
  std::vector<std::filesystem::path> linked_files;
};

/// Loads an SVG file, which may be compressed, or the standard input for "-". Throws `Error`.
KERF_API Svg load_svg(const std::filesystem::path& file, const SvgOptions& options = {});

/// Parses the bytes of an `.svg` or `.svgz` file. `file` is the name in messages, and links are relative to its
/// directory. Throws `Error`.
KERF_API Svg parse_svg(std::string_view bytes, const std::filesystem::path& file = {}, const SvgOptions& options = {});

}  // namespace kerf
