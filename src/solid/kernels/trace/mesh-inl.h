// Intersects a beam with a leaf of a BVH. Lanes cull its triangles, and the survivors are rasterized.

namespace kerf::KERF_TARGET {

/// A triangle's edge functions and depth over a beam. Adjacent triangles have exactly opposite functions for their
/// shared edge, so rasterization is watertight.
struct ScreenTriangle {
  LinearFunction edges[3];
  LinearFunction plane;
  float near, far;
  Uint face;
  bool is_entry;
  Ballot lane_mask;     ///< A superset of the rays that need the triangle.
  std::uint32_t index;  ///< Counts the slots of the triangle packs.

  KERF_INLINE Mask covers_samples(const SamplePositions& samples, int v) const {
    return min(min(edges[0].evaluate(samples, v), edges[1].evaluate(samples, v)), edges[2].evaluate(samples, v)) > 0.0F;
  }
  KERF_INLINE Float get_depth(const SamplePositions& samples, int v) const {
    return min(max(plane.evaluate(samples, v), near), far);
  }

  /// Returns a lower bound on the triangle's depth in each pixel that it may overlap without covering the center, and
  /// `kMiss` in the other pixels.
  KERF_INLINE Float get_near_miss_depth(const SamplePositions& centers, int v) const {
    const auto get_pixel_maximum = [&](int k) { return edges[k].evaluate(centers, v) + edges[k].get_half_range(0.5F); };
    const Mask may_overlap = min(min(get_pixel_maximum(0), get_pixel_maximum(1)), get_pixel_maximum(2)) >= 0.0F;
    const Float depth = min(max(plane.evaluate(centers, v) - plane.get_half_range(0.5F), near), far);
    return select(may_overlap & ballot_to_mask(v, lane_mask) & (!covers_samples(centers, v)), depth, Float(kMiss));
  }
};

/// The depth range and options of a BVH traversal. The visitor may lower `far` during traversal.
struct MeshQuery {
  float near, far;
  bool entries_only;
  bool is_front_to_back;
};

/// A brush's local-to-screen transform, sheared so that the beam's center is at the origin.
struct BeamTransform {
  AffineRow x, y, distance;

  KERF_INLINE BeamTransform(const CameraUniforms& camera, const ProjectedBrush& projected, const Beam& beam)
      : distance(projected.to_screen[2]) {
    const float p = camera.perspective;
    const AffineRow w{distance.x * p, distance.y * p, distance.z * p, distance.w * p + (1 - p)};
    const auto shear_row = [&](const AffineRow& row, float center) {
      return AffineRow{row.x - center * w.x, row.y - center * w.y, row.z - center * w.z, row.w - center * w.w};
    };
    x = shear_row(projected.to_screen[0], beam.x);
    y = shear_row(projected.to_screen[1], beam.y);
  }
};

/// The inclusive range of a block's pixels, along one axis, whose rays may lie within a triangle's bounds.
struct PixelRange {
  Float first, last;

  KERF_INLINE PixelRange(const Float (&coordinates)[3], const Float (&inverse_w)[3], Mask is_in_front,
                         float sample_offset, float max_sample_offset) {
    const float margin = max_sample_offset + 0.002F;
    const Float low =
        min(min(coordinates[0] * inverse_w[0], coordinates[1] * inverse_w[1]), coordinates[2] * inverse_w[2]);
    const Float high =
        max(max(coordinates[0] * inverse_w[0], coordinates[1] * inverse_w[1]), coordinates[2] * inverse_w[2]);
    first = select(is_in_front, max(-floor(kFirstPixelOffset + sample_offset + margin - low), 0.0F), Float(0.0F));
    last = select(is_in_front, min(floor(high - (kFirstPixelOffset + sample_offset - margin)), 7.0F), Float(7.0F));
  }
};

/// The triangles in the lanes of a vector, in the homogeneous screen coordinates of a `BeamTransform`.
struct BeamTriangles {
  Float x[3], y[3], w[3], distance[3];
  Float max_distance;

