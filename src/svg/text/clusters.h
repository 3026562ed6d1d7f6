#pragma once

#include <memory>
#include <vector>

#include "svg/text/content.h"

namespace kerf::svg {

/// A group of glyphs that is positioned as a unit. In cluster space, x runs along the line from the cluster's start,
/// and y runs down from the baseline.
struct Cluster {
  std::size_t start, end;  ///< The character range.
  std::size_t first_glyph, end_glyph;
  double width;              ///< The sum of the glyph advances.
  double spacing = 0;        ///< The letter and word spacing after the glyphs.
  double scale = 1;          ///< Scales `width` and `spacing` along the line.
  double extra_advance = 0;  ///< Added by `textLength`, after scaling.
  bool starts_chunk = false;
  bool is_upright = false;  ///< In vertical text, true if not rotated with the line.
  bool is_hidden = false;
  Transform to_user;  ///< From cluster space to user space.

  double get_advance() const { return (width + spacing) * scale + extra_advance; }
};

struct PositionedGlyph {
  std::shared_ptr<const Path> outline;
  Drawing color_glyph;
  Transform to_cluster;
};

struct ShapedContent {
  /// Ordered by chunk, and in visual order within a chunk.
  std::vector<Cluster> clusters;
  std::vector<PositionedGlyph> glyphs;
};

/// Splits `content` into text chunks at its absolute positions, and applies bidi reordering and shaping to each.
ShapedContent shape_content(ConversionContext& context, const TextContent& content, const InheritedState& state);

}  // namespace kerf::svg
