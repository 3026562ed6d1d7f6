#include "scad/builtins/text_layout.h"

#include <algorithm>
#include <format>
#include <map>
#include <mutex>

#include "scad/syntax/file_cache.h"
#include "support/io/source.h"
#include "support/rethrow.h"
#include "support/strings/ascii.h"
#include "support/strings/utf8.h"

namespace kerf::scad {
namespace {

constexpr const char* kDefaultFont = "Liberation Sans:style=Regular";
/// 2021.01 scales outlines by thousandths of the size, but positions and aligns them by 1024ths.
constexpr double kPositionScale2021 = 1000.0 / 1024;

std::shared_ptr<Font> load_font_file(const std::filesystem::path& file) {
  constexpr std::size_t kMaxCachedFontCount = 64;
  static std::mutex mutex;
  static auto* const fonts =
      new std::map<std::pair<std::filesystem::path, std::optional<FileStamp>>, std::shared_ptr<Font>>;
  const std::scoped_lock lock(mutex);
  if (fonts->size() > kMaxCachedFontCount) fonts->clear();
  std::shared_ptr<Font>& font = (*fonts)[{file, get_file_stamp(file)}];
  try {
    if (!font) font = load_embedded_font(read_file(file));
  } catch (const Error& error) {
    rethrow_with_context(error, error.cause(), {file.string()});
  }
  return font;
}

/// Fontconfig compares names without case and spaces.
bool are_names_equal(std::string left, std::string right) {
  std::erase(left, ' ');
  std::erase(right, ' ');
  return to_lower_case(left) == to_lower_case(right);
}

/// The fraction of the text's extent that lies before the origin: 0 for `start` and 1 for `end`.
double read_alignment(std::string_view parameter, std::string_view value, std::string_view start, std::string_view end,
                      std::vector<std::string>& warnings) {
  if (value == "center") return 0.5;
  if (value == end) return 1;
  if (value != start && value != "default" && value != "bottom") {
    warnings.push_back(std::format("{} = \"{}\" is unknown, so \"{}\" is used", parameter, value, start));
  }
  return 0;
}

Box compute_outline_bounds(const Path& outline) {
  Box bounds;
  for (const Point2& point : outline.points()) bounds.add(Vec3(point.x, point.y, 0));
  return bounds;
}

/// `layout` is in ems, and not yet aligned.
Vec2 compute_alignment_offset(const TextRequest& request, const TextLayout& layout, bool is_vertical,
                              double max_glyph_width, Dialect dialect, std::vector<std::string>& warnings) {
  const double x_fraction = read_alignment("halign", request.horizontal_alignment, "left", "right", warnings);
  const double y_fraction = read_alignment("valign", request.vertical_alignment, "baseline", "top", warnings);
  const bool is_bottom = request.vertical_alignment == "bottom";
  const bool is_2021 = dialect == Dialect::k2021;
  if (!is_vertical) {
    const double ascent = is_2021 ? std::max(layout.ascent, 0.0) : layout.ascent;
    const double descent = is_2021 ? std::min(layout.descent, 0.0) : layout.descent;
    return {-x_fraction * layout.advance.x, y_fraction == 0 && !is_bottom ? 0 : -glm::mix(descent, ascent, y_fraction)};
  }
  if (is_2021) return {-x_fraction * max_glyph_width, -y_fraction * layout.advance.y};
  if (layout.bounds.empty()) return Vec2(0);
  const bool is_centered = x_fraction == 0.5 || request.horizontal_alignment == "default";
  return {is_centered ? 0 : -glm::mix(layout.bounds.low.x, layout.bounds.high.x, x_fraction),
          is_bottom           ? -layout.advance.y
          : y_fraction == 0.5 ? -layout.advance.y / 2
                              : 0};
}

}  // namespace

TextStyle select_font(const std::string& font, std::span<const std::filesystem::path> font_files,
                      std::vector<std::string>& warnings) {
  TextStyle style{.font = font.empty() ? kDefaultFont : font};
  if (font.empty() && font_files.empty()) return style;
  const FontName requested = parse_font_name(style.font);
  int best_score = 0;
  for (const std::filesystem::path& file : font_files) {
    const std::shared_ptr<Font> candidate = load_font_file(file);
    const FontName name = get_font_name({.embedded_fonts = {candidate}});
    if (!are_names_equal(name.family, requested.family)) continue;
    const bool has_style = are_names_equal(name.style, requested.style.empty() ? "Regular" : requested.style);
    if (const int score = has_style ? 2 : 1; score > best_score) {
      best_score = score;
      style.embedded_fonts = {candidate};
    }
  }
  if (best_score == 2 || font.empty() || requested.family.empty()) return style;
  // An installed font in the right style beats a font file in another.
  const FontName installed = get_font_name({.font = style.font});
  const bool is_installed = is_font_family_installed(style.font);
  if (is_installed && are_names_equal(installed.style, requested.style)) style.embedded_fonts.clear();
  if (!is_installed && best_score == 0) {
    warnings.push_back(
        std::format("the font family '{}' is not installed, so '{}' is used", requested.family, installed.family));
  }
  return style;
}

TextLayout lay_out_text(const TextRequest& request, std::span<const std::filesystem::path> font_files, Dialect dialect,
                        std::vector<std::string>& warnings) {
  TextStyle style = select_font(request.font, font_files, warnings);
  style.direction = request.direction;
  style.language = request.language;
  style.script = request.script;
  const std::u32string characters = to_utf32(request.text);
  if (characters.contains(kReplacementCharacter))
    warnings.emplace_back("the text is not valid UTF-8; save the file as UTF-8");
  const ShapedText shaped = shape_text(characters, style);
  if (!shaped.missing.empty())
    warnings.push_back(std::format("no installed font has U+{:04X}", static_cast<unsigned>(shaped.missing.front())));

  TextLayout layout{.em_size = request.size * kEmsPerSize};
  Box glyph_bounds;
  double max_glyph_width = 0;
  for (const Glyph& glyph : shaped.glyphs) {
    const Vec2 position = layout.glyphs.emplace_back(glyph.outline, layout.advance + glyph.offset).position;
    layout.advance += glyph.advance * request.spacing;
    const Box bounds = compute_outline_bounds(*glyph.outline);
    if (bounds.empty()) continue;
    max_glyph_width = std::max(max_glyph_width, bounds.size().x);
    glyph_bounds.add(bounds);
    layout.bounds.add(Box{bounds.low + Vec3(position, 0), bounds.high + Vec3(position, 0)});
    layout.ascent = glyph_bounds.high.y;
    layout.descent = glyph_bounds.low.y;
  }
  const Vec2 offset = compute_alignment_offset(request, layout, shaped.vertical, max_glyph_width, dialect, warnings);
  const double scale = layout.em_size * (dialect == Dialect::k2021 ? kPositionScale2021 : 1);
  for (PositionedGlyph& glyph : layout.glyphs) glyph.position = (glyph.position + offset) * scale;
  if (!layout.bounds.empty())
    layout.bounds = {(layout.bounds.low + Vec3(offset, 0)) * scale, (layout.bounds.high + Vec3(offset, 0)) * scale};
  layout.offset = offset * scale;
  layout.advance *= scale;
  layout.ascent *= layout.em_size;
  layout.descent *= layout.em_size;
  return layout;
}

}  // namespace kerf::scad
