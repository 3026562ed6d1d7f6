// Loads, stores and coordinates of a tile's pixels.

namespace kerf::KERF_TARGET {

KERF_INLINE PackedColors load(const TilePixels::Row& row) {
  return {load(row.red_blue), load(row.green_alpha)};
}

KERF_INLINE void store(TilePixels::Row& row, const PackedColors& colors) {
  store(row.red_blue, colors.red_blue);
  store(row.green_alpha, colors.green_alpha);
}

/// Applies an affine transform to the pixel centers of one row of one strip.
class TileTransform {
 public:
  KERF_INLINE explicit TileTransform(const Transform& m)
      : x_axis_{static_cast<float>(m.a), static_cast<float>(m.b)},
        y_axis_{static_cast<float>(m.c), static_cast<float>(m.d)},
        origin_{static_cast<float>(m.e + (m.a + m.c) / 2), static_cast<float>(m.f + (m.b + m.d) / 2)} {}

  KERF_INLINE Points operator()(int strip, int row) const {
    const Float x = to_float(get_packet_lane_index(strip));
    const Float y = static_cast<float>(row);
    return {mul_add(y, y_axis_[0], mul_add(x, x_axis_[0], origin_[0])),
            mul_add(y, y_axis_[1], mul_add(x, x_axis_[1], origin_[1]))};
  }

  KERF_INLINE Points transform_vector(float x, float y) const {
    return {x * x_axis_[0] + y * y_axis_[0], x * x_axis_[1] + y * y_axis_[1]};
  }

 private:
  float x_axis_[2], y_axis_[2], origin_[2];
};

}  // namespace kerf::KERF_TARGET
