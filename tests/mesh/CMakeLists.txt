kerf_add_tests(
  SOURCES convex_hull_test.cpp extrude_test.cpp mesh_repair_test.cpp
  LIBRARIES kerf_mesh)