  KERF_INLINE BeamTriangles(const CameraUniforms& camera, const BeamTransform& transform,
                            const TriangleLanes& triangles) {
    KERF_UNROLL
    for (int k = 0; k < 3; ++k) {
      const LaneVec3& local = triangles.vertices[k];
      x[k] = transform_point(transform.x, local.x, local.y, local.z);
      y[k] = transform_point(transform.y, local.x, local.y, local.z);
      distance[k] = transform_point(transform.distance, local.x, local.y, local.z);
      w[k] = distance_to_w(camera, distance[k]);
    }
    max_distance = max(max(distance[0], distance[1]), distance[2]);
  }

  /// Returns a value that is positive if a triangle's bounding rectangle is outside `beam`.
  KERF_INLINE Float get_separation(const CameraUniforms& camera, const Beam& beam) const {
    const Float max_w = distance_to_w(camera, max_distance);
    const auto separate_along_axis = [&](const Float(&values)[3], float half_size) KERF_INLINE_LAMBDA {
      return mul_add(max_w, -half_size,
                     max(min(min(values[0], values[1]), values[2]), -max(max(values[0], values[1]), values[2])));
    };
    return max(separate_along_axis(x, beam.half_width), separate_along_axis(y, beam.half_height));
  }
};

/// The functions `a * x + b * y + c` that are positive inside each triangle. They are cross products of homogeneous
/// vertices, which need no near-plane clipping.
struct EdgeFunctions {
  Float a[3], b[3], c[3];
  Float volume;  ///< Its sign is the triangle's orientation.
  /// The least of the functions' maximums over the beam; negative if an edge separates the triangle from it.
  Float min_edge_value = kMiss;

