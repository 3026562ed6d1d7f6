#pragma once

#include "svg/html/box.h"

namespace kerf::svg {

/// Builds the box tree of the `foreignObject` element `object`, whose style is `style`, and shapes its text. Warns
/// about the elements and layout modes that are not supported.
Box build_box_tree(ConversionContext& context, const Element& object, const Style& style);

}  // namespace kerf::svg
