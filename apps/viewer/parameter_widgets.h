#pragma once

#include "customizer.h"

namespace kerf::viewer {

/// Draws the name, the widgets and the description of `parameter`, and applies their input to `customizer`.
void draw_parameter(Customizer& customizer, const Parameter& parameter);

}  // namespace kerf::viewer
