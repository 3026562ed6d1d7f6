foreach(name batch command confine directories drop_in faults image_formats input_variants limits linked_images
             looks memory numeric_range outputs private_files replacement script_outputs startup svg_converters)
  kerf_add_python_test(Command.${name} cli.${name}_test)
endforeach()
if(CMAKE_CXX_FLAGS MATCHES -fsanitize)
  set_property(TEST Command.limits Command.memory APPEND PROPERTY ENVIRONMENT KERF_SANITIZED=1)
endif()
