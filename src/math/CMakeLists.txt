kerf_add_library(
  SOURCES angles.cpp
  PUBLIC glm::glm)
