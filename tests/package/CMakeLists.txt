# Other projects cannot link a library that needs a sanitizer runtime.
if(NOT CMAKE_CXX_FLAGS MATCHES "-fsanitize")
  kerf_add_python_test(Package.installed package.installed_test)
  set_property(TEST Package.installed APPEND PROPERTY ENVIRONMENT KERF_BUILD=${PROJECT_BINARY_DIR})
endif()
