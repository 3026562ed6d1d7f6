// Colors each tile by the number of factors that survive culling in it.

namespace kerf::KERF_TARGET {

/// Returns blue for 1 factor, green for 4, yellow for 16, red for 64, and magenta for 256 or more.
KERF_INLINE Uint get_heat_color(Float factor_count) {
  // A float's bit pattern approximates its base-2 logarithm, exactly at powers of two.
  const Float heat = (to_float(float_to_bits(factor_count) >> 15) * (1 / 256.0F) - 127.0F) * 0.5F;
  const auto get_ramp = [&](float stop) { return clamp(heat - stop, 0.0F, 1.0F); };
  const auto to_channel = [](Float fraction) { return mul_add(fraction, 215.0F, 40.0F); };
  return pack_color(to_channel(get_ramp(1)), to_channel(get_ramp(0) - get_ramp(2)),
                    to_channel(1.0F - get_ramp(0) + get_ramp(3)), 0xff000000U);
}

KERF_FUNCTION void run(const HeatMapJob& job, const Workgroup& workgroup, Workspace& workspace) {
  const RenderTargets& targets = job.targets;
  for_each_gbuffer_block(job, workgroup, [&](const BlockImages& images, TileOrigin origin) {
    sync_subgroup();
    for_each_bit(kFullBallot, [&](int /*rank*/, int pixel) {
      int tile_size = 0;
      workspace.lane_words[0][pixel] =
          find_texel(job.frame.tree, origin.x + (pixel & 7), origin.y + (pixel >> 3), tile_size).factor_count;
    });
    sync_subgroup();
    images.write_pixels(targets.color, kFullBallot, [&](int v) {
      const Float factor_count = to_float(load(workspace.lane_words[0] + v * kLaneCount));
      const GBufferSamples surface{PixelPositions::from_block(origin, v), images.read_vector(targets.depth, v)};
      // Hits are shaded and misses are lightened, so that the model stays recognizable.
      const Float facing = abs(surface.get_normal(job.frame.camera, images.read_vector(targets.face, v)).z);
      const Uint color = apply_lighting(get_heat_color(factor_count),
                                        {select(surface.is_hit(), mul_add(facing, 0.5F, 0.5F), Float(0.35F)),
                                         select(surface.is_hit(), Float(0.0F), Float(165.0F))});
      return select(factor_count > 0.0F, color, Uint(targets.background));
    });
  });
}

}  // namespace kerf::KERF_TARGET
