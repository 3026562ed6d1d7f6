// Computes the depth spans of a block's rays inside one brush. A lane is a ray.

namespace kerf::KERF_TARGET {

/// One depth interval of each ray, with the packed face at its entry or its exit. Both depths are `kMiss` for a ray
/// that misses.
struct Spans {
  Float entry[kPacketVectorCount], exit[kPacketVectorCount];
  Uint face[kPacketVectorCount];
};

/// One surface hit for each ray.
struct Hits {
  Float depth[kPacketVectorCount];
  Uint face[kPacketVectorCount];
  Uint brush[kPacketVectorCount];
};

KERF_INLINE float reduce_packet_max(const Float (&values)[kPacketVectorCount]) {
  Float result = values[0];
  KERF_EACH_VECTOR(v) result = max(result, values[v]);
  return reduce_max(result);
}

KERF_INLINE float reduce_packet_min(const Float (&values)[kPacketVectorCount]) {
  Float result = values[0];
  KERF_EACH_VECTOR(v) result = min(result, values[v]);
  return reduce_min(result);
}

/// Computes the spans of a convex brush. Returns false, with `spans` unspecified, if no ray enters it before
/// `max_depth`. Unless `exit_faces` is null, it also receives the exit faces.
KERF_INLINE bool compute_polytope_spans(const FrameData& frame, PatchCache& patch_cache, std::uint32_t brush,
                                        const RayPacket& rays, float max_depth, bool returns_exit_face,
                                        Workspace& workspace, Spans& spans, Uint* exit_faces = nullptr) {
  const PlaneList faces = patch_cache.get_face_planes(frame, brush);
  if (faces.count == 0) return false;
  const ProjectedBrush& projected = frame.projected_brushes[brush];
  // The spans of the brush with each plane moved outward by one pixel, which contain those of every ray of a pixel. The
  // extra half pixel also finds a gap between two brushes that lies across the border of two pixels.
  Float outer_entry[kPacketVectorCount], outer_exit[kPacketVectorCount];
  const auto get_pixel_range = [](const LinearFunction& plane) {
    return std::max(std::fabs(plane.slope_x), std::fabs(plane.slope_y));
  };
  KERF_EACH_VECTOR(v) {
    spans.entry[v] = outer_entry[v] = kRayStart;
    spans.exit[v] = outer_exit[v] = kMiss;
    if (exit_faces != nullptr) exit_faces[v] = 0U;
    spans.face[v] = 0U;
  }
  const auto on_entry = [&](const LinearFunction& plane, Uint face) {
    KERF_EACH_USED_VECTOR(v, rays) {
      const Float depth = plane.evaluate(rays.samples, v);
      if (!returns_exit_face) spans.face[v] = select(depth > spans.entry[v], face, spans.face[v]);
      spans.entry[v] = max(spans.entry[v], depth);
      if (rays.records_near_misses()) outer_entry[v] = max(outer_entry[v], depth - get_pixel_range(plane));
    }
  };
  const auto on_exit = [&](const LinearFunction& plane, Uint face) {
    KERF_EACH_USED_VECTOR(v, rays) {
      const Float depth = plane.evaluate(rays.samples, v);
      if (returns_exit_face) spans.face[v] = select(depth < spans.exit[v], face, spans.face[v]);
      if (exit_faces != nullptr) exit_faces[v] = select(depth < spans.exit[v], face, exit_faces[v]);
      spans.exit[v] = min(spans.exit[v], depth);
      if (rays.records_near_misses()) outer_exit[v] = min(outer_exit[v], depth + get_pixel_range(plane));
    }
  };
  if (!visit_planes(frame.camera, projected, faces, rays.beam, max_depth, on_entry, on_exit)) return false;
  if (projected.shape.is_analytic) {
    KERF_EACH_USED_VECTOR(v, rays) {
      const Chord chord = intersect_quadric(frame, projected, rays.beam, rays.samples.x[v], rays.samples.y[v]);
      spans.face[v] = returns_exit_face ? select(chord.exit < spans.exit[v], chord.exit_face, spans.face[v])
                                        : select(chord.entry > spans.entry[v], chord.entry_face, spans.face[v]);
      if (exit_faces != nullptr) exit_faces[v] = select(chord.exit < spans.exit[v], chord.exit_face, exit_faces[v]);
      spans.entry[v] = max(spans.entry[v], chord.entry);
      spans.exit[v] = min(spans.exit[v], chord.exit);
    }
  }
  KERF_EACH_VECTOR(v) {
    const Mask is_inside = spans.entry[v] <= spans.exit[v];
    if (rays.records_near_misses()) {
      const Mask is_near_miss = (!is_inside) & (outer_entry[v] <= outer_exit[v]);
      if (any(is_near_miss))
        record_near_miss(rays, v, select(is_near_miss, outer_entry[v], Float(kMiss)), kUnknownShadeKey,
                         workspace.near_misses);
    }
    spans.entry[v] = select(is_inside, spans.entry[v], Float(kMiss));
    spans.exit[v] = select(is_inside, spans.exit[v], Float(kMiss));
  }
  return true;
}

/// Finds each ray's first entry and first exit beyond `min_depth`, and its winding number at `min_depth`.
struct WindingVisitor {
  const SamplePositions& samples;
  const Float* min_depth;
  bool is_negative;
  /// Stops once each ray has an exit, or any crossing if `is_negative`. That leaves `winding` incomplete.
  bool stops_early;
  Spans& spans;
  Float winding[kPacketVectorCount];

