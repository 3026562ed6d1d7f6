// The static image of CSS animations: the state in which they end.
#pragma once

#include <string_view>
#include <unordered_map>
#include <vector>

#include "svg/css/declarations.h"

namespace kerf::svg {

/// The declarations of an `@keyframes` rule at 0% and at 100%.
struct Keyframes {
  std::vector<Declaration> first, last;
};

using KeyframesByName = std::unordered_map<std::string_view, Keyframes>;

/// Appends the end state of the animations in `declarations` to them, or the initial state of one that never ends.
/// Returns false if an animation never ends.
bool apply_css_animations(std::vector<Declaration>& declarations, const KeyframesByName& keyframes_by_name);

}  // namespace kerf::svg
