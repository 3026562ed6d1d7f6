kerf_add_library(
  SOURCES argument_packer.cpp csg_argument_reader.cpp csg_reader.cpp csg_writer.cpp graph_builder.cpp heap.cpp
          machine.cpp matrix_product.cpp memo_cache.cpp message_log.cpp operators.cpp value_text.cpp
  PUBLIC kerf_scad_syntax)
