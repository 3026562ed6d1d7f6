# Sets KERF_HAS_CUDA, and enables the language if nvcc and a host compiler that it accepts are installed.
option(KERF_CUDA "Build the CUDA device if nvcc is found" ON)
set(KERF_HAS_CUDA OFF)
if(NOT KERF_CUDA)
  return()
endif()

find_program(CMAKE_CUDA_COMPILER NAMES $ENV{CUDACXX} nvcc HINTS ENV CUDA_PATH PATH_SUFFIXES bin)
if(NOT CMAKE_CUDA_COMPILER)
  message(STATUS "nvcc was not found: building without CUDA")
  return()
endif()

# nvcc rejects a host compiler that is newer than itself, so the one for .cu files may differ from CMAKE_CXX_COMPILER.
function(kerf_validate_cuda_host_compiler result compiler)
  execute_process(COMMAND ${CMAKE_CUDA_COMPILER} -ccbin ${compiler} -std=c++20 -E -x cu /dev/null
                  RESULT_VARIABLE status OUTPUT_QUIET ERROR_QUIET)
  if(NOT status EQUAL 0)
    set(${result} FALSE PARENT_SCOPE)
  endif()
endfunction()

if(NOT DEFINED ENV{CUDAHOSTCXX})
  set(host_compilers ${CMAKE_CXX_COMPILER} g++-15 g++-14 g++-13 g++-12 g++)
  find_program(CMAKE_CUDA_HOST_COMPILER NAMES ${host_compilers} VALIDATOR kerf_validate_cuda_host_compiler)
  if(NOT CMAKE_CUDA_HOST_COMPILER)
    list(JOIN host_compilers ", " host_compilers)
    message(WARNING "Building without CUDA: ${CMAKE_CUDA_COMPILER} accepts none of ${host_compilers} as its host "
                    "compiler. Install a GCC that it supports, or set CMAKE_CUDA_HOST_COMPILER.")
    return()
  endif()
endif()

# Machine code for Turing to Hopper. The driver compiles the PTX of the last architecture for later GPUs.
if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
  set(CMAKE_CUDA_ARCHITECTURES 75-real 80-real 90)
endif()
set(CMAKE_CUDA_STANDARD 20) # The newest that CUDA 13.0 supports.
set(CMAKE_CUDA_RUNTIME_LIBRARY Static)
enable_language(CUDA)
find_package(CUDAToolkit REQUIRED)
# The host compiler's directories would put its older libstdc++ before that of CMAKE_CXX_COMPILER.
list(FILTER CMAKE_CUDA_IMPLICIT_LINK_DIRECTORIES EXCLUDE REGEX "/lib/gcc/")
set(KERF_HAS_CUDA ON)
