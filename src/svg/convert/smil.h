#pragma once

#include <span>

#include "svg/resource_loader.h"

namespace kerf::svg {

/// Sets the attributes of `document` to the values that its SMIL animations hold after they end. Warns about an
/// animation that never ends, or whose end state is not supported.
void apply_smil_animations(ResourceLoader& loader, Document& document, std::span<const Element* const> animations);

inline bool is_smil_animation(Name name) {
  return name == "animate" || name == "animateColor" || name == "animateMotion" || name == "animateTransform" ||
         name == "set";
}

}  // namespace kerf::svg
