#pragma once

#include "mesh/shape.h"

namespace kerf {

/// Flips each inside-out shell of the watertight `mesh` that no other shell encloses, together with the shells that it
/// encloses. An inside-out shell within another shell stays a cavity.
void orient_shells_outward(Mesh& mesh);

}  // namespace kerf
