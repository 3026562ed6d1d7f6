kerf_add_library(
  SOURCES path.cpp path_measure.cpp simplicity.cpp
  PUBLIC kerf_polygon)
