// The DXF entities that are surfaces in space: `3DFACE`, `MESH`, and a `POLYLINE` that is a polyface or polygon mesh.
#pragma once

#include <span>

#include "codecs/common/warning_list.h"
#include "codecs/dxf/dxf_entities.h"
#include "mesh/shape.h"

namespace kerf {

bool has_dxf_faces(const DxfEntity& entity);

/// Appends the faces of `entity` to `mesh`. `vertices` are the `VERTEX` entities that follow it. Throws `Error`.
void add_dxf_faces(const DxfEntity& entity, std::span<const DxfEntity* const> vertices, const Affine& transform,
                   Mesh& mesh, WarningList& warnings);

}  // namespace kerf
