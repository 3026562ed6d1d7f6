// The scratch memory of the rasterizer kernels: shared memory on a GPU, and the stack on the CPU.

namespace kerf::KERF_TARGET {

/// A tile is stored as vertical strips one vector wide, so the prefix sum down its rows needs no cross-lane operation.
inline constexpr int kStripCount = kTile.width / kLaneCount;
inline constexpr int kVertexCapacity = 192;

/// A point or a direction in each lane.
struct Points {
  Float x, y;
};

// clang-format off
KERF_INLINE Points operator+(const Points& a, const Points& b) { return {a.x + b.x, a.y + b.y}; }
KERF_INLINE Points operator*(const Points& a, Float factor) { return {a.x * factor, a.y * factor}; }
KERF_INLINE Points operator-(const Points& a) { return {-a.x, -a.y}; }
KERF_INLINE Points select(Mask m, const Points& a, const Points& b) { return {select(m, a.x, b.x), select(m, a.y, b.y)}; }
KERF_INLINE Float dot(const Points& a, const Points& b) { return mul_add(a.x, b.x, a.y * b.y); }
KERF_INLINE Float cross(const Points& a, const Points& b) { return a.x * b.y - a.y * b.x; }
KERF_INLINE Points rotate_90(const Points& a) { return {-a.y, a.x}; }
// clang-format on

using kerf::cross;
using kerf::dot;

/// Points as a structure of arrays.
template <int kCount>
struct PointArray {
  float xs[kCount], ys[kCount];

  KERF_INLINE Points load_vector(int index) const { return {load(xs + index), load(ys + index)}; }
  KERF_INLINE void store_vector(int index, const Points& points) {
    store(xs + index, points.x);
    store(ys + index, points.y);
  }
  KERF_INLINE void store_point(int index, Point2 point) {
    xs[index] = static_cast<float>(point.x);
    ys[index] = static_cast<float>(point.y);
  }
  /// Copies the entry at `index` to index 0.
  KERF_INLINE void move_to_front(int index) {
    sync_subgroup();
    if (is_leader()) {
      xs[0] = xs[index];
      ys[0] = ys[index];
    }
    sync_subgroup();
  }
};

/// Buffers between the stages of `FlattenJob`: vertices that await stroking, and lines that await tiling.
struct FlattenScratch {
  PointArray<kVertexCapacity> incoming, outgoing;
  std::uint32_t kinds[kVertexCapacity];
  PointArray<kVertexCapacity + 1> positions;  ///< Entry 0 is the last vertex of the previous buffer.
  /// The points at which the left and right offset curves leave the vertex that precedes each lane's.
  PointArray<kLaneCount + 1> previous_left, previous_right;
  PointArray<kPacketWidth + 2 * kLaneCount> starts, ends;
};

struct TilePixels {
  struct Row {
    std::uint32_t red_blue[kLaneCount], green_alpha[kLaneCount];
  };

  Row rows[kStripCount][kTile.height];
};
static_assert(sizeof(TilePixels) == kLayerBytesPerPixel * kTile.width * kTile.height);

struct CoverageScratch {
  /// The signed area of each pixel minus that of the pixel above. Two padding rows absorb writes past the bottom.
  std::uint32_t deltas[kStripCount][kTile.height + 2][kLaneCount];
  /// The signed area in each column from lines that cross the tile's top edge.
  std::uint32_t top_areas[kStripCount][kLaneCount];
};

/// The winding numbers of a pixel's samples are the bytes of `kSampleWordCount` words.
inline constexpr int kSampleWordCount = 4;
inline constexpr int kSampleCount = 4 * kSampleWordCount;
inline constexpr int kCrossingCapacity = 64;

struct SampleScratch {
  /// The winding number of each sample minus that of the sample above. A padding row absorbs writes past the bottom.
  std::uint32_t deltas[kStripCount][kTile.height + 1][kSampleWordCount][kLaneCount];
  /// The winding number from the top crossings that are further right in the same strip.
  std::uint32_t top_windings[kStripCount][kLaneCount];
  /// Pending additions to `deltas`.
  std::uint32_t crossing_offsets[kCrossingCapacity + kLaneCount], crossing_values[kCrossingCapacity + kLaneCount];

  // The samples of consecutive pixels in the order of x, so that a vector may start at any sample of the first pixel.
  float xs[kSampleCount + kLaneCount], complement_ys[kSampleCount + kLaneCount],
      word_offsets[kSampleCount + kLaneCount];
  std::uint32_t units[2][kSampleCount + kLaneCount];  ///< 1 and -1 in the sample's byte.
  /// For each count, the sum of the units of a pixel's first samples.
  std::uint32_t prefix_units[kSampleCount][kSampleWordCount];
};

/// What a `LineBatch` adds to the two structures above. Rows that are not dirty are uninitialized.
struct BatchCoverage {
  Ballot dirty_strips;
  Ballot dirty_rows[kStripCount];
  std::uint32_t strip_windings[kStripCount];
  /// The last row of each strip has its top areas, or its top windings.
  alignas(4 * kLaneCount) std::uint32_t areas[kStripCount][kTile.height + 1][kLaneCount];
  std::uint32_t samples[kStripCount][kTile.height + 1][kSampleWordCount][kLaneCount];
};
static_assert(offsetof(BatchCoverage, samples) <= get_batch_coverage_bytes(kTile, false) &&
              sizeof(BatchCoverage) <= get_batch_coverage_bytes(kTile, true));

/// The scratch memory of one subgroup, in the jobs that compute no coverage.
struct alignas(64) Workspace {
  FlattenScratch flatten;
};

struct alignas(64) PaintWorkspace {
  TilePixels pixels;
  CoverageScratch coverage;
  SampleScratch samples;
};
PaintWorkspace select_workspace(const PaintJob& job);
PaintWorkspace select_workspace(const AccumulateBatchesJob& job);

}  // namespace kerf::KERF_TARGET
