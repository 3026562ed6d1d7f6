add_executable(kerf_cli argument_routing.cpp batch.cpp contact_sheet.cpp drawing_layout.cpp export_script.cpp
               frame_writer.cpp input_timeout.cpp main.cpp openscad_outputs.cpp progress.cpp
               render_drawing.cpp render_model.cpp tasks.cpp trim.cpp update_manifest.cpp)
target_link_libraries(kerf_cli PRIVATE kerf_apps_common kerf_delay_loaded_tbb)
target_link_options(kerf_cli PRIVATE LINKER:--gc-sections)
set_target_properties(kerf_cli PROPERTIES OUTPUT_NAME kerf RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

add_custom_target(kerf_programs DEPENDS kerf_cli)
install(TARGETS kerf_cli COMPONENT command)
install(FILES share/kerf.thumbnailer DESTINATION ${CMAKE_INSTALL_DATADIR}/thumbnailers)
install(FILES share/completion.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions RENAME kerf)

find_program(HELP2MAN help2man)
if(HELP2MAN)
  add_custom_command(OUTPUT kerf.1 DEPENDS kerf_cli share/manual.h2m
    COMMAND ${HELP2MAN} --no-info --include ${CMAKE_CURRENT_SOURCE_DIR}/share/manual.h2m --output kerf.1
            $<TARGET_FILE:kerf_cli>)
  add_custom_target(kerf_manual ALL DEPENDS kerf.1)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/kerf.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
endif()
