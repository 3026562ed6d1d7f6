#include "text/shaping.h"

#include <algorithm>
#include <atomic>
#include <mutex>
#include <span>
#include <thread>

#include "kerf/error.h"
#include "kerf/threads.h"
#include "support/threading/core_affinity.h"
#include "support/threading/task_group.h"
#include "text/css_families.h"
#include "text/font_library.h"

namespace kerf {
namespace {

constexpr char32_t kNoBreakSpace = 0xA0;
constexpr char32_t kFirstCombiningMark = 0x300;
constexpr char32_t kZeroWidthJoiner = 0x200D;
constexpr char32_t kTextVariationSelector = 0xFE0E;
constexpr char32_t kEmojiVariationSelector = 0xFE0F;
constexpr char32_t kFirstPictograph = 0x1F000;

/// A range of characters with one script and one font.
struct TextRun {
  Font* font;
  hb_script_t script;
  std::size_t start, end;
};

/// Returns `HB_SCRIPT_INVALID` for characters that are common to many scripts.
hb_script_t get_script(char32_t character) {
  if (character < 0x80) return (character | 0x20) - 'a' < 26 ? HB_SCRIPT_LATIN : HB_SCRIPT_INVALID;
  const hb_script_t script = hb_unicode_script(hb_unicode_funcs_get_default(), character);
  return script == HB_SCRIPT_COMMON || script == HB_SCRIPT_INHERITED || script == HB_SCRIPT_UNKNOWN ? HB_SCRIPT_INVALID
                                                                                                    : script;
}

/// Unicode's Emoji_Presentation property, approximated as true for all pictographs above the Basic Multilingual Plane.
bool has_emoji_presentation(char32_t character) {
  constexpr std::u32string_view kBasicPlaneEmoji =
      U"⌚⌛⏩⏪⏫⏬⏰⏳◽◾☔☕♈♉♊♋♌♍♎♏♐♑♒♓♿⚓⚡⚪⚫⚽⚾⛄⛅⛎⛔⛪⛲⛳⛵⛺⛽"
      U"✅✊✋✨❌❎❓❔❕❗➕➖➗➰➿⬛⬜⭐⭕";
  return character >= kFirstPictograph || kBasicPlaneEmoji.contains(character);
}

Font& select_font(std::u32string_view remaining_text, const TextStyle& style, FontFallbackList& fallback_list) {
  const char32_t character = remaining_text[0];
  for (const std::shared_ptr<Font>& embedded_font : style.embedded_fonts) {
    // HarfBuzz substitutes the space glyph for a no-break space, which subset fonts often lack.
    if (embedded_font->has_character(character == kNoBreakSpace ? ' ' : character)) return *embedded_font;
  }
  const bool requests_color =
      style.allows_color_glyphs && remaining_text.substr(1).starts_with(kEmojiVariationSelector);
  if (character < ' ' || (!requests_color && fallback_list.get_primary_font().has_character(character)))
    return fallback_list.get_primary_font();
  Font* font = fallback_list.find_font_with_character(
      character, requests_color || (style.allows_color_glyphs && has_emoji_presentation(character) &&
                                    !remaining_text.substr(1).starts_with(kTextVariationSelector)));
  if (font) return *font;
  return style.embedded_fonts.empty() ? fallback_list.get_primary_font() : *style.embedded_fonts[0];
}

std::vector<TextRun> itemize_text(std::u32string_view text, std::size_t start, std::size_t end, const TextStyle& style,
                                  FontFallbackList& fallback_list) {
  const hb_script_t explicit_script = hb_script_from_string(style.script.c_str(), -1);
  std::vector<TextRun> runs;
  for (std::size_t index = start; index < end; ++index) {
    if (!runs.empty() && continues_cluster(text[index - 1], text[index])) continue;
    Font* font = &select_font(text.substr(index), style, fallback_list);
    hb_script_t script = explicit_script != HB_SCRIPT_INVALID ? explicit_script : get_script(text[index]);
    if (!runs.empty()) {
      if (script == HB_SCRIPT_INVALID) script = runs.back().script;
      if (runs.back().script == HB_SCRIPT_INVALID) runs.back().script = script;
      if (runs.back().font == font && runs.back().script == script) continue;
      runs.back().end = index;
    }
    runs.push_back({font, script, index, end});
  }
  return runs;
}

hb_direction_t resolve_direction(const TextStyle& style, const std::vector<TextRun>& runs) {
  const hb_direction_t explicit_direction = hb_direction_from_string(style.direction.c_str(), -1);
  if (explicit_direction != HB_DIRECTION_INVALID) return explicit_direction;
  const auto first = std::ranges::find_if(runs, [](const TextRun& run) { return run.script != HB_SCRIPT_INVALID; });
  const bool is_right_to_left =
      first != runs.end() && hb_script_get_horizontal_direction(first->script) == HB_DIRECTION_RTL;
  return is_right_to_left ? HB_DIRECTION_RTL : HB_DIRECTION_LTR;
}

constinit std::atomic<bool> is_preloading = false;

FontLibrary& get_font_library() {
  static FontLibrary library;
  return library;
}

/// Returns the process-wide font library, with the lock that guards it.
std::pair<std::unique_lock<std::mutex>, FontLibrary&> lock_font_library() {
  static std::mutex mutex;
  if (is_preloading.exchange(false)) {
    // This thread would be idle until fontconfig's configuration is read, so it loads what is needed next.
    hb_unicode_funcs_get_default();
    initialize_thread_pool();
  }
  FontLibrary& library = get_font_library();
  return {std::unique_lock(mutex), library};
}

Font& get_primary_font(FontLibrary& library, const TextStyle& style) {
  if (!style.embedded_fonts.empty()) return *style.embedded_fonts[0];
  return library.get_fallback_list(style.font, style.allows_color_glyphs).get_primary_font();
}

}  // namespace

std::future<void> preload_fonts() {
  static constinit std::atomic<bool> has_started = false;
  if (get_thread_count() == 1 || has_started.exchange(true)) return {};
  // An error is ignored here. The first text that is shaped retries, and reports it with a source location.
  try {
    FontLibrary::link_functions();
  } catch (const Error&) {
    return {};
  }
  is_preloading = true;
  std::future<void> loader = std::async(std::launch::async | std::launch::deferred, [core = get_current_core()] {
    leave_core(core);
    get_font_library();
  });
  std::this_thread::yield();
  return loader;
}

std::shared_ptr<Font> load_embedded_font(std::string bytes, int weight) {
  const auto [lock, library] = lock_font_library();
  // FreeType does not allow concurrent opening and closing of faces, so the deleter takes the lock too.
  return {new Font(library.get_freetype(), weight, std::move(bytes)), [](const Font* font) {
            const auto locked_library = lock_font_library();
            delete font;
          }};
}

bool is_variable_font(const Font& font) {
  return font.is_variable();
}

std::shared_ptr<Font> load_installed_font(std::string_view name) {
  const auto [lock, library] = lock_font_library();
  // The library owns the font.
  return {std::shared_ptr<Font>(), &library.open_font_by_name(name)};
}

std::string make_font_name(std::span<const std::string_view> families, const CssFontStyle& style) {
  const auto [lock, library] = lock_font_library();
  return make_pattern_name(library, families, style);
}

bool is_css_family_installed(std::string_view family, CssFontStyle style) {
  const auto [lock, library] = lock_font_library();
  return resolve_css_family(library, family, style).has_value();
}

bool has_small_capitals(const TextStyle& style) {
  const auto [lock, library] = lock_font_library();
  return get_primary_font(library, style).has_small_capitals();
}

FontMetrics get_font_metrics(const TextStyle& style) {
  const auto [lock, library] = lock_font_library();
  return get_primary_font(library, style).compute_metrics();
}

FontName get_font_name(const TextStyle& style) {
  const auto [lock, library] = lock_font_library();
  return get_primary_font(library, style).get_name();
}

bool is_font_family_installed(const std::string& name) {
  const auto [lock, library] = lock_font_library();
  return library.get_fallback_list(name, false).has_requested_family();
}

TextSegmentProperties infer_segment_properties(std::u32string_view text, const std::string& script,
                                               const std::string& direction) {
  // Latin text with the default properties does not load HarfBuzz.
  hb_script_t common = script.empty() ? HB_SCRIPT_INVALID : hb_script_from_string(script.c_str(), -1);
  for (const char32_t character : common == HB_SCRIPT_INVALID ? text : std::u32string_view()) {
    const hb_script_t own = get_script(character);
    if (own != HB_SCRIPT_INVALID) common = common == HB_SCRIPT_INVALID || common == own ? own : HB_SCRIPT_UNKNOWN;
  }
  const bool has_script = common != HB_SCRIPT_INVALID && common != HB_SCRIPT_UNKNOWN;
  const bool is_right_to_left =
      has_script && common != HB_SCRIPT_LATIN && hb_script_get_horizontal_direction(common) == HB_DIRECTION_RTL;
  TextSegmentProperties properties{.direction = is_right_to_left ? "rtl" : "ltr"};
  for (int shift = 24; has_script && shift >= 0; shift -= 8) properties.script += static_cast<char>(common >> shift);
  for (const std::string_view name : {"ltr", "rtl", "ttb", "btt"}) {
    if (!direction.empty() && (direction[0] | 0x20) == name[0]) properties.direction = name;
  }
  return properties;
}

ShapedText shape_text(std::u32string_view text, const TextStyle& style, std::size_t start, std::size_t count) {
  hb_segment_properties_t properties{
      .language = hb_language_from_string(style.language.empty() ? "und" : style.language.c_str(), -1)};
  std::vector<hb_feature_t> features;
  for (const std::string& feature : style.features) {
    if (hb_feature_from_string(feature.c_str(), -1, &features.emplace_back()) == 0) features.pop_back();
  }

  const auto [lock, library] = lock_font_library();
  const std::size_t end = start + text.substr(start, count).size();
  std::vector<TextRun> runs =
      itemize_text(text, start, end, style, library.get_fallback_list(style.font, style.allows_color_glyphs));
  properties.direction = resolve_direction(style, runs);
  if (HB_DIRECTION_IS_BACKWARD(properties.direction)) std::ranges::reverse(runs);
  ShapedText shaped{.vertical = HB_DIRECTION_IS_VERTICAL(properties.direction)};
  shaped.glyphs.reserve(end - start);
  for (const TextRun& run : runs) {
    const std::unique_ptr<hb_buffer_t, void (*)(hb_buffer_t*)> buffer(hb_buffer_create(), hb_buffer_destroy);
    hb_buffer_add_utf32(buffer.get(), reinterpret_cast<const std::uint32_t*>(text.data()),
                        static_cast<int>(text.size()), run.start, static_cast<int>(run.end - run.start));
    properties.script = run.script;
    hb_buffer_set_segment_properties(buffer.get(), &properties);
    // HarfBuzz stops at its own limits on buffer growth and operation count, and leaves the buffer partly shaped.
    if (hb_shape_full(run.font->get_harfbuzz_font(), buffer.get(), features.data(), features.size(), nullptr) == 0 ||
        hb_buffer_allocation_successful(buffer.get()) == 0) {
      throw Error("HarfBuzz cannot shape the text within its limits");
    }
    bool has_notdef_glyph = false;
    const hb_glyph_position_t* position = hb_buffer_get_glyph_positions(buffer.get(), nullptr);
    for (const hb_glyph_info_t& info :
         std::span(hb_buffer_get_glyph_infos(buffer.get(), nullptr), hb_buffer_get_length(buffer.get()))) {
      shaped.glyphs.push_back({run.font->get_outline(info.codepoint, style.bold, style.italic),
                               Vec2(position->x_offset, position->y_offset) * Font::get_ems_per_unit(),
                               Vec2(position->x_advance, position->y_advance) * Font::get_ems_per_unit(), info.cluster,
                               style.allows_color_glyphs ? run.font->get_color_glyph(info.codepoint) : Drawing()});
      ++position;
      has_notdef_glyph |= info.codepoint == 0;
      // Newer color fonts use gradients or SVG, which are unsupported, and their outlines are empty.
      const Glyph& glyph = shaped.glyphs.back();
      if (text[info.cluster] >= kFirstPictograph && glyph.advance != Vec2(0) && glyph.color_glyph.empty() &&
          glyph.outline->verbs().empty()) {
        shaped.missing.push_back(text[info.cluster]);
      }
    }
    for (std::size_t index = run.start; has_notdef_glyph && index < run.end; ++index) {
      if (!run.font->has_character(text[index])) shaped.missing.push_back(text[index]);
    }
  }
  return shaped;
}

bool continues_cluster(char32_t previous, char32_t character) {
  if (character < kFirstCombiningMark) return false;
  const bool is_skin_tone = character >= 0x1F3FB && character <= 0x1F3FF;
  const bool is_tag = character >= 0xE0020 && character <= 0xE007F;
  const auto category = hb_unicode_general_category(hb_unicode_funcs_get_default(), character);
  return is_skin_tone || is_tag || character == kZeroWidthJoiner || character == kZeroWidthJoiner - 1 ||
         (previous == kZeroWidthJoiner && category == HB_UNICODE_GENERAL_CATEGORY_OTHER_SYMBOL) ||
         category == HB_UNICODE_GENERAL_CATEGORY_NON_SPACING_MARK ||
         category == HB_UNICODE_GENERAL_CATEGORY_SPACING_MARK || category == HB_UNICODE_GENERAL_CATEGORY_ENCLOSING_MARK;
}

bool is_cursive(char32_t character) {
  const hb_script_t script = get_script(character);
  return script == HB_SCRIPT_ARABIC || script == HB_SCRIPT_SYRIAC || script == HB_SCRIPT_NKO ||
         script == HB_SCRIPT_MONGOLIAN || script == HB_SCRIPT_MANDAIC || script == HB_SCRIPT_PHAGS_PA;
}

}  // namespace kerf
