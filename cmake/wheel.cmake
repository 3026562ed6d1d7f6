# What a self-contained wheel holds besides the module and the programs. scripts/build-wheel then runs auditwheel, which
# adds the libraries that these files link.

# auditwheel does not see a library that kerf loads on first use. So each gets a stub under its soname, which links it.
foreach(name fontconfig freetype fribidi harfbuzz jpeg lcms2 spng tbb zip)
  kerf_find_soname(soname ${name})
  add_library(kerf_stub_${name} MODULE ${PROJECT_BINARY_DIR}/empty.cpp)
  target_link_libraries(kerf_stub_${name} PRIVATE ${KERF_LIBRARY_${name}})
  target_link_options(kerf_stub_${name} PRIVATE -nostdlib LINKER:--no-as-needed "LINKER:-rpath,$ORIGIN/system")
  add_dependencies(kerf_python kerf_stub_${name})
  install(PROGRAMS $<TARGET_FILE:kerf_stub_${name}> DESTINATION kerf/lib RENAME ${soname} COMPONENT python)
endforeach()
file(TOUCH ${PROJECT_BINARY_DIR}/empty.cpp)

# auditwheel expects every system to have these, but a minimal one does not.
foreach(soname libexpat.so.1 libglib-2.0.so.0 libz.so.1)
  find_library(KERF_${soname} ${soname} REQUIRED)
  file(REAL_PATH ${KERF_${soname}} file)
  install(PROGRAMS ${file} DESTINATION kerf/lib/system RENAME ${soname} COMPONENT python)
endforeach()

add_executable(kerf_launcher apps/launcher/main.cpp)
target_compile_definitions(kerf_launcher PRIVATE KERF_VERSION="${PROJECT_VERSION}")
target_link_libraries(kerf_launcher PRIVATE kerf_options)
target_link_options(kerf_launcher PRIVATE LINKER:--as-needed)
add_dependencies(kerf_programs kerf_launcher)
install(PROGRAMS $<TARGET_FILE:kerf_launcher> DESTINATION ${SKBUILD_SCRIPTS_DIR} RENAME kerf COMPONENT command)

# The module and the programs are all one level below the root of the wheel.
set_target_properties(kerf_python kerf_cli PROPERTIES INSTALL_RPATH "$ORIGIN/../kerf/lib")
if(KERF_VIEWER)
  set_target_properties(kerf_viewer PROPERTIES INSTALL_RPATH "$ORIGIN/../kerf/lib")
  install(PROGRAMS $<TARGET_FILE:kerf_launcher> DESTINATION ${SKBUILD_SCRIPTS_DIR} RENAME kerf-viewer COMPONENT command)
endif()
target_link_libraries(kerf_python PRIVATE kerf_static_runtime)

# Version 2 of the Liberation fonts is under the Open Font License. Debian 12 installs it as liberation2.
find_path(KERF_FONT_DIRECTORY LiberationSans-Regular.ttf PATHS /usr/share/fonts/truetype
          PATH_SUFFIXES liberation2 liberation REQUIRED)
cmake_path(GET KERF_FONT_DIRECTORY FILENAME font_package)
file(GLOB fonts ${KERF_FONT_DIRECTORY}/*.ttf)
install(FILES ${fonts} python/fonts/fonts.conf DESTINATION kerf/fonts COMPONENT python)
install(FILES /usr/share/doc/fonts-${font_package}/copyright DESTINATION ${SKBUILD_METADATA_DIR}/licenses
        RENAME fonts-${font_package} COMPONENT python)
