kerf_add_library(
  SOURCES distinct_nodes.cpp extrusion_nodes.cpp file_nodes.cpp geometry_cache.cpp graph_evaluator.cpp group_nodes.cpp
          node_arguments.cpp node_context.cpp node_types.cpp primitive_nodes.cpp reshape_nodes.cpp shape_origins.cpp
          text_node.cpp
  PUBLIC kerf_mesh kerf_scad_runtime kerf_solid_tree
  PRIVATE kerf_codecs_dxf kerf_codecs_mesh kerf_scad_builtins kerf_solid_boundary kerf_svg kerf_text)
