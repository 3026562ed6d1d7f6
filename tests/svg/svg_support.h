// Helpers for SVG tests. Most tests compare the rendering of a feature with that of a simpler, equivalent document.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "common/model_support.h"
#include "drawing/tree/drawing_node.h"
#include "kerf/svg.h"

namespace kerf::testing {

/// Wraps `body` in an `svg` element of 100 by 100 pixels.
std::string make_svg_page(std::string_view body);
Svg parse_svg_body(std::string_view body);
std::string format_warnings(const Svg& svg);
std::string repeat_text(std::string_view text, int count);

/// An SVG document, rendered on the CPU over white.
class RenderedSvg {
 public:
  static constexpr int kSizePixels = 100;

  explicit RenderedSvg(const Svg& svg);
  explicit RenderedSvg(std::string_view body) : RenderedSvg(parse_svg_body(body)) {}

  /// Succeeds if each channel of pixel (`x`, `y`) is within `tolerance` of the CSS `color`.
  ::testing::AssertionResult has_color(int x, int y, std::string_view color, int tolerance = 3) const;
  /// Returns the bounding box of the pixels that are not white.
  Rectangle compute_painted_bounds() const;
  /// Succeeds if this image is within a tolerance of `other`, and is not entirely white.
  ::testing::AssertionResult matches(const RenderedSvg& other) const;

 private:
  std::vector<Pixel> pixels_;
};

inline ::testing::AssertionResult renders_same(std::string_view body, std::string_view reference_body) {
  return RenderedSvg(body).matches(RenderedSvg(reference_body));
}

/// Returns the paths of `drawing` in paint order, once for each instance.
std::vector<const PaintedPath*> collect_paths(const Drawing& drawing);

}  // namespace kerf::testing
