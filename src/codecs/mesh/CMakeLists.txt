kerf_find_soname(libzip_soname zip) # It is loaded on first use.
set_source_files_properties(zip.cpp PROPERTIES COMPILE_DEFINITIONS KERF_LIBZIP="${libzip_soname}")
find_package(nlohmann_json REQUIRED)

kerf_add_library(
  SOURCES amf.cpp height_map.cpp mesh_files.cpp mesh_scene.cpp mesh_xml.cpp obj.cpp off.cpp ply.cpp stl.cpp three_mf.cpp
          three_mf_materials.cpp gltf.cpp gltf_document.cpp zip.cpp
  PUBLIC kerf_codecs_common kerf_mesh kerf_support
  PRIVATE kerf_codecs_image kerf_color nlohmann_json::nlohmann_json ${KERF_PUGIXML})