  KERF_INLINE EdgeFunctions(const BeamTriangles& t, const Beam& beam) {
    // Fused multiply-add would break the antisymmetry of the cross products.
    KERF_UNROLL
    for (int k = 0; k < 3; ++k) {
      const int i = (k + 1) % 3;
      const int j = (k + 2) % 3;
      a[k] = t.y[i] * t.w[j] - t.w[i] * t.y[j];
      b[k] = t.w[i] * t.x[j] - t.x[i] * t.w[j];
      c[k] = t.x[i] * t.y[j] - t.y[i] * t.x[j];
    }
    volume = mul_add(c[0], t.w[0], mul_add(c[1], t.w[1], c[2] * t.w[2]));
    const Uint sign = float_to_bits(volume) & Uint(1U << 31);
    KERF_UNROLL
    for (int k = 0; k < 3; ++k) {
      a[k] = bits_to_float(float_to_bits(a[k]) ^ sign);
      b[k] = bits_to_float(float_to_bits(b[k]) ^ sign);
      c[k] = bits_to_float(float_to_bits(c[k]) ^ sign);
      min_edge_value = min(min_edge_value, c[k] + beam.get_half_range(a[k], b[k]));
    }
  }
};

KERF_INLINE TriangleLanes load_triangles(const TrianglePack& pack, int first) {
  const auto load_vertex = [&](int k) KERF_INLINE_LAMBDA {
    const auto& vertex = pack.vertices[k];
    return LaneVec3{load(vertex[0] + first), load(vertex[1] + first), load(vertex[2] + first)};
  };
  return {{load_vertex(0), load_vertex(1), load_vertex(2)}};
}

KERF_INLINE PlaneLanes load_triangle_planes(const TrianglePack& pack, int first) {
  const auto& plane = pack.plane;
  return {{load(plane[0] + first), load(plane[1] + first), load(plane[2] + first)}, load(plane[3] + first)};
}

/// Returns the triangles, one in each lane, whose `edges` cover one of the rays in `ray_mask`.
KERF_INLINE std::uint32_t find_covering_triangles(const RayPacket& rays, Ballot ray_mask, const EdgeFunctions& edges) {
  Float max_edge_value = 0.0F;
  for_each_active_vector(ray_mask, [&](int v) KERF_INLINE_LAMBDA {
    const FloatLaneArray x(rays.samples.x[v]), y(rays.samples.y[v]);
    for (Ballot lanes = ray_mask >> v * kLaneCount & make_prefix_ballot(kLaneCount); lanes != 0; lanes &= lanes - 1) {
      const Float sample_x = x[find_lowest_bit(lanes)], sample_y = y[find_lowest_bit(lanes)];
      const auto evaluate_edge = [&](int k) {
        return mul_add(sample_x, edges.a[k], mul_add(sample_y, edges.b[k], edges.c[k]));
      };
      max_edge_value = max(max_edge_value, min(min(evaluate_edge(0), evaluate_edge(1)), evaluate_edge(2)));
    }
  });
  return ballot(max_edge_value > 0.0F);
}

/// Records the triangles in `is_included` as one near miss in each pixel of `ray_mask`, with their nearest depth and
/// their range of shade keys.
KERF_INLINE void record_leaf_near_miss(const RayPacket& rays, Ballot ray_mask, Mask is_included, Float near,
                                       Float shade_key, NearMisses& misses) {
  const float depth = reduce_min(select(is_included, near, Float(kMiss)));
  const float min_key = reduce_min(select(is_included, shade_key, Float(kMiss)));
  const float max_key = reduce_max(select(is_included, shade_key, Float(-kMiss)));
  const float key = max_key - min_key > rays.shade_threshold ? kUnknownShadeKey : 0.5F * (min_key + max_key);
  for_each_active_vector(ray_mask, [&](int v) KERF_INLINE_LAMBDA {
    record_near_miss(rays, v, select(ballot_to_mask(v, ray_mask), Float(depth), Float(kMiss)), key, misses);
  });
}

/// With at most this many rays, testing each against a vector of triangles costs less than setting the triangles up.
inline constexpr int kMaxDirectlyTestedRayCount = 6;

/// Calls `visitor.visit_triangle` for each triangle of the leaf `ref` that may cover a ray of `ray_mask` within
/// `query`. `ref` indexes `packs`.
template <class Visitor>
KERF_INLINE void visit_pack(const FrameData& frame, const ProjectedBrush& projected, const RayPacket& rays,
                            Ballot ray_mask, const BeamTransform& beam_transform, const TrianglePack* packs, BvhRef ref,
                            MeshQuery& query, Workspace& workspace, Visitor& visitor) {
  const Beam& beam = rays.beam;
  const CameraUniforms& camera = frame.camera;
  const int count = count_leaf_triangles(ref);
  for (int first = 0; first < count; first += kLaneCount) {
    const BeamTriangles triangles(
        camera, beam_transform,
        is_height_grid_leaf(ref)
            ? generate_cell_triangles(frame.scene.planes, projected.shape.implicit_faces, ref, first)
            : load_triangles(packs[ref / kBvhRefScale], first));
    std::uint32_t hit_mask = ballot(triangles.get_separation(camera, beam) <= 0.0F) &
                             static_cast<std::uint32_t>(make_prefix_ballot(count - first));
    if (hit_mask == 0) continue;

    const EdgeFunctions edges(triangles, beam);
    // A few rays mostly miss a whole leaf of small triangles, which is cheapest to find first.
    const bool has_few_rays = !rays.records_near_misses() && count_bits(ray_mask) <= kMaxDirectlyTestedRayCount;
    if (has_few_rays) hit_mask &= find_covering_triangles(rays, ray_mask, edges);
    if (hit_mask == 0) continue;

    const Float near =
        distance_to_depth(camera, min(min(triangles.distance[0], triangles.distance[1]), triangles.distance[2]));
    const Float far = distance_to_depth(camera, triangles.max_distance);
    const std::uint32_t entry_mask = ballot(projected.is_mirrored ? edges.volume > 0.0F : edges.volume < 0.0F);
    const std::uint32_t rasterized_mask =
        ballot(min(edges.min_edge_value, abs(edges.volume)) > 0.0F) & (query.entries_only ? entry_mask : ~0U);
    // An edge-on triangle covers no ray, but it may be the wall of a slit.
    const std::uint32_t edge_on_mask =
        rays.records_near_misses() ? ballot(equal(edges.volume, Float(0.0F)) & (edges.min_edge_value >= 0.0F)) : 0;
    hit_mask &= (rasterized_mask | edge_on_mask) & ballot((near <= query.far) & (far >= query.near));
    if (hit_mask == 0) continue;

    // Most small triangles fall between pixel centers, or cover a row or two.
    const auto& w = triangles.w;
    const Float inverse_w[3] = {1.0F / w[0], 1.0F / w[1], 1.0F / w[2]};
    const Mask is_in_front = min(min(w[0], w[1]), w[2]) > 1e-12F;
    const float max_offset = rays.records_near_misses() ? 0.5F : rays.max_sample_offset;
    const PixelRange column_range(triangles.x, inverse_w, is_in_front, camera.sample_offset_x - rays.beam_offset_x,
                                  max_offset);
    const PixelRange row_range(triangles.y, inverse_w, is_in_front, camera.sample_offset_y - rays.beam_offset_y,
                               max_offset);
    hit_mask &= ballot((column_range.first <= column_range.last) & (row_range.first <= row_range.last));
    // Among triangles smaller than the spacing of the rays, testing each ray is cheaper than rasterizing each triangle.
    const bool tests_rays =
        !has_few_rays && count_bits(ray_mask) < (rays.records_near_misses() ? 1 : 3) * count_bits(hit_mask);
    const std::uint32_t covering_mask = tests_rays ? find_covering_triangles(rays, ray_mask, edges) : ~0U;
    if (!rays.records_near_misses()) hit_mask &= covering_mask;
    if (hit_mask == 0) continue;

    const PlaneLanes plane = is_height_grid_leaf(ref)
                                 ? generate_cell_planes(frame.scene.planes, projected.shape.implicit_faces, ref, first)
                                 : load_triangle_planes(packs[ref / kBvhRefScale], first);
    const LaneVec3& normal = plane.normal;
    const ScreenPlanes screen = project_planes(camera, projected, beam, normal.x, normal.y, normal.z, plane.offset);
    const Float half_range = beam.get_half_range(screen.slope_x, screen.slope_y);
    hit_mask &= ballot((min(screen.center - half_range, far) <= query.far) &
                       (max(screen.center + half_range, near) >= query.near));
    const Float shade_key = rays.records_near_misses()
                                ? compute_shade_key(static_cast<std::uint32_t>(&projected - frame.projected_brushes),
                                                    {screen.normal_x, screen.normal_y, screen.normal_z})
                                : Float(0.0F);
    if (rays.records_near_misses() && tests_rays && hit_mask != 0) {
      record_leaf_near_miss(rays, ray_mask, bits_to_mask(hit_mask), near, shade_key, workspace.near_misses);
      hit_mask &= covering_mask;
    }
    if (hit_mask == 0) continue;

    const LinearFunctionLanes edge_lanes[3] = {{edges.a[0], edges.b[0], edges.c[0]},
                                               {edges.a[1], edges.b[1], edges.c[1]},
                                               {edges.a[2], edges.b[2], edges.c[2]}};
    const LinearFunctionLanes planes(screen.slope_x, screen.slope_y, screen.center);
    const FloatLaneArray near_depths(near);
    const FloatLaneArray far_depths(far);
    // The pixel rectangle, packed as four octal digits.
    const FloatLaneArray packed_rects(mul_add(
        mul_add(mul_add(row_range.last, 8.0F, column_range.last), 8.0F, row_range.first), 8.0F, column_range.first));
    const FloatLaneArray faces(bits_to_float(pack_face(camera, projected, screen, normal.x, normal.y, normal.z)));
    const FloatLaneArray shade_keys(shade_key);
    for (; hit_mask != 0; hit_mask &= hit_mask - 1) {
      const int i = find_lowest_bit(hit_mask);
      const auto rect = static_cast<int>(packed_rects[i]);
      const Ballot lane_mask =
          ray_mask & rays.get_lane_mask(make_pixel_mask(rect & 7, rect >> 3 & 7, rect >> 6 & 7, rect >> 9));
      if (lane_mask == 0) continue;
      const ScreenTriangle triangle{{edge_lanes[0][i], edge_lanes[1][i], edge_lanes[2][i]},
                                    planes[i],
                                    near_depths[i],
                                    far_depths[i],
                                    float_to_bits(faces[i]),
                                    (entry_mask >> i & 1) != 0,
                                    lane_mask,
                                    ref / kBvhRefScale * kPackSize + first + i};
      if ((rasterized_mask >> i & 1) != 0) visitor.visit_triangle(triangle);
      if (!rays.records_near_misses() || tests_rays) continue;
      const float triangle_key = shade_keys[i];
      for_each_active_vector(lane_mask, [&](int v) KERF_INLINE_LAMBDA {
        record_near_miss(rays, v, triangle.get_near_miss_depth(rays.samples, v), triangle_key, workspace.near_misses);
      });
    }
    visitor.narrow_query(camera, query);
  }
}

}  // namespace kerf::KERF_TARGET
