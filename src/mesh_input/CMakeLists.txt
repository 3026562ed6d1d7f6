kerf_add_library(
  SOURCES dxf_solid.cpp mesh_input.cpp scene_solid.cpp
  PUBLIC kerf_codecs_dxf kerf_codecs_mesh kerf_solid_tree)
