# A separate project, because conda-forge's Embree links a different oneTBB than kerf does.
cmake_minimum_required(VERSION 4.4)
project(embree_orbit LANGUAGES CXX)

find_package(embree 4 REQUIRED)
find_package(TBB REQUIRED)

add_executable(embree_orbit orbit.cpp)
set_target_properties(embree_orbit PROPERTIES CXX_STANDARD 23 EXPORT_COMPILE_COMMANDS ON)
target_compile_options(embree_orbit PRIVATE -O3 -march=native -fno-math-errno)
target_link_libraries(embree_orbit PRIVATE embree TBB::tbb)
# Embree's own libstdc++ is resolved at run time.
target_link_options(embree_orbit PRIVATE -Wl,--allow-shlib-undefined)
