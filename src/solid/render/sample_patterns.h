#pragma once

#include "solid/kernels/jobs.h"

namespace kerf {

/// `sample_count` is `FrameOptions::samples`, which must not be 1.
SamplePattern get_sample_pattern(int sample_count);

}  // namespace kerf
