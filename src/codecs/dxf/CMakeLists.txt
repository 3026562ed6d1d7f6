kerf_add_library(
  SOURCES curve_flattening.cpp dxf.cpp dxf_drawing.cpp dxf_entities.cpp dxf_faces.cpp outline_assembly.cpp
  PUBLIC kerf_codecs_common kerf_mesh kerf_polygon)
