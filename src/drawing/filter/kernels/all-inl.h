// Includes every filter kernel, in dependency order. These files are compiled once for each instruction set, so they
// have no include guards and no includes.

// Shared types and functions.
#include "compute/simd/collectives-inl.h"
#include "drawing/kernels/rgba-inl.h"

#include "drawing/kernels/blend-inl.h"
#include "drawing/kernels/colors-inl.h"

#include "drawing/filter/kernels/filter_image-inl.h"

// The kernels.
#include "drawing/filter/kernels/lighting-inl.h"
#include "drawing/filter/kernels/neighborhood-inl.h"
#include "drawing/filter/kernels/pointwise-inl.h"
#include "drawing/filter/kernels/resample-inl.h"
#include "drawing/filter/kernels/turbulence-inl.h"
