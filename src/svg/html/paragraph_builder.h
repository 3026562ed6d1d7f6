#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "svg/html/box.h"

namespace kerf::svg {

/// Returns a box that inherits from `parent`, and has no declarations.
Box make_anonymous_box(ConversionContext& context, const BoxSource& parent, Box::Kind kind);

/// Collects the inline content of a block container into anonymous paragraph boxes, and collapses its whitespace.
class ParagraphBuilder {
 public:
  ParagraphBuilder(ConversionContext& context, Box& container) : context_(context), container_(container) {}

  void open_inline(const BoxSource& source);
  void close_inline();
  void add_text(std::string_view utf8);
  void add_forced_break();
  void add_break_opportunity() { follows_wbr_ = true; }
  void add_atomic(Box box);
  void add_absolute(Box box);
  /// Shapes the current paragraph, if there is one, and appends it to the container. Open inlines continue in the next.
  void end_paragraph();

 private:
  struct OpenInline {
    InlineBox box;
    bool is_empty = true;
  };

  void add_item(InlineItem item, char32_t character = ' ');
  /// Starts a span for `box` inside the innermost open span.
  void open_span(const InlineBox& box);
  void close_span();

  ConversionContext& context_;
  Box& container_;
  std::optional<Box> box_;
  std::vector<OpenInline> open_inlines_;
  /// The root span, and then those of the outermost `open_inlines_`. A span is opened for its first character.
  std::vector<int> open_spans_;
  bool collapses_next_space_ = true;
  bool follows_wbr_ = false;
};

}  // namespace kerf::svg
