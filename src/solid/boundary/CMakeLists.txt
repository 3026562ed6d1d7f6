kerf_add_library(
  SOURCES boundary.cpp boundary_bounds.cpp cells.cpp convex_pieces.cpp csg_node.cpp facet.cpp facet_sums.cpp hull.cpp minkowski.cpp minkowski_2d.cpp
          projection.cpp tight_bounds.cpp transformed_shape.cpp
  PUBLIC kerf_solid_tree
  PRIVATE kerf_support)
