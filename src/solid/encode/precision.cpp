#include "solid/encode/precision.h"

#include <algorithm>
#include <span>
#include <utility>

#include "mesh/clamp_mesh.h"
#include "mesh/implicit_shapes.h"
#include "mesh/mesh.h"

namespace kerf {
namespace {

/// A brush is oversized if its used part spans much of the scene, and is this many times as large as the smallest
/// brush.
constexpr double kOversizedSizeRatio = 4096;
/// A view is a close-up if some brush is this many times as large as the radius in view.
constexpr double kCloseUpSizeRatio = 32;
/// A mesh is clamped if it is this many times as large as the scene.
constexpr double kClampedSizeRatio = 256;
/// Limits on the triangles that are copied for one oversized brush, and for one close-up.
constexpr std::size_t kMaxCopiedTriangleCount = 1024;
constexpr std::size_t kMaxCloseUpTriangleCount = 1 << 18;
/// Encoding more brushes again for a close-up would take longer than several frames.
constexpr std::size_t kMaxCloseUpBrushCount = 1 << 16;
/// The rounding error of composing transforms in double precision, relative to a coordinate's magnitude.
constexpr double kDoublePrecisionError = 1e-14;
/// The kernels' rounding error at a hit, relative to its distance from the brush's origin by way of the eye.
constexpr float kKernelErrorPerDistance = 2e-6F;
/// The kernels' rounding error of any other brush, relative to the diagonal of its stored shape.
constexpr double kKernelErrorPerSize = 4e-7;

double get_max_component(const Vec3& v) {
  return std::max({v.x, v.y, v.z});
}

Box get_literal_bounds(const Literal& literal) {
  return literal.shape->bounds.apply_transform(literal.transform);
}

bool is_copyable(const Literal& literal) {
  return count_triangles(*literal.shape) <= kMaxCopiedTriangleCount;
}

/// Returns the part of a literal's `bounds` that can affect `product`.
Box get_used_bounds(const Box& bounds, const Product& product) {
  return bounds.overlaps(product.box) ? bounds.intersect_with(product.box) : product.box;
}

/// Returns the maximum position error within `bounds` of coordinates that are measured from `origin`.
Vec3 compute_position_error(double relative_error, const Box& bounds, const Vec3& origin) {
  const Vec3 max_offset = glm::max(glm::abs(bounds.low - origin), glm::abs(bounds.high - origin));
  return relative_error * (max_offset + 0.1 * get_max_component(max_offset));
}

/// The errors of a product. All its brushes share them, since a ray may reach a film from either face.
struct ProductError {
  SourceError source;
  Vec3 vertex_error{0};  ///< In model units.
  /// The size of the largest shape whose precision a close-up cannot improve.
  double max_fixed_size = 0;

  float get_relative_error() const { return std::max(source.arguments, source.vertices); }
};

class PrecisionPlanner {
 public:
  PrecisionPlanner(const Formula& formula, const NormalForm& normal_form, const Vec3& scene_center, double scene_radius,
                   const std::optional<CloseUp>& close_up)
      : formula_(formula),
        normal_form_(normal_form),
        scene_center_(scene_center),
        scene_radius_(scene_radius),
        close_up_(close_up) {}

  ScenePrecision plan_scene() {
    double min_literal_size = kInfinity;
    for (const Literal& literal : formula_.literals)
      min_literal_size = std::min(min_literal_size, get_max_component(get_literal_bounds(literal).size()));
    min_oversized_size_ = std::max(kOversizedSizeRatio * min_literal_size, scene_radius_ / 2);
    result_.brushes.resize(normal_form_.uses.size());
    for (const Product& product : normal_form_.products) plan_product(product);
    return std::move(result_);
  }

 private:
  const Literal& get_literal(std::uint32_t use) const { return formula_.literals[normal_form_.uses[use].literal]; }

  ProductError compute_product_error(const Product& product) const {
    ProductError error;
    for (std::uint32_t use = product.first_use; use < product.first_use + product.use_count; ++use) {
      const Literal& literal = get_literal(use);
      error.source.add(literal.source_error);
      if (literal.source_error.vertices > 0) {
        error.vertex_error =
            glm::max(error.vertex_error, compute_position_error(literal.source_error.vertices,
                                                                get_used_bounds(get_literal_bounds(literal), product),
                                                                literal.transform.translation));
      }
      // A copy of a quadric would have facets.
      if (!is_copyable(literal) || literal.shape->is_analytic)
        error.max_fixed_size = std::max(error.max_fixed_size, get_max_component(get_literal_bounds(literal).size()));
    }
    return error;
  }

