kerf_add_library(PUBLIC kerf_solid_encode)
kerf_add_kernels(.)
