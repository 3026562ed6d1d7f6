// The characters of a `text` element, and the spans that style and position them.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "path/path_measure.h"
#include "svg/convert/conversion_context.h"
#include "svg/text/typesetter.h"

namespace kerf::svg {

/// The geometry of a `textPath`.
struct TextPath {
  PathMeasure measure;
  double start_offset;
  bool is_reversed;
};

/// A `text` element or one of its descendants. `parent` is an index in `TextContent::spans`, or -1.
struct TextSpan {
  const Element* element;
  const Style* style;
  const TextFace* face;
  int parent;
  std::size_t start, end;  ///< The character range, including descendants.
  double font_size;        ///< In user units, after `font-size-adjust`.
  double baseline_shift;   ///< In user units. Positive is up.
  std::shared_ptr<const TextPath> text_path;
};

/// The index of a character's span, and its values of `x`, `y`, `dx` and `dy` (`offset`) and `rotate`.
struct Character {
  int span;
  bool is_small_capital = false;  ///< If true, the character is a capital that stands for a lower-case letter.
  std::optional<double> x, y;
  Point2 offset;
  double rotation_degrees = 0;
};

struct TextContent {
  /// In document order. The first is the root span.
  std::vector<TextSpan> spans;
  std::u32string text;
  std::vector<Character> characters;
  bool is_vertical = false;
  bool is_html = false;

  const TextSpan& get_span(std::size_t character) const { return spans[characters[character].span]; }

  /// Starts a span at the end of `text`, and returns its index.
  int open_span(ConversionContext& context, const Element& element, const Style& style, int parent);
  /// Appends `utf8` to `span`, applying its `white-space` by the rules of SVG.
  void append(ConversionContext& context, std::string_view utf8, int span);
  /// Appends `character` to `span`, applying its `text-transform` and synthetic small capitals.
  void append_character(char32_t character, int span);
  /// Removes a trailing space, unless its span preserves whitespace.
  void trim_end();
};

/// Decodes the `utf8` text of `element`, and consumes the budget for shaping it.
std::u32string decode_text(ConversionContext& context, std::string_view utf8, const Element& element);

TextContent read_text(ConversionContext& context, const Element& text, const InheritedState& state);

}  // namespace kerf::svg
