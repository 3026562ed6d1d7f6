#include "solid/kernels/jobs.h"

#define HWY_TARGET_INCLUDE "solid/kernels/cpu_kernels.cpp"
#define KERF_FAMILY solids
#define KERF_JOB SolidJob
#define KERF_KERNELS "solid/kernels/all-inl.h"
#include "compute/cpu/compile-inl.h"
