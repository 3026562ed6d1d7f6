find_package(CLI11 REQUIRED)

# The code that both the command and the viewer use.
add_library(kerf_apps_common STATIC camera_setup.cpp command_line.cpp diagnostics.cpp dimensions.cpp
            drawing_options.cpp operands.cpp option_values.cpp watchdog.cpp)
kerf_expose_headers(kerf_apps_common ${PROJECT_SOURCE_DIR}/apps)
target_link_libraries(kerf_apps_common PUBLIC kerf kerf_static_runtime PRIVATE CLI11::CLI11)
target_compile_definitions(kerf_apps_common PRIVATE KERF_VERSION="${PROJECT_VERSION}")
set_source_files_properties(command_line.cpp drawing_options.cpp PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O1>)
