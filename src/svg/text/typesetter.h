#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <set>
#include <string_view>

#include "svg/convert/inherited_state.h"
#include "svg/memo_cache.h"
#include "svg/text/font_faces.h"
#include "text/shaping.h"

namespace kerf::svg {

struct ConversionContext;

/// The shaping parameters and font metrics of a CSS style.
struct TextFace {
  TextStyle style;
  FontMetrics metrics;
  bool synthesizes_small_capitals;
};

/// Caches the faces and glyph drawings of one document.
class Typesetter {
 public:
  explicit Typesetter(ConversionContext& context);

  /// Returns the face for `style`. Styles with equal font properties share one. Throws `Error` if no font is available.
  const TextFace& get_face(const Style& style, const Element& element);

  /// Accumulates `characters` that no font covers, for a single warning.
  void record_missing_characters(std::u32string_view characters, const Element& element);
  void warn_about_missing_characters();

  // These return cached drawings, in em units with y up.

  const Drawing& get_filled_glyph(const std::shared_ptr<const Path>& outline, const Color& color, Edges edges);
  const Drawing& get_stroked_glyph(const std::shared_ptr<const Path>& outline, const Color& color, Edges edges,
                                   const InheritedState& state, double font_size);

 private:
  struct GlyphKey {
    const Path* outline;
    const Style* stroke_style;
    Point2 viewport;
    Color color;
    std::uint64_t edges;

    bool operator==(const GlyphKey&) const = default;
  };

  ConversionContext& context_;
  FontFaceSet font_faces_;
  std::set<char32_t> missing_characters_;
  const Element* first_missing_element_ = nullptr;
  MemoCache<std::array<const Value*, 8>, TextFace> faces_;
  MemoCache<GlyphKey, Drawing> glyphs_;
};

}  // namespace kerf::svg
