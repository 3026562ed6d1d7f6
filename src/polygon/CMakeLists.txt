kerf_add_library(
  SOURCES booleans.cpp clipping.cpp huge_contours.cpp near_pairs.cpp offsets.cpp polygon_set.cpp rings.cpp snap_rounding.cpp
          sweep_triangulation.cpp touching_rings.cpp triangulate.cpp winding_sweep.cpp
  PUBLIC kerf_math
  PRIVATE kerf_support)
# Unoptimized, the tests of its limits take minutes under the sanitizers.
target_compile_options(kerf_polygon PRIVATE $<$<CONFIG:None>:-O1>)
