kerf_add_tests(
  SOURCES browser_defaults_test.cpp css_test.cpp effects_test.cpp html_test.cpp images_test.cpp import_test.cpp
          limits_test.cpp painting_test.cpp serialization_test.cpp structure_test.cpp svg_support.cpp text_test.cpp xml_test.cpp
  LIBRARIES kerf_drawing_tree kerf_support)
target_compile_definitions(svg_tests PRIVATE KERF_SAMPLE_DIRECTORY="${PROJECT_SOURCE_DIR}/tests/samples")
