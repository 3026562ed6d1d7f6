find_package(nlohmann_json REQUIRED)

kerf_add_library(
  SOURCES color_scheme_files.cpp content_bounds.cpp directories.cpp multi_view_renderer.cpp page.cpp renderer.cpp solid_renderer.cpp
  PRIVATE kerf_drawing_tree kerf_path kerf_codecs_mesh kerf_drawing_render kerf_solid_render nlohmann_json::nlohmann_json)
