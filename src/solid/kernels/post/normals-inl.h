// Converts each pixel's packed face to a unit normal in model coordinates.

namespace kerf::KERF_TARGET {

KERF_FUNCTION void run(const NormalsJob& job, const Workgroup& workgroup, Workspace& /*workspace*/) {
  const CameraUniforms& camera = job.frame.camera;
  const Float3 axes[3] = {{camera.right.x, camera.down.x, camera.forward.x},
                          {camera.right.y, camera.down.y, camera.forward.y},
                          {camera.right.z, camera.down.z, camera.forward.z}};
  for_each_gbuffer_block(job, workgroup, [&](const BlockImages& images, TileOrigin origin) {
    for (int v = 0; v < kPacketVectorCount; ++v) {
      const GBufferSamples points{PixelPositions::from_block(origin, v), images.read_vector(job.targets.depth, v)};
      const LaneVec3 n = points.get_normal(camera, images.read_vector(job.targets.face, v));
      for (int axis = 0; axis < 3; ++axis) {
        const Float component = select(points.is_hit(), dot(axes[axis], n.x, n.y, n.z), Float(0.0F));
        for_each_lane(bits_to_mask(kFullBallot), component, [&](int lane, float value) {
          job.normals[3 * images.get_pixel_index(v * kLaneCount + lane) + axis] = value;
        });
      }
    }
  });
}

}  // namespace kerf::KERF_TARGET
