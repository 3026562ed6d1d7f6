# Both are used as header-only libraries.
find_path(FAST_FLOAT_INCLUDE_DIR fast_float/fast_float.h REQUIRED)
find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)

kerf_add_library(
  SOURCES deadline.cpp error.cpp lazy_function.cpp rethrow.cpp io/confinement.cpp io/files.cpp io/source.cpp
          memory/checked_new.cpp memory/huge_page_allocator.cpp memory/memory_budget.cpp memory/system_memory.cpp
          process/cleanup_guard.cpp process/process.cpp strings/ascii.cpp
          strings/css_text.cpp strings/numbers.cpp strings/url.cpp strings/utf8.cpp
          threading/core_affinity.cpp threading/task_group.cpp threading/threads.cpp
  PUBLIC TBB::tbb
  PRIVATE ${CMAKE_DL_LIBS})
target_link_options(kerf_support INTERFACE LINKER:--wrap=_Znwm,--wrap=_Znam) # See memory/checked_new.cpp.
target_include_directories(kerf_support SYSTEM PUBLIC ${FAST_FLOAT_INCLUDE_DIR} ${XXHASH_INCLUDE_DIR})

# Linking kerf_delay_loaded_tbb replaces the link to oneTBB with stubs of its entry points.
kerf_find_soname(tbb_soname tbb)
execute_process(COMMAND ${CMAKE_NM} --dynamic --defined-only ${KERF_LIBRARY_tbb} OUTPUT_VARIABLE symbols
                COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL " T _ZN3tbb[A-Za-z0-9_]+" symbols "${symbols}")
list(TRANSFORM symbols REPLACE " T (.+)" "KERF_STUB(\\1)\n")
string(JOIN "" stubs ${symbols})
file(CONFIGURE OUTPUT tbb_entry_points.inc CONTENT "${stubs}")
add_library(kerf_delay_loaded_tbb OBJECT threading/delay_loaded_tbb.cpp)
target_include_directories(kerf_delay_loaded_tbb PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_compile_definitions(kerf_delay_loaded_tbb PRIVATE KERF_TBB_SONAME="${tbb_soname}")
target_link_libraries(kerf_delay_loaded_tbb PRIVATE kerf_support)
target_link_options(kerf_delay_loaded_tbb INTERFACE LINKER:--as-needed)
