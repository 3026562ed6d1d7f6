#pragma once

#include "codecs/mesh/mesh_scene.h"
#include "solid/tree/solid_node.h"

namespace kerf {

/// Returns the objects of `scene` as instances of surface shapes. Consumes `scene.meshes`, and adds to
/// `scene.warnings`. Throws `Error`.
SolidPtr make_scene_solid(MeshScene& scene);

}  // namespace kerf
