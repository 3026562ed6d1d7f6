#pragma once

#include "kerf/image.h"

namespace kerf {

/// Writes `row` to `out` as RGB if `channel_count` is 3, or as RGBA with straight alpha if it is 4. It may write one
/// byte past the end of the row.
void unpack_row(const Pixel* row, int width, int channel_count, std::uint8_t* out);

}  // namespace kerf
