// The form of a line that coverage reads.

namespace kerf::KERF_TARGET {

/// The signed area of a pixel whose winding number is 1 throughout.
inline constexpr std::uint32_t kUnitArea = 1 << 16;

/// A line within a tile, oriented from left to right. `left` and `right` are x coordinates.
template <class Number>
struct OrientedLine {
  Number left, right, left_y, slope;
  Number sign;       ///< Plus or minus `kUnitArea`, by the original direction.
  Number curvature;  ///< sign / (2 * abs(slope)).
};

/// A vector of lines with indexed lane access. All threads of the subgroup must read together.
class LineArray {
 public:
  KERF_INLINE explicit LineArray(const OrientedLine<Float>& lines)
      : lefts_(lines.left),
        rights_(lines.right),
        left_ys_(lines.left_y),
        slopes_(lines.slope),
        signs_(lines.sign),
        curvatures_(lines.curvature) {}

  KERF_INLINE OrientedLine<float> operator[](int lane) const {
    return {lefts_[lane], rights_[lane], left_ys_[lane], slopes_[lane], signs_[lane], curvatures_[lane]};
  }

 private:
  FloatLaneArray lefts_, rights_, left_ys_, slopes_, signs_, curvatures_;
};

}  // namespace kerf::KERF_TARGET
