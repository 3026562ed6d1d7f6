#pragma once

#include "kerf/fonts.h"

namespace kerf {

/// Returns the argument of `set_font_sources`, which can no longer be changed afterwards.
const FontSources& freeze_font_sources();

}  // namespace kerf
