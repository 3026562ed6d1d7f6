find_package(GTest REQUIRED)
include(GoogleTest)

# kerf_add_tests(SOURCES ... LIBRARIES ...) declares the test program of the current directory: tests/svg gives svg_tests.
function(kerf_add_tests)
  cmake_parse_arguments(PARSE_ARGV 0 ARG "" "" "SOURCES;LIBRARIES")
  cmake_path(GET CMAKE_CURRENT_SOURCE_DIR FILENAME name)
  add_executable(${name}_tests ${ARG_SOURCES})
  kerf_expose_headers(${name}_tests ${PROJECT_SOURCE_DIR}/tests)
  target_compile_options(${name}_tests PRIVATE $<$<CONFIG:Release>:-O1>)
  target_link_libraries(${name}_tests PRIVATE ${ARG_LIBRARIES} kerf_testing GTest::gtest_main)
  # Compiling GoogleTest's headers once halves the build time.
  set_target_properties(${name}_tests PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
  gtest_discover_tests(${name}_tests DISCOVERY_MODE PRE_TEST)
endfunction()

function(kerf_validate_test_python result python)
  execute_process(COMMAND ${python} -c "import numpy, PIL" RESULT_VARIABLE failed OUTPUT_QUIET ERROR_QUIET)
  if(failed)
    set(${result} FALSE PARENT_SCOPE)
  endif()
endfunction()
find_program(KERF_TEST_PYTHON python3 VALIDATOR kerf_validate_test_python REQUIRED)

# Declares a test that runs a unittest `module`, with the path of the command in $KERF.
function(kerf_add_python_test name module)
  add_test(NAME ${name} COMMAND ${KERF_TEST_PYTHON} -B -m unittest ${module} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}/tests)
  # These tests take longest, so they start first.
  set_tests_properties(${name} PROPERTIES ENVIRONMENT KERF=$<TARGET_FILE:kerf_cli> COST 100)
endfunction()

foreach(directory common support polygon mesh codecs compute solid measure drawing scad svg renderer cli package fuzz)
  add_subdirectory(${directory})
endforeach()
if(KERF_VIEWER)
  add_subdirectory(viewer)
endif()
if(KERF_PYTHON)
  add_subdirectory(python)
endif()
