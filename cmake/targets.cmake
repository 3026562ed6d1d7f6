# Settings for all of kerf's code, and the public headers.
add_library(kerf_options INTERFACE)
target_compile_options(kerf_options INTERFACE
  # Without contraction, a result does not depend on where a compiler chose to fuse a multiply and an add.
  $<$<COMPILE_LANGUAGE:CXX>:-Wall -Wextra -Wno-missing-field-initializers -ffp-contract=off -fno-math-errno
                            -fno-semantic-interposition>
  # A parent project that sets no build type still gets an optimized kerf.
  $<$<CONFIG:>:-O3 -DNDEBUG>)
target_include_directories(kerf_options INTERFACE ${PROJECT_SOURCE_DIR}/include)

# An installed binary must not need a newer C++ runtime than the system's. libstdc++.a calls one conversion that libgcc_s
# has only since GCC 13, so that comes from libgcc.a. The unwinder stays shared.
add_library(kerf_static_runtime INTERFACE)
target_link_options(kerf_static_runtime INTERFACE
  "$<$<CXX_COMPILER_ID:GNU>:-static-libstdc++;LINKER:--undefined=__extendbfsf2;-lgcc>")

# Makes the headers of the current source directory visible, by their path under `root`, to `target` and to the targets
# that link it. Each target has its own include directory with one symbolic link, so an undeclared include fails.
function(kerf_expose_headers target root)
  file(RELATIVE_PATH path ${root} ${CMAKE_CURRENT_SOURCE_DIR})
  set(include_directory ${PROJECT_BINARY_DIR}/headers/${target})
  cmake_path(GET path PARENT_PATH parent)
  file(MAKE_DIRECTORY ${include_directory}/${parent})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${include_directory}/${path} SYMBOLIC)
  target_include_directories(${target} PUBLIC ${include_directory})
endfunction()

# kerf_add_library(SOURCES ... PUBLIC ... PRIVATE ...) declares the static library of the current directory:
# src/solid/tree gives kerf_solid_tree. PUBLIC lists the dependencies of its headers, and PRIVATE the others.
function(kerf_add_library)
  cmake_parse_arguments(PARSE_ARGV 0 ARG "" "" "SOURCES;PUBLIC;PRIVATE")
  file(RELATIVE_PATH path ${PROJECT_SOURCE_DIR}/src ${CMAKE_CURRENT_SOURCE_DIR})
  string(MAKE_C_IDENTIFIER kerf/${path} target)
  add_library(${target} STATIC ${ARG_SOURCES})
  target_link_libraries(${target} PUBLIC kerf_options ${ARG_PUBLIC} PRIVATE ${ARG_PRIVATE})
  kerf_expose_headers(${target} ${PROJECT_SOURCE_DIR}/src)
  set_property(DIRECTORY PROPERTY KERF_LIBRARY ${target})
  set_property(GLOBAL APPEND PROPERTY KERF_LIBRARIES ${target})
endfunction()

# Sets `result` to the soname of the library `name`, which differs between distributions, and KERF_LIBRARY_<name> to its path.
function(kerf_find_soname result name)
  find_library(KERF_LIBRARY_${name} ${name} REQUIRED)
  file(REAL_PATH ${KERF_LIBRARY_${name}} file)
  string(REGEX MATCH "lib${name}\\.so\\.[0-9]+" ${result} ${file})
  return(PROPAGATE ${result})
endfunction()

# Adds a kernel family to the current directory's library: cpu_kernels.cpp and cuda_kernels.cu in `directory`.
function(kerf_add_kernels directory)
  get_property(target DIRECTORY PROPERTY KERF_LIBRARY)
  cmake_path(ABSOLUTE_PATH directory NORMALIZE)
  cmake_path(APPEND directory cpu_kernels.cpp OUTPUT_VARIABLE cpu_source)
  cmake_path(APPEND directory cuda_kernels.cu OUTPUT_VARIABLE cuda_source)
  target_sources(${target} PRIVATE ${cpu_source} $<$<BOOL:${KERF_HAS_CUDA}>:${cuda_source}>)
  set_source_files_properties(${cpu_source} ${cuda_source} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  # Unoptimized kernels are too slow even for tests.
  set_source_files_properties(${cpu_source} PROPERTIES COMPILE_OPTIONS $<$<CONFIG:None>:-O1>)
  # IEEE division would fill the instruction cache, and no watertightness test divides.
  set_source_files_properties(${cuda_source} PROPERTIES
    COMPILE_OPTIONS "--expt-relaxed-constexpr;--fmad=false;--prec-div=false;--prec-sqrt=false;--ftz=true")
endfunction()
