find_path(HIGHWAY_INCLUDE_DIR hwy/highway.h REQUIRED)

kerf_add_library(
  SOURCES cpu/cpu_device.cpp
  PUBLIC kerf_support
  # Only Highway's assertions need its library, which is slow to load.
  PRIVATE $<$<NOT:$<OR:$<CONFIG:Release,RelWithDebInfo,MinSizeRel>,$<CONFIG:>>>:hwy>)
target_include_directories(kerf_compute SYSTEM PUBLIC ${HIGHWAY_INCLUDE_DIR})

# Kernels are compiled for the entries of kInstructionSets alone. Highway gives better x86 targets lower bits, so this
# also disables those that later releases add. SVE and RVV have no compile-time vector size.
set(unused_targets "((HWY_SSSE3-1)&~(HWY_AVX3|HWY_AVX2))|HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128|HWY_RVV")
# Where there is no baseline SIMD target, scalar code replaces emulated vectors, which take GCC minutes to compile.
target_compile_definitions(kerf_compute PUBLIC
  "$<$<COMPILE_LANGUAGE:CXX>:HWY_DISABLED_TARGETS=(${unused_targets});HWY_BROKEN_EMU128=1>")

if(KERF_HAS_CUDA)
  target_sources(kerf_compute PRIVATE cuda/cuda_device.cpp)
  target_link_libraries(kerf_compute PRIVATE CUDA::cudart_static)
  target_compile_definitions(kerf_compute PUBLIC KERF_HAS_CUDA)
else()
  target_sources(kerf_compute PRIVATE cuda/no_cuda.cpp)
endif()
