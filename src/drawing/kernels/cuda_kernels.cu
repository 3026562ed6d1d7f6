#include "drawing/kernels/jobs.h"

#define KERF_FAMILY drawings
#define KERF_JOB DrawingJob
#define KERF_KERNELS "drawing/kernels/all-inl.h"
#include "compute/cuda/compile.cuh"
