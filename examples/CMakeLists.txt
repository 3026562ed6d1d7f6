# This directory also builds as a standalone project against an installed kerf.
cmake_minimum_required(VERSION 4.4)
project(kerf_examples LANGUAGES CXX)

if(PROJECT_IS_TOP_LEVEL)
  find_package(kerf REQUIRED)
endif()

foreach(example milling panning)
  add_executable(${example} ${example}.cpp)
  target_link_libraries(${example} PRIVATE kerf::kerf)
endforeach()
