// Includes every rasterizer kernel, in dependency order. These files are compiled once for each instruction set, so
// they have no include guards and no includes.

// Shared types and functions.
#include "compute/simd/collectives-inl.h"
#include "drawing/kernels/rgba-inl.h"

#include "drawing/kernels/blend-inl.h"
#include "drawing/kernels/colors-inl.h"
#include "drawing/kernels/workspace-inl.h"

// Viewport culling and tile binning.
#include "compute/traversal/traverse-inl.h"

#include "drawing/kernels/binning-inl.h"
#include "drawing/kernels/lists-inl.h"

// Flattening, stroking and tiling.
#include "drawing/kernels/tiling-inl.h"

#include "drawing/kernels/flatten-inl.h"
#include "drawing/kernels/stroke-inl.h"

#include "drawing/kernels/dash-inl.h"

#include "drawing/kernels/flatten_job-inl.h"

// Coverage and compositing.
#include "drawing/kernels/oriented_line-inl.h"
#include "drawing/kernels/winding_samples-inl.h"

#include "drawing/kernels/coverage-inl.h"
#include "drawing/kernels/tile_pixels-inl.h"

#include "drawing/kernels/gradient-inl.h"
#include "drawing/kernels/texture-inl.h"

#include "drawing/kernels/composite-inl.h"

#include "drawing/kernels/paint-inl.h"
