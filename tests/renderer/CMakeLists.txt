kerf_add_tests(
  SOURCES camera_test.cpp frames_test.cpp resources_test.cpp
  LIBRARIES kerf kerf_support)
