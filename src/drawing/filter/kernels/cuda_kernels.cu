#include "drawing/filter/kernels/jobs.h"

#define KERF_FAMILY filters
#define KERF_JOB FilterJob
#define KERF_KERNELS "drawing/filter/kernels/all-inl.h"
#include "compute/cuda/compile.cuh"
