#pragma once

#include <string_view>
#include <vector>

#include "svg/css/declarations.h"

namespace kerf::svg {

/// Appends the longhands of `declaration` to `out`, if `name` is a shorthand or an alias. Returns false otherwise.
bool expand_shorthand(std::string_view name, const Declaration& declaration, std::vector<Declaration>& out);

}  // namespace kerf::svg
