// Selects a font and positions glyphs as OpenSCAD does, for `text`, `textmetrics` and `fontmetrics`.
#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "kerf/dialect.h"
#include "text/shaping.h"

namespace kerf::scad {

/// OpenSCAD's size is in points, at 100 to the inch.
inline constexpr double kEmsPerSize = 100.0 / 72;

struct TextRequest {
  std::string text;
  double size = 10;
  double spacing = 1;
  /// A fontconfig name. Empty for the default font.
  std::string font;
  std::string direction;
  std::string language = "en";
  std::string script;
  std::string horizontal_alignment = "default";
  std::string vertical_alignment = "default";
};

struct PositionedGlyph {
  /// In ems.
  std::shared_ptr<const Path> outline;
  Vec2 position;
};

/// Lengths are in model units.
struct TextLayout {
  std::vector<PositionedGlyph> glyphs;
  double em_size = 0;
  /// The translation that aligns the text. The positions and `bounds` include it.
  Vec2 offset{0};
  Vec2 advance{0};
  /// Of the outlines. Empty if there are none.
  Box bounds;
  /// The extremes of the outlines, each relative to its own baseline.
  double ascent = 0;
  double descent = 0;
};

/// Selects `font` among `font_files` or, failing that, among the installed fonts. Warns if its family is missing.
TextStyle select_font(const std::string& font, std::span<const std::filesystem::path> font_files,
                      std::vector<std::string>& warnings);

/// Throws `Error`.
TextLayout lay_out_text(const TextRequest& request, std::span<const std::filesystem::path> font_files, Dialect dialect,
                        std::vector<std::string>& warnings);

}  // namespace kerf::scad
