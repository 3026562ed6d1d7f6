#pragma once

#include "svg/convert/conversion_context.h"

namespace kerf::svg {

/// Converts the root `svg` of `context.main_document`, at its intrinsic size. Throws `Error`.
DecodedImage convert_page(ConversionContext& context);

}  // namespace kerf::svg
