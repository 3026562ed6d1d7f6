#include "drawing/filter/kernels/jobs.h"

#define HWY_TARGET_INCLUDE "drawing/filter/kernels/cpu_kernels.cpp"
#define KERF_FAMILY filters
#define KERF_JOB FilterJob
#define KERF_KERNELS "drawing/filter/kernels/all-inl.h"
#include "compute/cpu/compile-inl.h"
