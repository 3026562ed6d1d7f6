kerf_add_tests(
  SOURCES core_affinity_test.cpp parallel_test.cpp
  LIBRARIES kerf_support)
