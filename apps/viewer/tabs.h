// The pages of the panel. Each function draws widgets, and applies their input to `viewer`.
#pragma once

#include <string>

#include "viewer.h"

namespace kerf::viewer {

/// `set_name` is the text of the parameter set's name field.
void draw_customize_tab(Viewer& viewer, std::string& set_name);
void draw_view_tab(Viewer& viewer);
void draw_inspect_tab(Viewer& viewer);
void draw_export_tab(Viewer& viewer);

}  // namespace kerf::viewer
