#pragma once

#include <cstdint>

namespace kerf {

/// Premultiplied RGBA8 pixels in device memory. A SIMD load may read past the end of a row.
struct DeviceImage {
  std::uint32_t* pixels;
  int width, height;
  int stride;
};

/// The pixels that one subgroup composites at once.
struct TileShape {
  int width, height;
};

/// A CPU thread's tile fills its L1 cache, and a warp's tile fills its portion of shared memory.
inline constexpr TileShape kThreadTile{64, 64};
inline constexpr TileShape kWarpTile{32, 16};

}  // namespace kerf
