#include "svg/text/clusters.h"

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include "text/bidi.h"

namespace kerf::svg {
namespace {

/// The size of synthetic small capitals in browsers.
constexpr double kSmallCapitalScale = 0.7;

/// A range of characters that is shaped in one call. `level` is its bidi embedding level.
struct TextRun {
  std::size_t start, end;
  int level;
  bool is_upright;
};

/// Approximates Unicode's Vertical_Orientation property: true for East Asian scripts and symbols, and emoji.
bool is_upright_by_default(char32_t character) {
  static constexpr std::pair<char32_t, char32_t> kRanges[] = {
      {0x1100, 0x11FF}, {0x2460, 0x24FF}, {0x25A0, 0x2767}, {0x2E80, 0xA4CF},   {0xAC00, 0xD7FF},  {0xF900, 0xFAFF},
      {0xFE10, 0xFE1F}, {0xFE30, 0xFE6F}, {0xFF01, 0xFF60}, {0x1F000, 0x1FAFF}, {0x20000, 0x3FFFF}};
  return std::ranges::any_of(kRanges,
                             [&](auto range) { return character >= range.first && character <= range.second; });
}

/// Returns the opening and closing control characters that are equivalent to the `unicode-bidi` of `style`.
std::pair<std::u32string_view, std::u32string_view> get_bidi_controls(const Style& style) {
  const Value& mode = style["unicode-bidi"];
  const bool is_right_to_left = style["direction"].is_keyword("rtl");
  if (mode.is_keyword("embed")) return {is_right_to_left ? U"\u202B" : U"\u202A", U"\u202C"};
  if (mode.is_keyword("bidi-override")) return {is_right_to_left ? U"\u202E" : U"\u202D", U"\u202C"};
  if (mode.is_keyword("isolate")) return {is_right_to_left ? U"\u2067" : U"\u2066", U"\u2069"};
  if (mode.is_keyword("isolate-override"))
    return {is_right_to_left ? U"\u2068\u202E" : U"\u2068\u202D", U"\u202C\u2069"};
  if (mode.is_keyword("plaintext")) return {U"\u2068", U"\u2069"};
  return {};
}

class TextShaper {
 public:
  TextShaper(ConversionContext& context, const TextContent& content, const InheritedState& state)
      : context_(context), content_(content), state_(state) {}

  ShapedContent shape_chunks() {
    result_.clusters.reserve(content_.text.size());
    result_.glyphs.reserve(content_.text.size());
    for (std::size_t start = 0, end = 1; start < content_.text.size(); ++end) {
      if (end < content_.text.size() && !is_chunk_start(end)) continue;
      const std::size_t first = result_.clusters.size();
      for (const TextRun& run : compute_visual_runs(start, end)) shape_run(run, start, end);
      if (first < result_.clusters.size()) {
        result_.clusters[first].starts_chunk = true;
        if (!content_.is_html) result_.clusters.back().spacing = 0;
      }
      start = end;
    }
    return std::move(result_);
  }

 private:
  bool is_cluster_continuation(std::size_t index) const {
    return continues_cluster(content_.text[index - 1], content_.text[index]);
  }

  bool is_chunk_start(std::size_t index) const {
    const Character& character = content_.characters[index];
    return content_.get_span(index).text_path != content_.get_span(index - 1).text_path ||
           ((character.x || character.y) && !is_cluster_continuation(index));
  }

  /// Appends the bidi controls for leaving `from_span` and entering `to_span`. An index of -1 is outside all spans.
  void append_span_transition(std::u32string& paragraph, int from_span, int to_span) const {
    if (from_span == to_span) return;
    const TextSpan& inner_span = content_.spans[std::max(from_span, to_span)];
    if (from_span > to_span) paragraph += get_bidi_controls(*inner_span.style).second;
    from_span > to_span ? append_span_transition(paragraph, inner_span.parent, to_span)
                        : append_span_transition(paragraph, from_span, inner_span.parent);
    if (from_span < to_span) paragraph += get_bidi_controls(*inner_span.style).first;
  }

