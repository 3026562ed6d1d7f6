find_package(nlohmann_json 3.11 REQUIRED)

# kerf_solid_render implements the public Camera.
kerf_add_library(
  SOURCES customizer.cpp installed_openscad.cpp model.cpp model_source.cpp openscad_options.cpp parameter_json.cpp
          parameter_sets.cpp script.cpp
  PUBLIC kerf_support
  PRIVATE kerf_mesh_input kerf_scad_compiler kerf_scad_nodes $<LINK_ONLY:kerf_solid_render> nlohmann_json::nlohmann_json)
