kerf_add_library(
  SOURCES bounds_estimation.cpp camera.cpp camera_rays.cpp color_scheme.cpp frame_options.cpp hatching.cpp overlay.cpp
          pipeline.cpp sample_patterns.cpp solid_scenes.cpp
  PUBLIC kerf_solid_kernels
  PRIVATE kerf_drawing_tree kerf_path)
