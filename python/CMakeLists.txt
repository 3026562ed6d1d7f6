find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module ${SKBUILD_SABI_COMPONENT})
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
                OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

# With this binary directory on PYTHONPATH, the package works without being installed.
set(package_directory ${CMAKE_CURRENT_BINARY_DIR}/kerf)
file(MAKE_DIRECTORY ${package_directory}/datasets)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/kerf kerf/*.py kerf/py.typed)
foreach(source ${sources})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/kerf/${source} ${package_directory}/${source} SYMBOLIC)
endforeach()

# pip selects the stable ABI for Python 3.12 and later.
if(SKBUILD_SABI_COMPONENT)
  set(abi_option STABLE_ABI)
  set(abi_suffix -abi3)
endif()
nanobind_add_module(kerf_python ${abi_option} NB_DOMAIN kerf NB_SUPPRESS_WARNINGS
  bindings/cameras.cpp bindings/drawings.cpp bindings/frames.cpp bindings/module.cpp bindings/renderer.cpp
  bindings/script.cpp bindings/solids.cpp)
target_link_libraries(kerf_python PRIVATE kerf)
target_link_options(kerf_python PRIVATE LINKER:--exclude-libs,ALL)
target_compile_definitions(kerf_python PRIVATE KERF_VERSION="${PROJECT_VERSION}")
set_target_properties(kerf_python PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package_directory})
set_target_properties(nanobind-static${abi_suffix} PROPERTIES UNITY_BUILD OFF)
nanobind_add_stub(kerf_stub MODULE kerf._core OUTPUT ${package_directory}/_core.pyi PYTHON_PATH ${CMAKE_CURRENT_BINARY_DIR}
                  DEPENDS kerf_python)

if(SKBUILD)
  install(TARGETS kerf_python DESTINATION kerf COMPONENT python)
  install(FILES ${package_directory}/_core.pyi DESTINATION kerf COMPONENT python)
endif()
