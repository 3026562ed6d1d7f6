kerf_add_library(
  SOURCES clamp_mesh.cpp convex_hull.cpp extrude.cpp face.cpp height_field.cpp implicit_shapes.cpp mesh.cpp
          mesh_repair.cpp primitives.cpp shells.cpp surface_shape.cpp unit_shapes.cpp
  PUBLIC kerf_polygon
  PRIVATE kerf_support)
