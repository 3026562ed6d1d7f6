// Resource limits of the SVG loader. Exceeding one throws an `Error` that names it, or warns if only an image or a
// filter backdrop is lost.
#pragma once

#include <cstddef>

namespace kerf::svg {

inline constexpr std::size_t kMaxElementCount = 16'000'000;
/// Applies to elements during parsing, and to elements plus references during conversion.
inline constexpr int kMaxNestingDepth = 1000;
/// Applies to an HTML element, counting all its ancestors. Layout takes more stack than conversion.
inline constexpr int kMaxHtmlNestingDepth = 400;
/// Applies separately to the expansion of XML entities and of CSS variables.
inline constexpr std::size_t kMaxExpandedBytes = std::size_t{32} << 20;
/// Applies separately to entities, CSS variables, style sheets, `href` chains, selectors and `calc()`.
inline constexpr int kMaxExpansionDepth = 32;
/// The work budget in elements, plus one element for every two bytes of input. See `WorkBudget`.
inline constexpr std::size_t kMaxInstantiatedElementCount = 500'000;
/// Comparisons of selectors with elements, plus an allowance for each element.
inline constexpr std::size_t kMaxSelectorStepCount = 100'000'000;
/// Paths and layers in the drawing, counting each instance.
inline constexpr double kMaxShapeCount = 50'000'000;
/// Shapes that are rendered again as the `BackgroundImage` of filters.
inline constexpr double kMaxBackdropShapeCount = 2'000'000;
/// Applies to each image, and to the total that stays decoded. A large image stays decoded at the scale that is shown.
inline constexpr std::size_t kMaxImagePixelCount = 128'000'000;
/// The total over all images, at their full size.
inline constexpr std::size_t kMaxTotalImagePixelCount = 4'000'000'000;
/// SVG images within SVG images.
inline constexpr int kMaxImageNestingDepth = 8;
inline constexpr std::size_t kMaxFilterStepCount = 1000;
inline constexpr std::size_t kMaxConvolutionWeightCount = 1024;
/// Vertices of the polygons that `import_svg_polygons` returns.
inline constexpr std::size_t kMaxImportedVertexCount = 10'000'000;

}  // namespace kerf::svg
