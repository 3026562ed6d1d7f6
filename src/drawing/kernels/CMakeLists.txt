kerf_add_library(PUBLIC kerf_drawing_encode)
kerf_add_kernels(.)
