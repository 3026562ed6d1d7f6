kerf_add_library(
  SOURCES circles.cpp crease_graph.cpp exact_bounds.cpp features.cpp local_boundary.cpp shape_filter.cpp
  PRIVATE kerf_solid_boundary kerf_support)
