kerf_add_library(
  SOURCES filter_effects.cpp filter_executor.cpp filter_plan.cpp
  PUBLIC kerf_drawing_kernels
  PRIVATE kerf_color)
kerf_add_kernels(kernels)
