#pragma once

#include <imgui.h>

#include "kerf/path.h"

namespace kerf::viewer {

/// At a content scale of 1.
inline constexpr int kPanelWidthPixels = 320;

namespace colors {

inline constexpr ImU32 kBackdrop = IM_COL32(58, 61, 68, 255);
inline constexpr ImU32 kPanel = IM_COL32(32, 34, 39, 255);
inline constexpr ImU32 kText = IM_COL32(230, 232, 236, 255);
inline constexpr ImU32 kSecondaryText = IM_COL32(148, 154, 166, 255);
inline constexpr ImU32 kAccent = IM_COL32(46, 112, 208, 255);
inline constexpr ImU32 kLink = IM_COL32(120, 176, 255, 255);
inline constexpr ImU32 kSuccess = IM_COL32(120, 204, 140, 255);
inline constexpr ImU32 kWarning = IM_COL32(240, 196, 96, 255);
inline constexpr ImU32 kError = IM_COL32(255, 128, 120, 255);
inline constexpr ImU32 kErrorBanner = IM_COL32(168, 36, 36, 255);

}  // namespace colors

inline ImVec2 to_imgui_vector(Point2 point) {
  return {static_cast<float>(point.x), static_cast<float>(point.y)};
}

/// Sets Dear ImGui's font, colors and sizes. Call it between frames, with the values of the `Window` getters.
void apply_theme(double content_scale, double pixel_ratio);

}  // namespace kerf::viewer
