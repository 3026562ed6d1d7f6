#pragma once

#include "svg/convert/conversion_context.h"

namespace kerf::svg {

/// Appends the markers at the vertices of `path`, the geometry of `shape`, to `out`.
void add_markers(ConversionContext& context, const Element& shape, const Path& path, const InheritedState& state,
                 const Rectangle& bbox, DrawList& out);

}  // namespace kerf::svg
