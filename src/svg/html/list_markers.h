#pragma once

#include <string>

#include "svg/html/box.h"

namespace kerf::svg {

/// Returns the text of the marker for item number `ordinal` of a list in `style`, with its trailing space.
std::string format_list_marker(const Style& style, int ordinal);

/// Returns the marker that hangs outside the list `item`.
Box make_list_marker(ConversionContext& context, const BoxSource& item, int ordinal);

/// Lays out `marker` beside the first line of `item`, whose other children are positioned.
void position_list_marker(ConversionContext& context, Box& marker, const Box& item);

}  // namespace kerf::svg
