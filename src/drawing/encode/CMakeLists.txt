kerf_add_library(
  SOURCES drawing_scene.cpp encoder.cpp layers.cpp paint_table.cpp path_table.cpp
  PUBLIC kerf_compute kerf_drawing_tree kerf_path)
