# kerf::kerf, the shared library that other projects use. It needs none of kerf's own dependencies at their build time.
include(CMakePackageConfigHelpers)

list(TRANSFORM libraries REPLACE ".+" "$<TARGET_OBJECTS:\\0>" OUTPUT_VARIABLE objects)
add_library(kerf_shared SHARED ${objects})
add_library(kerf::kerf ALIAS kerf_shared)
set_target_properties(kerf_shared PROPERTIES
  OUTPUT_NAME kerf EXPORT_NAME kerf LINKER_LANGUAGE CXX
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
target_link_libraries(kerf_shared PRIVATE ${libraries})
set_property(TARGET kerf_shared PROPERTY LINK_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/exports.map)
target_link_options(kerf_shared PRIVATE
  LINKER:--version-script=${CMAKE_CURRENT_LIST_DIR}/exports.map LINKER:-Bsymbolic-functions
  $<$<CONFIG:Release>:LINKER:--no-undefined>)
target_compile_features(kerf_shared INTERFACE cxx_std_20)
target_include_directories(kerf_shared INTERFACE
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)

set(config_directory ${CMAKE_INSTALL_LIBDIR}/cmake/kerf)
write_basic_package_version_file(kerfConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(TARGETS kerf_shared EXPORT kerf COMPONENT library)
install(DIRECTORY include/kerf TYPE INCLUDE COMPONENT library)
install(EXPORT kerf NAMESPACE kerf:: FILE kerfConfig.cmake DESTINATION ${config_directory} COMPONENT library)
install(FILES ${PROJECT_BINARY_DIR}/kerfConfigVersion.cmake DESTINATION ${config_directory} COMPONENT library)
