kerf_add_tests(SOURCES file_watcher_test.cpp inspection_test.cpp panel_state_test.cpp tracked_statement_test.cpp
                       view_state_test.cpp
               LIBRARIES kerf_viewer_core)

foreach(name customizer drawing inspection model process reload)
  kerf_add_python_test(Viewer.${name} viewer.${name}_test)
endforeach()
