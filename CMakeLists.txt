cmake_minimum_required(VERSION 4.4)
project(kerf VERSION 0.1.0 DESCRIPTION "Draws OpenSCAD models and SVG drawings, with no display and no meshing"
        LANGUAGES CXX)

# GCC 16 is the reference compiler. GCC 13 is that of CUDA 13.0 hosts, and the first with <format>.
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  message(FATAL_ERROR "${CMAKE_CXX_COMPILER} is GCC ${CMAKE_CXX_COMPILER_VERSION}, which is too old. "
                      "Install GCC 16 (13 is the minimum), name it in CXX, and delete ${PROJECT_BINARY_DIR}.")
endif()

option(KERF_COMMAND "Build the command" ${PROJECT_IS_TOP_LEVEL})
option(KERF_VIEWER "Build the viewer, along with the command" ${PROJECT_IS_TOP_LEVEL})
option(KERF_PYTHON "Build the Python module" OFF)
option(KERF_WHEEL "Add the fonts and library stubs of a self-contained wheel" OFF)
option(KERF_TESTS "Build the tests, examples and benchmarks" ${PROJECT_IS_TOP_LEVEL})
option(KERF_FUZZ "Link the fuzz targets with libFuzzer" OFF)
option(KERF_UNITY_BUILD "Compile source files in batches" ON)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden) # KERF_API marks the public symbols.
set(CMAKE_CUDA_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# Source files are small compared with the headers that they share. Internal names must be unique within a target.
set(CMAKE_UNITY_BUILD ${KERF_UNITY_BUILD})
set(CMAKE_UNITY_BUILD_BATCH_SIZE 11)

find_package(PkgConfig REQUIRED)
find_package(TBB REQUIRED)
find_package(glm REQUIRED)
pkg_check_modules(ISAL REQUIRED IMPORTED_TARGET libisal)
find_library(KERF_PUGIXML NAMES libpugixml.a pugixml REQUIRED) # The archive adds no start-up time.

if(KERF_WHEEL)
  set(CMAKE_INSTALL_BINDIR kerf.programs)
elseif(SKBUILD)
  set(CMAKE_INSTALL_BINDIR ${SKBUILD_SCRIPTS_DIR})
endif()
include(GNUInstallDirs)
include(cmake/cuda.cmake)
include(cmake/targets.cmake)

# In dependency order.
foreach(directory
    support math color polygon path mesh
    solid/tree solid/boundary solid/builder solid/measure drawing/tree
    codecs/common codecs/image codecs/mesh codecs/dxf text
    mesh_input drawing/serialization svg
    scad/syntax scad/runtime scad/builtins scad/compiler scad/nodes scad/loader
    compute
    solid/encode solid/kernels solid/render
    drawing/encode drawing/kernels drawing/filter drawing/render
    renderer)
  add_subdirectory(src/${directory})
endforeach()

# The public API for the project's own programs: linked statically, which starts faster, with no internal header.
get_property(libraries GLOBAL PROPERTY KERF_LIBRARIES)
list(TRANSFORM libraries REPLACE ".+" "$<LINK_ONLY:\\0>" OUTPUT_VARIABLE link_only_libraries)
add_library(kerf INTERFACE)
target_link_libraries(kerf INTERFACE kerf_options ${link_only_libraries})
include(cmake/library.cmake)

if(KERF_COMMAND)
  add_subdirectory(apps/common)
  add_subdirectory(apps/cli)
  if(KERF_VIEWER)
    add_subdirectory(apps/viewer)
  endif()
endif()
if(KERF_PYTHON)
  add_subdirectory(python)
endif()
if(KERF_WHEEL)
  include(cmake/wheel.cmake)
endif()
if(KERF_TESTS)
  enable_testing()
  add_subdirectory(bench)
  add_subdirectory(examples)
  add_subdirectory(tests)
endif()
if(PROJECT_IS_TOP_LEVEL)
  include(cmake/licenses.cmake)
  include(cmake/package.cmake)
endif()
