find_package(glfw3 3.3 REQUIRED)
set(OpenGL_GL_PREFERENCE GLVND)
find_package(OpenGL REQUIRED)
pkg_check_modules(viewer_ui REQUIRED IMPORTED_TARGET imgui fontconfig)

# The parts that need no window system, which the unit tests link too.
add_library(kerf_viewer_core STATIC
  customizer.cpp document.cpp editor.cpp file_watcher.cpp input_file.cpp inspector.cpp label_layout.cpp loader.cpp
  measurement.cpp messages.cpp navigation.cpp output_files.cpp readouts.cpp render_thread.cpp sections.cpp snapping.cpp
  tracked_statement.cpp view_state.cpp viewer.cpp viewer_commands.cpp viewer_navigation.cpp worker.cpp)
kerf_expose_headers(kerf_viewer_core ${PROJECT_SOURCE_DIR}/apps)
target_link_libraries(kerf_viewer_core PUBLIC kerf_apps_common)

add_executable(kerf_viewer
  annotations.cpp canvas.cpp controls.cpp customize_tab.cpp export_tab.cpp inspect_tab.cpp main.cpp message_pane.cpp
  panel.cpp parameter_widgets.cpp theme.cpp view_tab.cpp widgets.cpp window.cpp)
target_link_libraries(kerf_viewer PRIVATE kerf_viewer_core PkgConfig::viewer_ui glfw OpenGL::GL)
set_target_properties(kerf_viewer PROPERTIES OUTPUT_NAME kerf-viewer RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

add_dependencies(kerf_programs kerf_viewer)
install(TARGETS kerf_viewer COMPONENT command)
install(FILES kerf.desktop DESTINATION ${CMAKE_INSTALL_DATADIR}/applications)
