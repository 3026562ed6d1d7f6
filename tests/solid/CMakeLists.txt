kerf_add_tests(
  SOURCES antialias_test.cpp bands_test.cpp builder_test.cpp gbuffer_test.cpp image_test.cpp
          implicit_shapes_test.cpp looks_test.cpp precision_test.cpp quadtree_test.cpp ray_caster.cpp reference.cpp
          scale_test.cpp solids.cpp translucency_test.cpp
  LIBRARIES kerf_solid_boundary kerf_solid_render)
set_source_files_properties(ray_caster.cpp PROPERTIES COMPILE_OPTIONS -O2)
