kerf_add_library(
  SOURCES solid_node.cpp
  PUBLIC kerf_mesh
  PRIVATE kerf_support)
