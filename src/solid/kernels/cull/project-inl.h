// The first kernel of a frame: projects the group tree's boxes and the brushes to the screen.

namespace kerf::KERF_TARGET {

KERF_INLINE float dot_row(const AffineRow& row, const Float3& v) {
  return row.x * v.x + row.y * v.y + row.z * v.z;
}

/// Returns the maximum deviation of `row` from its central value over a box, or over the inscribed ellipsoid.
KERF_INLINE float compute_half_range(const AffineRow& row, const Float3& half_size, bool is_ellipsoid) {
  const Float3 extent{std::fabs(row.x) * half_size.x, std::fabs(row.y) * half_size.y, std::fabs(row.z) * half_size.z};
  return is_ellipsoid ? std::sqrt(extent.x * extent.x + extent.y * extent.y + extent.z * extent.z)
                      : extent.x + extent.y + extent.z;
}

struct ScreenBounds {
  Rect rect;
  float near, far;  ///< Distances along the view axis.
};

/// Bounds the projection of a box by interval arithmetic, which is tightest where rows `x` and `y` are near 0.
KERF_INLINE ScreenBounds project_box(const CameraUniforms& camera, const AffineRow& x, const AffineRow& y,
                                     const AffineRow& distance, const Float3& center, const Float3& half_size,
                                     bool is_ellipsoid) {
  const float center_distance = dot_row(distance, center) + distance.w;
  const float distance_half_range = compute_half_range(distance, half_size, is_ellipsoid) + camera.position_error;
  const bool is_perspective = camera.perspective != 0;
  if (is_perspective && center_distance + distance_half_range <= 0) return {{kMiss, kMiss, -kMiss, -kMiss}, 0, 0};
  const float max_scale = is_perspective ? 1 / std::max(center_distance - distance_half_range, 1e-12F) : 1;
  const float min_scale = is_perspective ? 1 / (center_distance + distance_half_range) : 1;
  const auto get_upper_bound = [&](float value) { return std::max(value * max_scale, value * min_scale); };
  const float center_x = dot_row(x, center) + x.w;
  const float center_y = dot_row(y, center) + y.w;
  const float half_range_x = compute_half_range(x, half_size, is_ellipsoid);
  const float half_range_y = compute_half_range(y, half_size, is_ellipsoid);
  return {{-get_upper_bound(half_range_x - center_x), -get_upper_bound(half_range_y - center_y),
           get_upper_bound(center_x + half_range_x), get_upper_bound(center_y + half_range_y)},
          center_distance - distance_half_range,
          center_distance + distance_half_range};
}

/// Returns row `axis` of the transform from eye-relative positions to the screen.
KERF_INLINE AffineRow get_view_matrix_row(const CameraUniforms& camera, int axis) {
  const Float3& direction = axis == 0 ? camera.right : axis == 1 ? camera.down : camera.forward;
  const float scale = axis == 2 ? 1 : (axis == 0 ? camera.inverse_pixel_aspect : 1) / camera.pixel_size;
  return {direction.x * scale, direction.y * scale, direction.z * scale, 0};
}

KERF_INLINE Float3 to_eye_relative(const CameraUniforms& camera, const Double3& position) {
  return {static_cast<float>(position.x - camera.eye.x), static_cast<float>(position.y - camera.eye.y),
          static_cast<float>(position.z - camera.eye.z)};
}

KERF_INLINE AffineRow to_row(const Float3& v) {
  return {v.x, v.y, v.z, 0};
}

KERF_INLINE float get_length(const Float3& v) {
  return std::sqrt(dot_row(to_row(v), v));
}

/// Returns a bound on the single-precision error of a brush's faces, in scene units. Brushes are positioned relative to
/// the eye, so the bound depends on their extent from the eye and not on the rest of the scene.
KERF_INLINE float compute_position_error(const CameraUniforms& camera, const Brush& brush, const Float3& origin) {
  const auto get_max_magnitude = [&](const Float3& row) {
    return std::fabs(dot_row(to_row(row), brush.center)) + compute_half_range(to_row(row), brush.half_size, false);
  };
  const Float3* m = brush.to_scene;
  return std::min(kRelativeRoundingError * 2 *
                      (get_length(origin) +
                       get_length({get_max_magnitude(m[0]), get_max_magnitude(m[1]), get_max_magnitude(m[2])})),
                  camera.position_error);
}

/// A convex brush with less screen area for each face is traced through its BVH, since too many planes would cross each
/// block.
inline constexpr float kMinPixelsPerPlane = 200;

KERF_INLINE ProjectedBrush project_brush(const CameraUniforms& camera, const AffineRow (&view_matrix)[3],
                                         const Brush& brush, const ShapeRecord& shape) {
  ProjectedBrush projected;
  const Float3 origin = to_eye_relative(camera, brush.origin);
  const Float3* m = brush.to_scene;
  for (int axis = 0; axis < 3; ++axis) {
    const AffineRow& row = view_matrix[axis];
    projected.to_screen[axis] = {dot_row(row, {m[0].x, m[1].x, m[2].x}), dot_row(row, {m[0].y, m[1].y, m[2].y}),
                                 dot_row(row, {m[0].z, m[1].z, m[2].z}), dot_row(row, origin)};
  }
  const AffineRow local[3] = {to_row(brush.to_local[0]), to_row(brush.to_local[1]), to_row(brush.to_local[2])};
  const auto to_local = [&](const Float3& v, float scale) {
    return Float3{dot_row(local[0], v) * scale, dot_row(local[1], v) * scale, dot_row(local[2], v) * scale};
  };
  projected.step_x = to_local(camera.right, camera.pixel_size * camera.pixel_aspect);
  projected.step_y = to_local(camera.down, camera.pixel_size);
  projected.forward = to_local(camera.forward, 1);
  projected.eye = to_local(origin, -1);
  const float position_error = compute_position_error(camera, brush, origin);
  const auto get_local_error = [&](int axis) {
    return compute_half_range(local[axis], {position_error, position_error, position_error}, false);
  };
  projected.tolerance = {brush.tolerance.x + get_local_error(0), brush.tolerance.y + get_local_error(1),
                         brush.tolerance.z + get_local_error(2)};
  const bool is_perspective = camera.perspective != 0;
  const float view_size = is_perspective ? 1e-20F : camera.pixel_size * camera.mean_image_size;
  projected.distance_to_eye = brush.tolerance_per_distance > 0 ? get_length(origin) + view_size : 0;
  projected.tolerance_per_distance = brush.tolerance_per_distance;

  const auto evaluate_at_center = [&](const AffineRow& row) { return dot_row(row, brush.center) + row.w; };
  const float distance = evaluate_at_center(projected.to_screen[2]);
  const bool is_in_front =
      is_perspective && distance > 2 * compute_half_range(projected.to_screen[2], brush.half_size, false);
  const Beam center_beam{is_in_front ? evaluate_at_center(projected.to_screen[0]) / distance : 0,
                         is_in_front ? evaluate_at_center(projected.to_screen[1]) / distance : 0};
  const BeamTransform beam_transform(camera, projected, center_beam);
  const ScreenBounds screen_bounds = project_box(camera, beam_transform.x, beam_transform.y, beam_transform.distance,
                                                 brush.center, brush.half_size, shape.quadric == Quadric::kSphere);
  projected.rect = {screen_bounds.rect.left + center_beam.x, screen_bounds.rect.top + center_beam.y,
                    screen_bounds.rect.right + center_beam.x, screen_bounds.rect.bottom + center_beam.y};
  const auto to_depth = [&](float view_distance) {
    return !is_perspective ? view_distance : view_distance > 1e-12F ? -1 / view_distance : kRayStart;
  };
  projected.near = to_depth(screen_bounds.near);
  projected.far = to_depth(screen_bounds.far);
  projected.shape = shape;
  const float area = (projected.rect.right - projected.rect.left) * (projected.rect.bottom - projected.rect.top);
  if (shape.faces.count > kMaxPlanesWithoutBvh && area < kMinPixelsPerPlane * static_cast<float>(shape.faces.count)) {
    projected.shape.faces.count = 0;
  }
  projected.product = brush.product;
  projected.is_operand = brush.is_operand;
  projected.is_mirrored = brush.is_mirrored;
  projected.blend_group = brush.blend_group;
  return projected;
}

KERF_FUNCTION void run(const ProjectJob& job, const Workgroup& workgroup, Workspace& /*workspace*/) {
  const SceneData& scene = job.scene;
  const CameraUniforms& camera = job.camera;
  const AffineRow view_matrix[3] = {get_view_matrix_row(camera, 0), get_view_matrix_row(camera, 1),
                                    get_view_matrix_row(camera, 2)};
  for (std::uint32_t work_index;
       (work_index = workgroup.fetch_next_work_item(job.launch.next_work_index)) < job.launch.work_item_count;) {
    const std::uint32_t end = std::min((work_index + 1) * job.items_per_work_item, scene.item_count);
    for (std::uint32_t i = work_index * job.items_per_work_item + get_thread_index(); i < end;
         i += kSubgroupThreadCount) {
      const ItemBox& box = scene.item_boxes[i];
      const Float3 center = to_eye_relative(camera, {box.center.x, box.center.y, box.center.z});
      // In a close-up of a large scene, the rounding error exceeds the margin in pixels.
      const float margin = 10 * camera.position_error * box.margin_pixels;
      const Float3 half_size{box.half_size.x + margin, box.half_size.y + margin, box.half_size.z + margin};
      const Rect rect =
          job.disables_binning
              ? Rect{-kMiss, -kMiss, kMiss, kMiss}
              : project_box(camera, view_matrix[0], view_matrix[1], view_matrix[2], center, half_size, false).rect;
      job.rects.left[i] = rect.left + camera.center_x - box.margin_pixels;
      job.rects.top[i] = rect.top + camera.center_y - box.margin_pixels;
      job.rects.right[i] = rect.right + camera.center_x + box.margin_pixels;
      job.rects.bottom[i] = rect.bottom + camera.center_y + box.margin_pixels;
      if (i < scene.brush_count) {
        job.projected_brushes[i] =
            project_brush(camera, view_matrix, scene.brushes[i], scene.shapes[scene.brushes[i].shape]);
      }
    }
  }
}

}  // namespace kerf::KERF_TARGET
