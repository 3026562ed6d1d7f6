// All the solid kernels, in dependency order. A backend includes this file after its SIMD primitives, once for each
// instruction set, so the files below have neither include guards nor includes. They may use <algorithm>, <bit>,
// <cmath>, <cstring> and "solid/kernels/jobs.h".

// Shared types and functions.
#include "compute/simd/collectives-inl.h"

#include "solid/kernels/workspace-inl.h"

#include "solid/kernels/depth-inl.h"
#include "solid/kernels/formula-inl.h"

#include "solid/kernels/antialias/near_misses-inl.h"

// Beam intersection for each kind of brush.
#include "solid/kernels/faceted_sphere-inl.h"
#include "solid/kernels/polytope-inl.h"
#include "solid/kernels/quadric-inl.h"
#include "solid/kernels/trace/height_grid-inl.h"

#include "solid/kernels/trace/mesh-inl.h"

#include "solid/kernels/trace/bvh_traversal-inl.h"

// Projection and binning.
#include "compute/traversal/traverse-inl.h"
#include "solid/kernels/cull/project-inl.h"

#include "solid/kernels/cull/seed-inl.h"

// Quadtree culling.
#include "solid/kernels/cull/bounds-inl.h"
#include "solid/kernels/cull/compact-inl.h"
#include "solid/kernels/cull/erase-inl.h"

#include "solid/kernels/cull/cull-inl.h"

// Ray tracing and shading.
#include "solid/kernels/trace/patch_cache-inl.h"
#include "solid/kernels/trace/spans-inl.h"
#include "solid/kernels/trace/strips-inl.h"

#include "solid/kernels/trace/product-inl.h"

#include "solid/kernels/trace/nearest_hit-inl.h"

#include "solid/kernels/trace/crossing_buffer-inl.h"
#include "solid/kernels/trace/crossings-inl.h"
#include "solid/kernels/trace/lighting-inl.h"

#include "solid/kernels/trace/translucent-inl.h"
#include "solid/kernels/trace/vertex_colors-inl.h"

#include "solid/kernels/trace/shade-inl.h"

#include "solid/kernels/trace/trace-inl.h"

// Antialiasing.
#include "solid/kernels/antialias/edge_detection-inl.h"
#include "solid/kernels/antialias/sample_packing-inl.h"

#include "solid/kernels/antialias/resample-inl.h"

// Post-processing of the G-buffer.
#include "solid/kernels/post/gbuffer-inl.h"

#include "solid/kernels/post/ambient_occlusion-inl.h"
#include "solid/kernels/post/downsample-inl.h"
#include "solid/kernels/post/feature_lines-inl.h"
#include "solid/kernels/post/heat_map-inl.h"
#include "solid/kernels/post/normals-inl.h"
