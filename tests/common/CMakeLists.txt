# Fixtures and reference implementations that several test programs use.
add_library(kerf_testing STATIC measured_solid.cpp model_support.cpp)
kerf_expose_headers(kerf_testing ${PROJECT_SOURCE_DIR}/tests)
target_compile_options(kerf_testing PRIVATE $<$<CONFIG:Release>:-O1>)
target_link_libraries(kerf_testing PUBLIC kerf kerf_compute kerf_solid_tree GTest::gmock PRIVATE kerf_scad_loader)
