# Without KERF_FUZZ the targets are compiled but not linked, so that they stay compatible with the library.
add_library(fuzz_support OBJECT mutations.cpp support.cpp)
target_link_libraries(fuzz_support PUBLIC kerf kerf_support ${KERF_LIBRARY_zip})

foreach(name csg dxf mesh scad surface svg)
  if(KERF_FUZZ)
    add_executable(fuzz_${name} ${name}.cpp)
    target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
    target_compile_options(fuzz_${name} PRIVATE -fsanitize=fuzzer-no-link)
    # New inputs go to the first directory.
    file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/corpus/${name})
    add_test(NAME Fuzz.${name} COMMAND fuzz_${name} corpus/${name} ${PROJECT_SOURCE_DIR}/tests/samples
                                       ${PROJECT_SOURCE_DIR}/tests/scad/language
                                       -seed=1 -runs=500 -max_total_time=10 -detect_leaks=0)
  else()
    add_library(fuzz_${name} OBJECT ${name}.cpp)
  endif()
  target_link_libraries(fuzz_${name} PRIVATE fuzz_support)
endforeach()
