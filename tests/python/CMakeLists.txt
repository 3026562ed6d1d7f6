foreach(name camera cluster manual options package protocols)
  kerf_add_python_test(Python.${name} python.${name}_test)
  set_property(TEST Python.${name} APPEND PROPERTY ENVIRONMENT PYTHONPATH=${PROJECT_BINARY_DIR}/python)
endforeach()
