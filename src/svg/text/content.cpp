#include "svg/text/content.h"

#include <algorithm>
#include <clocale>
#include <cwctype>
#include <span>
#include <utility>

#include "support/strings/utf8.h"
#include "svg/convert/path_data.h"
#include "svg/convert/shapes.h"
#include "svg/convert/structure.h"

namespace kerf::svg {
namespace {

bool preserves_whitespace(const Style& style) {
  return style["white-space"].keyword_index >= 3;
}

char32_t convert_case(char32_t character, bool to_upper) {
  static const locale_t kUnicodeLocale = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  if (!kUnicodeLocale) return character;
  return to_upper ? towupper_l(character, kUnicodeLocale) : towlower_l(character, kUnicodeLocale);
}

std::shared_ptr<const TextPath> resolve_text_path(ConversionContext& context, const Element& element,
                                                  const InheritedState& state) {
  Path path;
  std::optional<double> declared_length;
  parse_path_data(element["path"], path);
  if (path.verbs().size() < 2) {
    const Element* shape = context.resolve_link(element.get_href(), element);
    if (!shape || !is_shape(shape->name)) return nullptr;
    const InheritedState local_state = context.make_definition_state(*shape, state);
    const std::shared_ptr<const Path> outline = get_shape_path(context, *shape, local_state);
    if (!outline) return nullptr;
    path.append(*outline, resolve_transform(context, *shape, local_state));
    declared_length = parse_unitless_number((*shape)["pathLength"]);
  }
  context.budget.consume(element, path.points().size() * WorkBudget::kElementCost);
  TextPath text_path{PathMeasure(path), 0, element["side"] == "right"};
  Length offset = parse_length(element["startOffset"], context.units).value_or(Length{});
  if (declared_length.value_or(0) > 0) offset.pixels *= text_path.measure.get_length() / declared_length.value_or(1);
  text_path.start_offset = offset.resolve(text_path.measure.get_length(), state.style->get_font_size());
  return std::make_shared<const TextPath>(std::move(text_path));
}

void read_children(ConversionContext& context, TextContent& content, int span, const InheritedState& state) {
  const Element& parent = *content.spans[span].element;
  for (const Element& child : parent.get_children()) {
    context.budget.consume_for_attributes(child);
    if (child.name == "#characters") content.append(context, child.get_characters(), span);
    const bool follows_path = child.name == "textPath" && !content.spans[span].text_path && parent.name != "tspan";
    if (child.name != "tspan" && child.name != "a" && child.name != "tref" && !follows_path) {
      warn_if_unknown(context, child);
      continue;
    }
    const InheritedState inner_state = state.with_style(context.styles.get_style(child, *state.style));
    if (!inner_state.style->is_displayed() || !evaluate_conditions(context, child)) continue;
    const std::shared_ptr<const TextPath> text_path =
        follows_path ? resolve_text_path(context, child, inner_state) : content.spans[span].text_path;
    if (follows_path && !text_path) continue;

    const WorkBudget::ScopedVisit visit(context.budget, child);
    const int index = content.open_span(context, child, *inner_state.style, span);
    content.spans[index].text_path = text_path;
    if (child.name != "tref") {
      read_children(context, content, index, inner_state);
    } else if (const Element* source = context.resolve_link(child.get_href(), child);
               source && source->name.get_index() < Name::kBuiltinCount) {
      context.budget.consume_for_subtree(*source);
      content.append(context, source->get_text_content(), index);
    }
    content.spans[index].end = content.text.size();
  }
}

/// Assigns the `x`, `y`, `dx`, `dy` and `rotate` lists of `span` to its characters, overriding those of its ancestors.
void read_positions(ConversionContext& context, TextContent& content, const TextSpan& span,
                    const InheritedState& state) {
  const std::span characters = std::span(content.characters).subspan(span.start, span.end - span.start);
  const auto assign_lengths = [&](Name attribute, Axis axis, auto set_value) {
    const std::vector<Length> lengths = parse_length_list((*span.element)[attribute], context.units);
    for (std::size_t i = 0; i < std::min(lengths.size(), characters.size()); ++i)
      set_value(characters[i], state.resolve(lengths[i], axis));
  };
  assign_lengths("x", Axis::kHorizontal, [](Character& character, double x) { character.x = x; });
  assign_lengths("y", Axis::kVertical, [](Character& character, double y) { character.y = y; });
  assign_lengths("dx", Axis::kHorizontal, [](Character& character, double x) { character.offset.x = x; });
  assign_lengths("dy", Axis::kVertical, [](Character& character, double y) { character.offset.y = y; });
  const std::vector<double> angles = parse_number_list((*span.element)["rotate"]);
  for (std::size_t i = 0; i < characters.size() && !angles.empty(); ++i) {
    characters[i].rotation_degrees = angles[std::min(i, angles.size() - 1)];
  }
}

}  // namespace

int TextContent::open_span(ConversionContext& context, const Element& element, const Style& style, int parent) {
  context.budget.consume(element, style.long_value_bytes);
  const TextFace& face = context.get_typesetter().get_face(style, element);
  const Value& size_adjust = style["font-size-adjust"];
  const double font_size = style.get_font_size() * (size_adjust.keyword_index != 0 && size_adjust.get_number() > 0
                                                        ? size_adjust.get_number() / face.metrics.x_height
                                                        : 1);
  const Value& shift_value = style["baseline-shift"];
  double baseline_shift = shift_value.length.resolve(style.get_font_size(), style.get_font_size());
  if (shift_value.is_keyword("sub") || shift_value.is_keyword("super"))
    baseline_shift = (shift_value.is_keyword("sub") ? face.metrics.subscript : face.metrics.superscript) * font_size;
  // Baseline shifts accumulate, except that of the `text` element, which moves only its direct characters. Graphviz
  // writes subscripts in that form.
  if (parent > 0) baseline_shift += spans[parent].baseline_shift;
  spans.push_back({&element, &style, &face, parent, text.size(), text.size(), font_size, baseline_shift});
  return static_cast<int>(spans.size()) - 1;
}

std::u32string decode_text(ConversionContext& context, std::string_view utf8, const Element& element) {
  context.budget.consume(element, utf8.size() * WorkBudget::kElementCost / 2);
  std::u32string text = to_utf32(utf8);
  if (text.contains(kReplacementCharacter))
    context.loader.add_warning(element, "the text is not valid UTF-8; declare the file's encoding");
  return text;
}

void TextContent::append(ConversionContext& context, std::string_view utf8, int span) {
  for (const char32_t character : decode_text(context, utf8, *spans[span].element)) {
    if (character > ' ' || preserves_whitespace(*spans[span].style) || (!text.empty() && text.back() != ' '))
      append_character(std::max(character, U' '), span);
  }
}

void TextContent::append_character(char32_t character, int span) {
  const Style& style = *spans[span].style;
  const Value& text_transform = style["text-transform"];
  const bool starts_word = text.empty() || text.back() == ' ';
  if (text_transform.keyword_index != 0 && (starts_word || !text_transform.is_keyword("capitalize")))
    character = convert_case(character, !text_transform.is_keyword("lowercase"));
  const bool is_small_capital =
      spans[span].face->synthesizes_small_capitals &&
      (convert_case(character, true) != character || style["font-variant"].text.contains("all-small-caps"));
  text += is_small_capital ? convert_case(character, true) : character;
  characters.push_back({span, is_small_capital});
}

void TextContent::trim_end() {
  if (!text.ends_with(' ') || preserves_whitespace(*get_span(text.size() - 1).style)) return;
  text.pop_back();
  characters.pop_back();
  for (TextSpan& span : spans) {
    span.start = std::min(span.start, text.size());
    span.end = std::min(span.end, text.size());
  }
}

TextContent read_text(ConversionContext& context, const Element& text, const InheritedState& state) {
  TextContent content{.is_vertical = state["writing-mode"].keyword_index >= 5};
  read_children(context, content, content.open_span(context, text, *state.style, -1), state);
  content.spans[0].end = content.text.size();
  content.trim_end();
  for (const TextSpan& span : content.spans) {
    if (span.element->name != "textPath") read_positions(context, content, span, state.with_style(*span.style));
  }
  return content;
}

}  // namespace kerf::svg
