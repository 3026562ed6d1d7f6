// Resolves supersampling with a box filter: averages each `grid_size` by `grid_size` square of samples into a pixel.

namespace kerf::KERF_TARGET {

/// Whether all the samples of a block are equal, as on the background and on flat faces. The test uses loads, which are
/// cheaper than the filter's gathers.
KERF_INLINE bool is_uniform_color(const DownsampleJob& job, TileOrigin source_origin, const std::uint32_t* source) {
  const int source_size = job.grid_size * kBlockSize;
  if (source_origin.x + source_size > job.frame.camera.width || source_origin.y + source_size > job.frame.camera.height)
    return false;
  if (is_region_empty(job.frame.tree, source_origin, source_size, job.grid_size)) return true;
  for (int y = 0; y < source_size; y += kBlockSize) {
    for (int x = 0; x < source_size; x += kBlockSize) {
      Mask differs = bits_to_mask(0);
      KERF_EACH_VECTOR(v) {
        differs = differs | !equal(load_rows(source + std::ptrdiff_t{y} * job.source_stride + x, job.source_stride, v),
                                   Uint(*source));
      }
      if (any(differs)) return false;
    }
  }
  return true;
}

KERF_FUNCTION void run(const DownsampleJob& job, const Workgroup& workgroup, Workspace& /*workspace*/) {
  const auto grid_size = static_cast<float>(job.grid_size);
  for_each_gbuffer_block(job, workgroup, [&](const BlockImages& images, TileOrigin origin) {
    const TileOrigin source_origin{origin.x * job.grid_size, origin.y * job.grid_size};
    const std::uint32_t* source = job.source + std::ptrdiff_t{source_origin.y} * job.source_stride + source_origin.x;
    if (is_uniform_color(job, source_origin, source))
      return images.write_pixels(job.targets.color, kFullBallot, [&](int) { return Uint(*source); });
    images.write_pixels(job.targets.color, kFullBallot, [&](int v) {
      const PixelPositions pixels = PixelPositions::from_block(origin, v);
      const PixelPositions first_samples{pixels.column * grid_size, pixels.row * grid_size};
      // Each accumulator holds two 16-bit sums.
      Uint even_channels = 0U;
      Uint odd_channels = 0U;
      for (int dy = 0; dy < job.grid_size; ++dy) {
        for (int dx = 0; dx < job.grid_size; ++dx) {
          const PixelPositions positions =
              first_samples.offset_clamped(job.frame.camera, static_cast<float>(dx), static_cast<float>(dy));
          const Uint color = gather(job.source, positions.get_index(job.source_stride));
          even_channels = even_channels + (color & Uint(0x00ff00ffU));
          odd_channels = odd_channels + (color >> 8 & Uint(0x00ff00ffU));
        }
      }
      const auto compute_mean = [&](Uint sum) { return to_float(sum & Uint(0xffffU)) * (1 / (grid_size * grid_size)); };
      return pack_color(compute_mean(even_channels), compute_mean(odd_channels), compute_mean(even_channels >> 16),
                        to_int(compute_mean(odd_channels >> 16)) << 24);
    });
  });
}

}  // namespace kerf::KERF_TARGET
