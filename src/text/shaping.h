// Text shaping and font selection. These functions are thread-safe, and throw `Error`.
#pragma once

#include <future>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "kerf/drawing.h"
#include "path/path.h"

namespace kerf {

class Font;

/// If `direction` or `script` is empty, it is inferred from the text.
struct TextStyle {
  /// A fontconfig name.
  std::string font;
  /// "ltr", "rtl", "ttb" or "btt".
  std::string direction;
  /// A BCP 47 tag.
  std::string language;
  /// An ISO 15924 tag.
  std::string script;
  /// OpenType features, such as "smcp" or "-kern".
  std::vector<std::string> features;
  /// Tried in order, before the installed fonts.
  std::vector<std::shared_ptr<Font>> embedded_fonts;
  /// Whether a glyph may be a bitmap or color layers instead of an outline.
  bool allows_color_glyphs = false;
  /// Whether to synthesize these styles if the font lacks them.
  bool bold = false, italic = false;
};

/// Lengths are in ems, with y up.
struct Glyph {
  /// To be filled by the non-zero rule.
  std::shared_ptr<const Path> outline;
  /// From the pen to the outline's origin.
  Vec2 offset;
  Vec2 advance;
  /// The index of the first character of the glyph's cluster.
  std::uint32_t cluster = 0;
  /// If not empty, this is drawn instead of `outline`.
  Drawing color_glyph;
};

struct ShapedText {
  /// From left to right, or top to bottom.
  std::vector<Glyph> glyphs;
  bool vertical = false;
  /// The characters that no font has. They are drawn as the font's .notdef glyph.
  std::u32string missing;
};

/// In ems. Heights are above the baseline, so some are negative.
struct FontMetrics {
  double ascent, descent;
  double x_height;
  double zero_advance;  ///< Of the digit.
  double underline, strikeout, line_thickness;
  double subscript, superscript;
  double line_height;
  /// The extremes of all glyphs.
  double max_ascent, max_descent;
};

struct CssFontStyle {
  double weight;
  double stretch;  ///< In percent.
  bool is_italic;
};

struct FontName {
  std::string family;
  std::string style;
};

/// In the spelling of `TextStyle`.
struct TextSegmentProperties {
  /// Empty if the text has no letters, or letters of several scripts.
  std::string script;
  std::string direction;
};

/// Starts loading the list of installed fonts, which takes milliseconds, on a thread of its own: the thread pool takes
/// half as long to start. The result waits for that thread when it is destroyed, and is invalid if none was started.
[[nodiscard]] std::future<void> preload_fonts();

/// Loads a font from the bytes of a TrueType, OpenType or WOFF file. A `weight` other than 0 selects the instance of a
/// variable font.
std::shared_ptr<Font> load_embedded_font(std::string bytes, int weight = 0);

bool is_variable_font(const Font& font);

/// Returns the installed font with the full name or PostScript name `name`.
std::shared_ptr<Font> load_installed_font(std::string_view name);

/// Returns the fontconfig name for a CSS font description.
std::string make_font_name(std::span<const std::string_view> families, const CssFontStyle& style);

/// Returns whether the CSS `family` selects an installed font, so that later families are only fallbacks.
bool is_css_family_installed(std::string_view family, CssFontStyle style);

/// Returns whether the primary font of `style` has the OpenType feature for small capitals.
bool has_small_capitals(const TextStyle& style);

/// Returns the metrics of the primary font of `style`.
FontMetrics get_font_metrics(const TextStyle& style);

/// Returns the name of the primary font of `style`.
FontName get_font_name(const TextStyle& style);

/// Returns the first family and style that a fontconfig name requests.
FontName parse_font_name(const std::string& name);

/// Returns whether a fontconfig name selects a font of a family that it requests, or requests a generic family.
bool is_font_family_installed(const std::string& name);

/// Normalizes `script` and `direction`, and infers each from `text` if it is empty or invalid.
TextSegmentProperties infer_segment_properties(std::u32string_view text, const std::string& script,
                                               const std::string& direction);

/// Shapes `count` characters of a line of `text`, from index `start`, with font fallback. The surrounding characters
/// are context that determines how letters join.
ShapedText shape_text(std::u32string_view text, const TextStyle& style, std::size_t start = 0,
                      std::size_t count = std::u32string_view::npos);

/// Returns whether `character` continues the grapheme cluster of `previous`, as combining marks and emoji components
/// do.
bool continues_cluster(char32_t previous, char32_t character);

/// Returns whether the script of `character` joins its letters, which letter spacing would break.
bool is_cursive(char32_t character);

}  // namespace kerf