  KERF_INLINE void add_crossing(const ScreenTriangle& triangle, Float* nearest, bool stores_face, float winding_delta) {
    for_each_active_vector(triangle.lane_mask, [&](int v) KERF_INLINE_LAMBDA {
      const Float depth = triangle.get_depth(samples, v);
      const Mask is_ahead = triangle.covers_samples(samples, v) & (depth > min_depth[v]);
      const Float crossing = select(is_ahead, depth, Float(kMiss));
      winding[v] = winding[v] + select(is_ahead, Float(winding_delta), Float(0.0F));
      if (stores_face) spans.face[v] = select(crossing < nearest[v], triangle.face, spans.face[v]);
      nearest[v] = min(nearest[v], crossing);
    });
  }
  KERF_INLINE void visit_triangle(const ScreenTriangle& triangle) {
    triangle.is_entry ? add_crossing(triangle, spans.entry, !is_negative, -1)
                      : add_crossing(triangle, spans.exit, is_negative, 1);
  }
  KERF_INLINE Float get_max_depth(int v) const {
    const Float last_crossing = is_negative ? min(spans.entry[v], spans.exit[v]) : spans.exit[v];
    return select(min_depth[v] < kMiss, stops_early ? last_crossing : Float(kMiss), Float(-kMiss));
  }
  KERF_INLINE void narrow_query(const CameraUniforms& camera, MeshQuery& query) const {
    if (!stops_early) return;
    Float exits[kPacketVectorCount];
    KERF_EACH_VECTOR(v) exits[v] = get_max_depth(v);
    query.far = add_max_depth_bias(camera, reduce_packet_max(exits));
  }
};

/// Finds each ray's first span that ends beyond `min_depth`. In a self-intersecting mesh, another span may start where
/// that one ends. The span of a negative factor has its exit face, and may be cut off at its entry if that is ahead,
/// since most rays stop before they reach it.
KERF_INLINE void compute_mesh_spans(const FrameData& frame, const ProjectedBrush& projected, const LeafList& leaves,
                                    const RayPacket& rays, const Float (&min_depth)[kPacketVectorCount],
                                    bool is_negative, Workspace& workspace, Spans& spans) {
  // In a mesh without self-intersections, a ray is inside if its first crossing is an exit. If an entry is within
  // rounding error of that exit, the second iteration counts windings.
  const float epsilon = frame.camera.max_depth_bias / kMaxProbeLength / 2;
  for (bool stops_early = projected.shape.is_simple;; stops_early = false) {
    WindingVisitor visitor{rays.samples, min_depth, is_negative, stops_early, spans};
    KERF_EACH_VECTOR(v) {
      spans.entry[v] = kMiss;
      spans.exit[v] = kMiss;
      spans.face[v] = 0U;
    }
    visit_triangles(frame, projected, leaves, rays, {reduce_packet_min(min_depth), kMiss, false, stops_early},
                    workspace, visitor);
    Ballot ambiguous_mask = 0;
    KERF_EACH_VECTOR(v) {
      const Float far_depth = max(spans.entry[v], spans.exit[v]);
      ambiguous_mask |=
          vector_to_ballot(v, (offset_depth(frame.camera, min(spans.entry[v], spans.exit[v]), epsilon) >= far_depth) &
                                  (far_depth < kMiss));
      const Mask is_inside = stops_early ? spans.exit[v] < spans.entry[v] : visitor.winding[v] > 0.0F;
      spans.entry[v] = select(is_inside, Float(kRayStart), spans.entry[v]);
      spans.exit[v] = stops_early && is_negative ? select(is_inside, spans.exit[v], spans.entry[v])
                                                 : max(spans.exit[v], spans.entry[v]);
    }
    if (!stops_early || ambiguous_mask == 0) return;
  }
}

struct NearestVisitor {
  const SamplePositions& samples;
  float min_depth;
  bool separates_exits;
  Spans& spans;

  KERF_INLINE void visit_triangle(const ScreenTriangle& triangle) {
    for_each_active_vector(triangle.lane_mask, [&](int v) KERF_INLINE_LAMBDA {
      const Float depth = triangle.get_depth(samples, v);
      const Mask is_crossed = triangle.covers_samples(samples, v) & (depth > min_depth);
      if (separates_exits && !triangle.is_entry) {
        spans.exit[v] = select(is_crossed, min(depth, spans.exit[v]), spans.exit[v]);
        return;
      }
      const Mask is_nearer = is_crossed & (depth < spans.entry[v]);
      spans.entry[v] = select(is_nearer, depth, spans.entry[v]);
      spans.face[v] = select(is_nearer, triangle.face, spans.face[v]);
    });
  }
  KERF_INLINE Float get_max_depth(int v) const { return spans.entry[v]; }
  KERF_INLINE void narrow_query(const CameraUniforms& camera, MeshQuery& query) const {
    query.far = reduce_packet_max(spans.entry);
    if (separates_exits) query.far = add_max_depth_bias(camera, query.far);
  }
};

enum class CrossedFaces : std::uint8_t { kAll, kEntries, kEntriesAndNearExits };

/// Lowers `spans.entry` to each ray's first crossing of `faces` beyond `min_depth`, which suffices for a mesh that is a
/// product by itself. With `kEntriesAndNearExits`, lowers `spans.exit` to any exit before the probe of that entry.
KERF_INLINE void find_nearest_crossing(const FrameData& frame, const ProjectedBrush& projected, const LeafList& leaves,
                                       const RayPacket& rays, float min_depth, CrossedFaces faces, Workspace& workspace,
                                       Spans& spans) {
  NearestVisitor visitor{rays.samples, min_depth, faces == CrossedFaces::kEntriesAndNearExits, spans};
  MeshQuery query{min_depth, kMiss, faces == CrossedFaces::kEntries, true};
  visitor.narrow_query(frame.camera, query);
  visit_triangles(frame, projected, leaves, rays, query, workspace, visitor);
}

}  // namespace kerf::KERF_TARGET