  void plan_product(const Product& product) {
    const ProductError error = compute_product_error(product);
    // A source's error exceeds the kernels' wherever the camera is.
    const bool supports_close_up = error.get_relative_error() == 0 && normal_form_.uses.size() <= kMaxCloseUpBrushCount;
    const bool is_magnified = supports_close_up && close_up_ && close_up_triangle_count_ < kMaxCloseUpTriangleCount &&
                              error.max_fixed_size < close_up_->radius &&
                              product.box.expand_by(Vec3(get_max_component(product.box.size())))
                                  .overlaps({close_up_->center, close_up_->center});
    const auto brushes = std::span(result_.brushes).subspan(product.first_use, product.use_count);
    double max_stored_size = 0;
    for (std::uint32_t i = 0; i < product.use_count; ++i) {
      const Literal& literal = get_literal(product.first_use + i);
      const Box bounds = get_literal_bounds(literal);
      const Box used_bounds = get_used_bounds(bounds, product);
      const double size = get_max_component(bounds.size());
      BrushPrecision& brush = brushes[i];
      brush.tolerance =
          glm::max(compute_position_error(error.source.arguments, used_bounds, literal.anchor), error.vertex_error) +
          compute_position_error(kDoublePrecisionError, used_bounds, Vec3(0));
      if (is_magnified && size > close_up_->radius) {
        close_up_triangle_count_ += count_triangles(*literal.shape);
        brush.origin = close_up_->center;
        brush.tolerance_per_distance = kKernelErrorPerDistance;
      } else if (!supports_close_up && is_copyable(literal) &&
                 get_max_component(used_bounds.size()) > min_oversized_size_ &&
                 glm::distance(literal.anchor, scene_center_) <= 2 * scene_radius_) {
        brush.origin = literal.anchor;
        // The position of a face near the anchor may be a sum of larger numbers.
        brush.tolerance_per_distance = std::max(4 * error.get_relative_error(), kKernelErrorPerDistance);
      } else {
        if (size > kRecenterSizeRatio * scene_radius_) brush.origin = product.box.get_center();
        max_stored_size = std::max(max_stored_size, glm::length((brush.origin ? product.box : bounds).size()));
      }
    }
    for (BrushPrecision& brush : brushes)
      brush.tolerance = glm::max(brush.tolerance, kKernelErrorPerSize * max_stored_size);
    const double max_close_up_radius = max_stored_size / kCloseUpSizeRatio;
    if (supports_close_up && max_close_up_radius > error.max_fixed_size)
      result_.max_close_up_radius = std::max(result_.max_close_up_radius, max_close_up_radius);
  }

  const Formula& formula_;
  const NormalForm& normal_form_;
  Vec3 scene_center_;
  double scene_radius_;
  std::optional<CloseUp> close_up_;
  double min_oversized_size_ = 0;
  std::size_t close_up_triangle_count_ = 0;
  ScenePrecision result_;
};

}  // namespace

void clamp_huge_meshes(Formula& formula, const Box& scene_bounds) {
  if (scene_bounds.empty()) return;
  const double scene_size = glm::length(scene_bounds.size());
  for (Literal& literal : formula.literals) {
    const Shape& shape = *literal.shape;
    const bool has_triangles = !shape.is_convex() || shape.planes.size() > kMaxPlanesWithoutBvh;
    if (!has_triangles || !shape.is_closed || shape.is_implicit() || shape.is_analytic ||
        shape.color_source != nullptr ||
        glm::length(get_literal_bounds(literal).size()) < kClampedSizeRatio * scene_size)
      continue;
    const Box box = scene_bounds.expand_by(Vec3(scene_size / 2)).apply_transform(literal.transform.inverse());
    if (ShapePtr clamped = make_shape(clamp_mesh(shape.mesh, box))) literal.shape = std::move(clamped);
  }
}

ScenePrecision compute_precision(const Formula& formula, const NormalForm& normal_form, const Vec3& scene_center,
                                 double scene_radius, const std::optional<CloseUp>& close_up) {
  return PrecisionPlanner(formula, normal_form, scene_center, scene_radius, close_up).plan_scene();
}

}  // namespace kerf
