#pragma once

#include "svg/convert/conversion_context.h"

namespace kerf::svg {

/// Appends the `image` element to `out`, and returns its bounding box.
Rectangle add_image(ConversionContext& context, const Element& image, const InheritedState& state, DrawList& out);

/// Returns the image that `element` links to, fitted to `viewport` by `preserveAspectRatio`. Warns and returns an empty
/// drawing if it cannot be loaded.
Placed fit_image(ConversionContext& context, const Element& element, const Style& style, const Rectangle& viewport);

/// Returns the image at `link`, for HTML or CSS. `link` must outlive `context`. Warns and returns an image of zero size
/// if it cannot be loaded.
const DecodedImage& load_image(ConversionContext& context, std::string_view link, const Element& element);

/// Returns `image`, which must have an area, scaled to fill `bounds`.
Placed stretch_image(const DecodedImage& image, const Style& style, const Rectangle& bounds);

}  // namespace kerf::svg
