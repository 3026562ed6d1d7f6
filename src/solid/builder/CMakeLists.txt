kerf_add_library(
  SOURCES serialization.cpp solid.cpp
  PRIVATE kerf_path kerf_solid_boundary kerf_support)
