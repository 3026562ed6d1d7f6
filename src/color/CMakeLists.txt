kerf_add_library(
  SOURCES color.cpp color_spaces.cpp
  PRIVATE kerf_support)