  /// Splits the characters [`start`, `end`) into runs, and reorders them by rule L2 of the bidirectional algorithm.
  std::vector<TextRun> compute_visual_runs(std::size_t start, std::size_t end) const {
    std::u32string paragraph;
    std::vector<std::size_t> paragraph_offsets;
    paragraph_offsets.reserve(end - start);
    for (std::size_t index = start; index < end; ++index) {
      append_span_transition(paragraph, index == start ? -1 : content_.characters[index - 1].span,
                             content_.characters[index].span);
      paragraph_offsets.push_back(paragraph.size());
      paragraph += content_.text[index];
    }
    const std::vector<std::int8_t> levels = compute_embedding_levels(paragraph, state_["direction"].is_keyword("rtl"));

    std::vector<TextRun> runs;
    for (std::size_t index = start; index < end; ++index) {
      const TextSpan& span = content_.get_span(index);
      const TextRun run{index, end, levels[paragraph_offsets[index - start]], is_character_upright(index)};
      if (!runs.empty()) {
        const TextSpan& run_span = content_.get_span(runs.back().start);
        const bool is_same_run =
            span.face == run_span.face && run.level == runs.back().level && run.is_upright == runs.back().is_upright;
        if (is_same_run || is_cluster_continuation(index)) continue;
        runs.back().end = index;
      }
      runs.push_back(run);
    }
    for (int level = std::ranges::max(runs, {}, &TextRun::level).level; level > 0; --level) {
      const auto is_at_or_above_level = [&](const TextRun& run) { return run.level >= level; };
      for (auto first = runs.begin(); (first = std::find_if(first, runs.end(), is_at_or_above_level)) != runs.end();) {
        const auto last = std::find_if_not(first, runs.end(), is_at_or_above_level);
        std::reverse(std::exchange(first, last), last);
      }
    }
    return runs;
  }

  bool is_character_upright(std::size_t index) const {
    if (!content_.is_vertical) return false;
    const Style& style = *content_.get_span(index).style;
    if (const Value& legacy_orientation = style["glyph-orientation-vertical"]; legacy_orientation.keyword_index != 0)
      return legacy_orientation.keyword_index <= 2;
    return style["text-orientation"].is_keyword("upright") ||
           (style["text-orientation"].is_keyword("mixed") && is_upright_by_default(content_.text[index]));
  }

  double compute_spacing(std::size_t index) const {
    const InheritedState state = state_.with_style(*content_.get_span(index).style);
    const char32_t character = content_.text[index];
    const auto resolve_length = [&](Name property) { return state.resolve(state[property].length, Axis::kDiagonal); };
    const double letter_spacing = resolve_length("letter-spacing") + resolve_length("kerning");
    return (letter_spacing != 0 && is_cursive(character) ? 0 : letter_spacing) +
           (character == ' ' || character == 0xA0 ? resolve_length("word-spacing") : 0);
  }

  static std::string_view find_language(const Element* element) {
    while (element->get_parent() && !element->find_attribute("lang")) element = element->get_parent();
    return (*element)["lang"];
  }

  void shape_run(const TextRun& run, std::size_t chunk_start, std::size_t chunk_end) {
    const TextSpan& span = content_.get_span(run.start);
    TextStyle style = span.face->style;
    style.direction = run.is_upright ? "ttb" : run.level % 2 != 0 ? "rtl" : "ltr";
    style.language = find_language(span.element).substr(0, 35);
    ShapedText shaped = shape_text(std::u32string_view(content_.text).substr(chunk_start, chunk_end - chunk_start),
                                   style, run.start - chunk_start, run.end - run.start);
    context_.get_typesetter().record_missing_characters(shaped.missing, *span.element);

    std::vector<Cluster>& clusters = result_.clusters;
    const std::size_t first = clusters.size();
    for (Glyph& glyph : shaped.glyphs) {
      const std::size_t index = chunk_start + glyph.cluster;
      if (clusters.size() == first || clusters.back().start != index) {
        clusters.push_back({.start = index,
                            .end = run.end,
                            .first_glyph = result_.glyphs.size(),
                            .width = 0,
                            .spacing = compute_spacing(index),
                            .is_upright = run.is_upright});
      }
      Cluster& cluster = clusters.back();
      const double font_size =
          content_.get_span(index).font_size * (content_.characters[index].is_small_capital ? kSmallCapitalScale : 1);
      const Transform font_to_cluster =
          run.is_upright ? Transform{0, -font_size, -font_size, 0} : Transform::scaling(font_size, -font_size);
      result_.glyphs.push_back({std::move(glyph.outline), std::move(glyph.color_glyph),
                                Transform::translation(cluster.width, 0) * font_to_cluster *
                                    Transform::translation(glyph.offset.x, glyph.offset.y)});
      cluster.end_glyph = result_.glyphs.size();
      cluster.width += (run.is_upright ? -glyph.advance.y : glyph.advance.x) * font_size;
    }
    for (std::size_t i = first + 1; i < clusters.size(); ++i) {
      const auto [earlier, later] =
          clusters[i - 1].start < clusters[i].start ? std::pair(i - 1, i) : std::pair(i, i - 1);
      clusters[earlier].end = clusters[later].start;
    }
  }

  ConversionContext& context_;
  const TextContent& content_;
  const InheritedState& state_;
  ShapedContent result_;
};

}  // namespace

ShapedContent shape_content(ConversionContext& context, const TextContent& content, const InheritedState& state) {
  return TextShaper(context, content, state).shape_chunks();
}

}  // namespace kerf::svg
