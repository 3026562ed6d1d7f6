kerf_add_tests(
  SOURCES traversal_test.cpp
  LIBRARIES kerf_drawing_kernels)
