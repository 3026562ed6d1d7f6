#include "solid/kernels/jobs.h"

#define KERF_FAMILY solids
#define KERF_JOB SolidJob
#define KERF_KERNELS "solid/kernels/all-inl.h"
#include "compute/cuda/compile.cuh"
