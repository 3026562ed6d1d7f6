kerf_add_tests(
  SOURCES bitmaps_test.cpp coverage_test.cpp filters_test.cpp layers_test.cpp overlap_test.cpp paints_test.cpp
          scene_test.cpp supersample.cpp target_region_test.cpp
  LIBRARIES kerf_codecs_image kerf_drawing_encode kerf_drawing_render ${JPEG_LIBRARIES} ${LCMS_LIBRARIES})
set_source_files_properties(supersample.cpp PROPERTIES COMPILE_OPTIONS -O2)
