kerf_add_tests(
  SOURCES booleans_test.cpp extrusions_test.cpp guards_test.cpp openscad_test.cpp primitives_test.cpp reshaping_test.cpp
          parameter_sets_test.cpp script_test.cpp syntax_test.cpp text_test.cpp
  LIBRARIES kerf_scad_loader)
foreach(name language random_scripts)
  kerf_add_python_test(Scripts.${name} scad.${name}_test)
endforeach()
