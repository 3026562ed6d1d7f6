kerf_add_library(
  SOURCES drawing.cpp
  PRIVATE kerf_path)
