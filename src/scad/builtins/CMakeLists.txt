find_package(nlohmann_json 3.11 REQUIRED)

kerf_add_library(
  SOURCES dxf_functions.cpp environment_functions.cpp file_modules.cpp functions.cpp list_functions.cpp
          math_functions.cpp modules.cpp object_functions.cpp operator_modules.cpp primitive_modules.cpp
          text_builtins.cpp text_layout.cpp transform_modules.cpp trigonometry.cpp
  PUBLIC kerf_scad_runtime kerf_text
  PRIVATE kerf_color kerf_math nlohmann_json::nlohmann_json)
