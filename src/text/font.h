#pragma once

#include <memory>
#include <string>
#include <unordered_map>

#include "text/font_libraries.h"
#include "text/shaping.h"

namespace kerf {

/// One face of a font file, without hinting. It is not thread-safe. Constructors throw `Error`.
class Font {
 public:
  Font(FT_Library library, const std::string& file, int index);
  /// A `weight` other than 0 selects the instance of a variable font.
  Font(FT_Library library, int weight, std::string bytes);
  Font(const Font&) = delete;
  Font& operator=(const Font&) = delete;
  ~Font() = default;

  hb_font_t* get_harfbuzz_font() const { return harfbuzz_font_.get(); }
  bool has_character(char32_t character) const;
  bool has_color() const { return FT_HAS_COLOR(face_); }
  bool is_variable() const { return FT_HAS_MULTIPLE_MASTERS(face_); }
  bool has_small_capitals() const;
  /// Returns the size of one HarfBuzz position unit, in ems.
  static double get_ems_per_unit() { return 1.0 / (kPixelsPerEm * 64); }
  FontMetrics compute_metrics() const;
  FontName get_name() const;

  // Glyphs are in ems, with y up. These functions throw `Error`.

  /// Synthesizes `bold` and `italic` if the face does not have that style.
  const std::shared_ptr<const Path>& get_outline(std::uint32_t glyph, bool bold = false, bool italic = false);
  /// Returns the bitmap or layers of a color glyph, or an empty drawing for any other glyph.
  Drawing get_color_glyph(std::uint32_t glyph);

 private:
  static constexpr int kPixelsPerEm = 2048;

  void set_weight_axis(FT_Library library, int weight);
  void create_harfbuzz_font();
  Drawing load_bitmap_glyph(std::uint32_t glyph) const;
  Drawing load_layered_glyph(std::uint32_t glyph);

  std::string bytes_;
  std::unique_ptr<hb_font_t, void (*)(hb_font_t*)> harfbuzz_font_{nullptr, hb_font_destroy};
  /// Owned by `harfbuzz_font_`.
  FT_Face face_ = nullptr;
  bool is_bold_ = false;
  std::unordered_map<std::uint64_t, std::shared_ptr<const Path>> outlines_;
  std::unordered_map<std::uint32_t, Drawing> color_glyphs_;
};

}  // namespace kerf
