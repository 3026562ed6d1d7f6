#include "drawing/kernels/jobs.h"

#define HWY_TARGET_INCLUDE "drawing/kernels/cpu_kernels.cpp"
#define KERF_FAMILY drawings
#define KERF_JOB DrawingJob
#define KERF_KERNELS "drawing/kernels/all-inl.h"
#include "compute/cpu/compile-inl.h"
