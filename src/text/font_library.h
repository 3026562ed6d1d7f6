#pragma once

#include <array>
#include <map>
#include <memory>
#include <string>
#include <string_view>

#include "text/font.h"

namespace kerf {

class FontLibrary;

/// The installed fonts, ordered by how well they match a fontconfig name such as "Serif:style=Bold".
class FontFallbackList {
 public:
  /// `allows_color_glyphs` admits color fonts that have no outlines. Throws `Error` if no font is installed.
  FontFallbackList(FontLibrary& library, const std::string& name, bool allows_color_glyphs);

  Font& get_primary_font() const { return *primary_font_; }
  /// Returns the family name of the primary font.
  const std::string& get_family() const { return family_; }
  /// Returns whether the primary font is of a requested family, or the requested family is a generic one.
  bool has_requested_family() const { return has_requested_family_; }
  /// Returns whether the primary font is of a requested family, or of one that is configured as its equivalent.
  bool has_equivalent_family() const { return has_equivalent_family_; }
  /// Returns the best-matching font that has a glyph for `character`, or null. `prefers_color` selects between color
  /// and monochrome fonts.
  Font* find_font_with_character(char32_t character, bool prefers_color);

 private:
  using PatternPointer = std::unique_ptr<FcPattern, void (*)(FcPattern*)>;

  bool is_usable(const FcPattern* font) const;

  FontLibrary& library_;
  bool allows_color_glyphs_;
  PatternPointer requested_pattern_;
  Font* primary_font_ = nullptr;
  std::string family_;
  bool has_requested_family_ = false;
  bool has_equivalent_family_ = false;
  /// Computed on first use, when the primary font lacks a character.
  std::unique_ptr<FcFontSet, void (*)(FcFontSet*)> sorted_fonts_{nullptr, FcFontSetDestroy};
};

/// The fonts that fontconfig lists. The constructor reads fontconfig's configuration, which takes milliseconds.
class FontLibrary {
 public:
  /// Does the constructor's dynamic linking, so that it can then run while another thread holds the loader's lock.
  /// Throws `Error`.
  static void link_functions();

  FontLibrary();

  FontFallbackList& get_fallback_list(const std::string& name, bool allows_color_glyphs);
  /// Returns the font with the full name or PostScript name `name`. Throws `Error` if none is installed.
  Font& open_font_by_name(std::string_view name);
  Font& open_font(const FcPattern* font);

  FcConfig* get_config() const { return config_.get(); }
  FT_Library get_freetype() const { return freetype_.get(); }

 private:
  std::unique_ptr<FcConfig, void (*)(FcConfig*)> config_;
  std::unique_ptr<FT_LibraryRec_, FT_Error (*)(FT_Library)> freetype_{nullptr, FT_Done_FreeType};
  std::map<std::pair<std::string, int>, Font> fonts_;
  std::array<std::map<std::string, FontFallbackList>, 2> fallback_lists_;
};

}  // namespace kerf
