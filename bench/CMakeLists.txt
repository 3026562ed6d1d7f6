find_package(CLI11 REQUIRED)

add_executable(kerf_frames EXCLUDE_FROM_ALL frames.cpp)
target_compile_options(kerf_frames PRIVATE -O0)
target_link_libraries(kerf_frames PRIVATE kerf CLI11::CLI11)
add_custom_target(kerf_benchmarks DEPENDS kerf_frames)

if(KERF_CUDA AND CMAKE_CUDA_COMPILER)
  add_executable(kerf_gpu_floors EXCLUDE_FROM_ALL gpu_floors.cu)
  target_compile_options(kerf_gpu_floors PRIVATE --expt-relaxed-constexpr)
  target_link_libraries(kerf_gpu_floors PRIVATE kerf_options)
  add_dependencies(kerf_benchmarks kerf_gpu_floors)
endif()
