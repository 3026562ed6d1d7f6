// The content of an inline formatting context.
#pragma once

#include <cstdint>
#include <vector>

#include "svg/html/box_source.h"
#include "svg/text/clusters.h"

namespace kerf::svg {

/// An inline element. One that contains a block continues in the next paragraph, and lacks an edge in each.
struct InlineBox : BoxSource {
  bool has_start_edge = true, has_end_edge = false;
};

/// The role of a character in line layout. `kSoftHyphen` is a hyphen in the text, and every other character that is not
/// `kText` is a space.
struct InlineItem {
  enum class Kind : std::uint8_t {
    kText,
    kCollapsibleSpace,
    kPreservedSpace,
    kTab,
    kForcedBreak,
    kAtomic,
    kEmpty,
    kSoftHyphen
  };

  Kind kind;
  bool follows_wbr = false;
  std::uint32_t child_index = 0;  ///< For `kAtomic`, in the children of the paragraph's box.
};

/// The part of an inline box that is on one line.
struct InlineFragment {
  int span;
  Rectangle border_box;
  Insets border;
};

/// An absolutely positioned box within a paragraph, whose static position follows a character.
struct StaticAnchor {
  std::size_t child_index, previous_character;
};

struct Paragraph {
  TextContent content{.is_html = true};
  std::vector<InlineBox> inline_boxes;  ///< One for each span. The first is the root inline box.
  std::vector<InlineItem> items;        ///< One for each character.
  ShapedContent shaped;                 ///< The clusters are in logical order.
  std::vector<StaticAnchor> anchors;
  std::vector<InlineFragment> fragments;  ///< Sorted by span.

  InlineItem::Kind get_kind(std::size_t cluster) const { return items[shaped.clusters[cluster].start].kind; }
};

}  // namespace kerf::svg
