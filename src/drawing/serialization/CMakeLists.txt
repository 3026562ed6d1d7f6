kerf_add_library(
  SOURCES serialization.cpp
  PRIVATE kerf_codecs_image kerf_drawing_tree kerf_support)
