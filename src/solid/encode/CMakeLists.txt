kerf_add_library(
  SOURCES bvh.cpp bvh_split.cpp extent.cpp formula.cpp height_grid_bvh.cpp normal_form.cpp precision.cpp scene.cpp shape_table.cpp
  PUBLIC kerf_compute kerf_solid_tree
  PRIVATE kerf_solid_boundary)
