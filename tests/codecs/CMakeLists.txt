kerf_add_tests(
  SOURCES dxf_input_test.cpp dxf_test.cpp gltf_test.cpp height_map_test.cpp mesh_files_test.cpp mesh_input_test.cpp
          png_encoder_test.cpp serialization_test.cpp xml_input_test.cpp
  LIBRARIES kerf_codecs_dxf kerf_codecs_image kerf_support ${KERF_LIBRARY_zip})
