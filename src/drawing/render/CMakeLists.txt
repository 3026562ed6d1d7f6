kerf_add_library(
  SOURCES bitmap_cache.cpp drawing_pipeline.cpp offscreen_renderer.cpp rasterizer.cpp root_renderer.cpp
  PUBLIC kerf_drawing_filter)
