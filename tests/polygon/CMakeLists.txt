kerf_add_tests(
  SOURCES clipping_test.cpp near_pairs_test.cpp offsets_test.cpp snap_rounding_test.cpp triangulate_test.cpp
  LIBRARIES kerf_polygon)
