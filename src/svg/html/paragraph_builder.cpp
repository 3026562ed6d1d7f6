#include "svg/html/paragraph_builder.h"

#include <algorithm>
#include <memory>
#include <utility>

namespace kerf::svg {

Box make_anonymous_box(ConversionContext& context, const BoxSource& parent, Box::Kind kind) {
  const Style& style = context.styles.get_style(Element{}, *parent.style);
  return {{parent.element, &style, &context.styles.get_initial_box_style()}, kind};
}

void ParagraphBuilder::open_inline(const BoxSource& source) {
  open_inlines_.push_back({{source}});
}

void ParagraphBuilder::close_inline() {
  const auto& [box, is_empty] = open_inlines_.back();
  const Insets edges =
      box.resolve_insets("margin-top", 0) + box.resolve_insets("padding-top", 0) + box.resolve_border();
  if (is_empty && edges.get_total().x != 0) add_item({InlineItem::Kind::kEmpty});
  if (open_spans_.size() > open_inlines_.size()) {
    box_->paragraph->inline_boxes[open_spans_.back()].has_end_edge = true;
    close_span();
  }
  open_inlines_.pop_back();
}

void ParagraphBuilder::add_text(std::string_view utf8) {
  const BoxSource& parent =
      open_inlines_.empty() ? static_cast<const BoxSource&>(container_) : open_inlines_.back().box;
  const int white_space = parent["white-space"].keyword_index;
  const bool preserves_newlines = white_space >= 2;
  const bool preserves_spaces = white_space >= 3;
  for (const char32_t character : decode_text(context_, utf8, *parent.element)) {
    if (character == U'\u00AD') {
      add_item({InlineItem::Kind::kSoftHyphen}, '-');
    } else if (character > ' ') {
      add_item({InlineItem::Kind::kText}, character);
    } else if (character == '\n' && preserves_newlines) {
      add_forced_break();
    } else if (preserves_spaces && character != '\r') {
      add_item({character == '\t' ? InlineItem::Kind::kTab : InlineItem::Kind::kPreservedSpace});
    } else if (!preserves_spaces && !collapses_next_space_) {
      add_item({InlineItem::Kind::kCollapsibleSpace});
    }
  }
}

void ParagraphBuilder::add_forced_break() {
  add_item({InlineItem::Kind::kForcedBreak});
}

void ParagraphBuilder::add_atomic(Box box) {
  add_item(
      {.kind = InlineItem::Kind::kAtomic, .child_index = box_ ? static_cast<std::uint32_t>(box_->children.size()) : 0});
  box_->children.push_back(std::move(box));
}

void ParagraphBuilder::add_absolute(Box box) {
  if (std::ranges::any_of(open_inlines_, [](const OpenInline& open) { return open.box.is_positioned(); })) {
    context_.loader.add_warning(*box.element,
                                "an absolute position relative to an inline box in a <foreignObject> is not supported");
  }
  if (box_) box_->paragraph->anchors.push_back({box_->children.size(), box_->paragraph->items.size() - 1});
  (box_ ? *box_ : container_).children.push_back(std::move(box));
}

void ParagraphBuilder::end_paragraph() {
  collapses_next_space_ = true;
  if (!box_) return;
  while (!open_spans_.empty()) close_span();
  Paragraph& paragraph = *box_->paragraph;
  paragraph.shaped = shape_content(context_, paragraph.content, {.style = box_->style});
  std::ranges::sort(paragraph.shaped.clusters, {}, &Cluster::start);
  container_.children.push_back(std::move(*box_));
  box_.reset();
}

void ParagraphBuilder::add_item(InlineItem item, char32_t character) {
  if (!box_) {
    box_ = make_anonymous_box(context_, container_, Box::Kind::kParagraph);
    box_->paragraph = std::make_unique<Paragraph>();
    open_span({*box_});
  }
  while (open_spans_.size() <= open_inlines_.size()) {
    OpenInline& open = open_inlines_[open_spans_.size() - 1];
    open.box.has_start_edge = std::exchange(open.is_empty, false);
    open_span(open.box);
  }
  Paragraph& paragraph = *box_->paragraph;
  paragraph.content.append_character(character, open_spans_.back());
  // A forced break starts a text chunk, and so a paragraph of the bidirectional algorithm.
  if (!paragraph.items.empty() && paragraph.items.back().kind == InlineItem::Kind::kForcedBreak)
    paragraph.content.characters.back().x = 0;
  item.follows_wbr = std::exchange(follows_wbr_, false);
  paragraph.items.push_back(item);
  collapses_next_space_ =
      item.kind == InlineItem::Kind::kCollapsibleSpace || item.kind == InlineItem::Kind::kForcedBreak;
}

void ParagraphBuilder::open_span(const InlineBox& box) {
  const Style& text_style = context_.styles.get_modified_style(
      *box.style, {{"fill", "currentcolor"}, {"fill-opacity", "1"}, {"stroke", "none"}});
  Paragraph& paragraph = *box_->paragraph;
  paragraph.inline_boxes.push_back(box);
  context_.budget.consume(*box.element, WorkBudget::kElementCost);
  open_spans_.push_back(
      paragraph.content.open_span(context_, *box.element, text_style, open_spans_.empty() ? -1 : open_spans_.back()));
}

void ParagraphBuilder::close_span() {
  TextContent& content = box_->paragraph->content;
  content.spans[open_spans_.back()].end = content.text.size();
  open_spans_.pop_back();
}

}  // namespace kerf::svg
