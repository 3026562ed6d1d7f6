#include "text/font_library.h"

#include <dlfcn.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <format>
#include <ranges>
#include <span>
#include <vector>

#include "kerf/error.h"
#include "support/strings/ascii.h"
#include "text/font_sources.h"

namespace kerf {
namespace {

/// Returns the configuration file of the fonts that a wheel installs beside this binary, or an empty path.
const std::filesystem::path& get_wheel_configuration() {
  static const std::filesystem::path path = [] {
    Dl_info binary{};
    dladdr(reinterpret_cast<void*>(&get_wheel_configuration), &binary);
    // For a program, `dli_fname` is only its first argument.
    std::error_code error;
    const bool is_program = binary.dli_fname == nullptr || binary.dli_fname == program_invocation_name;
    const std::filesystem::path directory =
        std::filesystem::canonical(is_program ? "/proc/self/exe" : binary.dli_fname, error).parent_path();
    const std::filesystem::path file = directory.parent_path() / "kerf/fonts/fonts.conf";
    return file.is_absolute() && std::filesystem::exists(file, error) ? file : std::filesystem::path();
  }();
  return path;
}

/// Parses the system's configuration, and then a wheel's.
bool parse_configuration(FcConfig* config) {
  const std::filesystem::path& wheel_file = get_wheel_configuration();
  const bool is_parsed = FcConfigParseAndLoad(config, nullptr, wheel_file.empty() ? FcTrue : FcFalse) != FcFalse;
  if (wheel_file.empty()) return is_parsed;
  return FcConfigParseAndLoad(config, reinterpret_cast<const FcChar8*>(wheel_file.c_str()), FcTrue) != FcFalse;
}

/// `FcInitLoadConfigAndFonts` also parses every available but disabled configuration file, so it is only the fallback.
FcConfig* load_configuration() {
  FcConfig* config = FcConfigCreate();
  if (config == nullptr) return nullptr;
  const bool is_parsed = parse_configuration(config);
  if (!freeze_font_sources().use_system_fonts || (is_parsed && FcConfigBuildFonts(config) != FcFalse)) return config;
  FcConfigDestroy(config);
  return FcInitLoadConfigAndFonts();
}

bool get_pattern_bool(const FcPattern* font, const char* name) {
  FcBool flag = FcFalse;
  FcPatternGetBool(font, name, 0, &flag);
  return flag != FcFalse;
}

std::string get_pattern_string(const FcPattern* font, const char* name) {
  FcChar8* text = nullptr;
  return FcPatternGetString(font, name, 0, &text) == FcResultMatch ? reinterpret_cast<const char*>(text) : "";
}

/// Returns `name` in lower case and without spaces, which is how fontconfig compares names.
std::string make_name_key(std::string_view name) {
  std::string key = to_lower_case(name);
  std::erase(key, ' ');
  return key;
}

/// Returns the keys of the values of `property`. In a request, weakly bound values are only fallbacks.
std::vector<std::string> get_name_keys(const FcPattern* font, const char* property, bool includes_weak = true) {
  std::vector<std::string> keys;
  FcValue value;
  FcValueBinding binding = FcValueBindingWeak;
  for (int i = 0; FcPatternGetWithBinding(font, property, i, &value, &binding) == FcResultMatch; ++i) {
    if (value.type == FcTypeString && (includes_weak || binding != FcValueBindingWeak))
      keys.push_back(make_name_key(reinterpret_cast<const char*>(value.u.s)));
  }
  return keys;
}

/// Adds the directories of OpenSCAD's font path variable.
void add_font_path(FcConfig* config) {
  const char* list = std::getenv("OPENSCAD_FONT_PATH");
  for (const auto entry : std::string_view(list != nullptr ? list : "") | std::views::split(':')) {
    const std::string directory(entry.begin(), entry.end());
    if (!directory.empty()) FcConfigAppFontAddDir(config, reinterpret_cast<const FcChar8*>(directory.c_str()));
  }
}

void add_font_sources(FcConfig* config) {
  for (const std::filesystem::path& path : freeze_font_sources().paths) {
    const auto* name = reinterpret_cast<const FcChar8*>(path.c_str());
    if ((std::filesystem::is_directory(path) ? FcConfigAppFontAddDir(config, name)
                                             : FcConfigAppFontAddFile(config, name)) == FcFalse)
      throw Error("cannot load fonts from " + path.string());
  }
}

}  // namespace

FontName parse_font_name(const std::string& name) {
  const std::unique_ptr<FcPattern, void (*)(FcPattern*)> pattern(
      FcNameParse(reinterpret_cast<const FcChar8*>(name.c_str())), FcPatternDestroy);
  return pattern ? FontName{get_pattern_string(pattern.get(), FC_FAMILY), get_pattern_string(pattern.get(), FC_STYLE)}
                 : FontName();
}

FontFallbackList::FontFallbackList(FontLibrary& library, const std::string& name, bool allows_color_glyphs)
    : library_(library),
      allows_color_glyphs_(allows_color_glyphs),
      requested_pattern_(FcNameParse(reinterpret_cast<const FcChar8*>(name.c_str())), FcPatternDestroy) {
  if (!requested_pattern_)
    throw Error(std::format("'{}' is not a font name such as 'Liberation Sans:style=Bold'", name));
  const std::vector<std::string> requested_families = get_name_keys(requested_pattern_.get(), FC_FAMILY);
  if (!allows_color_glyphs) FcPatternAddBool(requested_pattern_.get(), FC_OUTLINE, FcTrue);
  FcPatternAddBool(requested_pattern_.get(), FC_SCALABLE, FcTrue);
  FcConfigSubstitute(library.get_config(), requested_pattern_.get(), FcMatchPattern);
  FcDefaultSubstitute(requested_pattern_.get());
  FcResult result = FcResultNoMatch;
  const PatternPointer best_match(FcFontMatch(library.get_config(), requested_pattern_.get(), &result),
                                  FcPatternDestroy);
  if (best_match && is_usable(best_match.get())) {
    primary_font_ = &library.open_font(best_match.get());
    family_ = get_pattern_string(best_match.get(), FC_FAMILY);
    std::vector<std::string> accepted_families = get_name_keys(best_match.get(), FC_FAMILY);
    const std::vector<std::string> aliases = get_name_keys(requested_pattern_.get(), FC_FAMILY, false);
    has_equivalent_family_ = std::ranges::find_first_of(aliases, accepted_families) != aliases.end();
    accepted_families.insert(accepted_families.end(), {"sans", "sans-serif", "serif", "mono", "monospace"});
    has_requested_family_ =
        std::ranges::find_first_of(requested_families, accepted_families) != requested_families.end();
  }
  if (!primary_font_) primary_font_ = find_font_with_character(' ', false);
  if (!primary_font_) throw Error("no font is installed. Install one with: sudo apt install fonts-liberation");
}

bool FontFallbackList::is_usable(const FcPattern* font) const {
  return get_pattern_bool(font, FC_OUTLINE) || (allows_color_glyphs_ && get_pattern_bool(font, FC_COLOR));
}

Font* FontFallbackList::find_font_with_character(char32_t character, bool prefers_color) {
  if (!sorted_fonts_) {
    FcResult result = FcResultNoMatch;
    sorted_fonts_.reset(FcFontSort(library_.get_config(), requested_pattern_.get(), FcFalse, nullptr, &result));
    if (!sorted_fonts_) return nullptr;
  }
  const FcPattern* other_presentation = nullptr;
  for (const FcPattern* font : std::span(sorted_fonts_->fonts, sorted_fonts_->nfont)) {
    FcCharSet* characters = nullptr;
    if (FcPatternGetCharSet(font, FC_CHARSET, 0, &characters) == FcResultMatch &&
        FcCharSetHasChar(characters, character) != FcFalse && is_usable(font)) {
      if (get_pattern_bool(font, FC_COLOR) == prefers_color) return &library_.open_font(font);
      if (!other_presentation) other_presentation = font;
    }
  }
  return other_presentation ? &library_.open_font(other_presentation) : nullptr;
}

void FontLibrary::link_functions() {
  get_wheel_configuration();
  FcConfigCreate.resolve();
  FcConfigParseAndLoad.resolve();
  FcConfigBuildFonts.resolve();
  FT_Init_FreeType.resolve();
}

FontLibrary::FontLibrary() : config_(load_configuration(), FcConfigDestroy) {
  FT_Library library = nullptr;
  if (!config_ || FT_Init_FreeType(&library) != 0) throw Error("cannot initialize fontconfig and FreeType");
  freetype_.reset(library);
  add_font_path(config_.get());
  add_font_sources(config_.get());
}

FontFallbackList& FontLibrary::get_fallback_list(const std::string& name, bool allows_color_glyphs) {
  return fallback_lists_[allows_color_glyphs ? 1 : 0].try_emplace(name, *this, name, allows_color_glyphs).first->second;
}

Font& FontLibrary::open_font_by_name(std::string_view name) {
  for (const FcSetName set : {FcSetApplication, FcSetSystem}) {
    const FcFontSet* fonts = FcConfigGetFonts(get_config(), set);
    if (fonts == nullptr) continue;
    for (const FcPattern* font : std::span(fonts->fonts, fonts->nfont)) {
      for (const char* property : {FC_FULLNAME, FC_POSTSCRIPT_NAME}) {
        if (std::ranges::contains(get_name_keys(font, property), make_name_key(name))) return open_font(font);
      }
    }
  }
  throw Error(std::format("no installed font has the name '{:.80}'", name));
}

Font& FontLibrary::open_font(const FcPattern* font) {
  int index = 0;
  FcPatternGetInteger(font, FC_INDEX, 0, &index);
  const std::string path = get_pattern_string(font, FC_FILE);
  return fonts_.try_emplace({path, index}, get_freetype(), path, index).first->second;
}

}  // namespace kerf
