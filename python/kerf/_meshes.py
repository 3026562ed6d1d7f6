"""Converts the mesh objects of other libraries, such as trimesh, without importing those libraries."""

from typing import Any

import numpy as np

from kerf._core import Solid

# Each color is a separate shape, so colors are quantized until at most this many remain.
MAX_COLOR_COUNT = 512


def _convert_mesh(mesh: Any, warnings: list[str]) -> Solid:
    visual = getattr(mesh, "visual", None)
    kind = getattr(visual, "kind", None)
    if visual is None or kind is None or len(mesh.faces) == 0:
        return Solid.mesh(mesh.vertices, mesh.faces)
    if kind == "texture":
        material = visual.material
        if any(getattr(material, name, None) is not None for name in ("image", "baseColorTexture")):
            warnings.append("the mesh's texture is left out; only its base color is drawn")
        return Solid.mesh(mesh.vertices, mesh.faces).colored(np.asarray(material.main_color) / 255)

    colors = np.ascontiguousarray(visual.face_colors, np.uint8)
    keys = colors.view(np.uint32)[:, 0]
    for dropped_bit_count in range(8):
        mask = np.uint32((0xFF << dropped_bit_count & 0xFF) * 0x01010101)
        _, group_indices, group_sizes = np.unique(keys & mask, return_inverse=True, return_counts=True)
        if len(group_sizes) <= MAX_COLOR_COUNT:
            break
    vertices, faces = np.asarray(mesh.vertices), np.asarray(mesh.faces)
    parts = []
    for face_indices in np.split(np.argsort(group_indices, kind="stable"), np.cumsum(group_sizes)[:-1]):
        vertex_indices, triangles = np.unique(faces[face_indices], return_inverse=True)
        part = Solid.mesh(vertices[vertex_indices], triangles.reshape(-1, 3))
        parts.append(part.colored(colors[face_indices].mean(axis=0) / 255))
    return Solid.union_of(parts)


def _is_mesh(value: object) -> bool:
    return hasattr(value, "vertices") and hasattr(value, "faces")


def _convert_scene(scene: Any, warnings: list[str]) -> Solid:
    solids: dict[str, Solid] = {}
    for name, geometry in scene.geometry.items():
        if _is_mesh(geometry):
            solids[name] = _convert_mesh(geometry, warnings)
        else:
            warnings.append(f"the scene's geometry '{name}' is left out: a {type(geometry).__name__} has no faces")
    instances = (scene.graph[node] for node in scene.graph.nodes_geometry)
    return Solid.union_of([solids[name].transformed(matrix[:3]) for matrix, name in instances if name in solids])


def convert_to_solid(subject: Any, warnings: list[str]) -> Solid | None:
    """Converts a (vertices, triangles) pair, an object with `vertices` and `faces`, or a trimesh scene.

    Returns None for any other `subject`. Appends what is left out to `warnings`.
    """
    if isinstance(subject, tuple | list) and len(subject) == 2:
        return Solid.mesh(*subject)
    if _is_mesh(subject):
        return _convert_mesh(subject, warnings)
    if hasattr(subject, "geometry") and hasattr(subject, "graph"):
        return _convert_scene(subject, warnings)
    return None
