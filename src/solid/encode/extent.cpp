#include "solid/encode/extent.h"

#include <algorithm>
#include <span>
#include <utility>

#include "math/box_tree.h"
#include "mesh/implicit_shapes.h"

namespace kerf {
namespace {

/// Caches the result for the last shape and linear transform, since consecutive instances often differ only by a
/// translation.
class ExtremeVertexCache {
 public:
  /// Returns all the vertices of a small shape, and otherwise the extreme vertex along each axis direction, without the
  /// literal's translation.
  const std::vector<Vec3>& get_vertices(const Literal& literal) {
    constexpr std::size_t kMaxSmallVertexCount = 12;
    if (shape_ == literal.shape.get() && linear_ == literal.transform.linear) return extreme_vertices_;
    shape_ = literal.shape.get();
    linear_ = literal.transform.linear;
    if (!shape_->is_implicit() && shape_->mesh.vertices.size() <= kMaxSmallVertexCount) {
      extreme_vertices_ = shape_->mesh.vertices;
    } else {
      const std::array<Vec3, 6> vertices = find_extreme_vertices(*shape_, linear_);
      extreme_vertices_.assign(vertices.begin(), vertices.end());
    }
    for (Vec3& vertex : extreme_vertices_) vertex = linear_ * vertex;
    return extreme_vertices_;
  }

 private:
  const Shape* shape_ = nullptr;
  glm::dmat3 linear_{0};
  std::vector<Vec3> extreme_vertices_;
};

}  // namespace

Extent compute_extent(const Formula& formula, const NormalForm& normal_form) {
  Extent extent;
  ExtremeVertexCache vertex_cache;
  std::vector<std::pair<Box, bool>> candidates;
  for (const Product& product : normal_form.products) {
    if (box_contains(extent.exact_bounds, product.box)) continue;
    Box bounds = product.box;
    if (product.has_single_minuend) {
      const auto uses = std::span(normal_form.uses).subspan(product.first_use, product.use_count);
      const Vec3 epsilon(1e-5 * glm::length(product.box.size()));
      Box minuend_bounds;
      const Literal& literal = formula.literals[uses.front().literal];
      for (const Vec3& offset : vertex_cache.get_vertices(literal)) {
        const Vec3 vertex = offset + literal.transform.translation;
        minuend_bounds.add(vertex);
        const Box vertex_bounds = Box{vertex, vertex}.expand_by(epsilon);
        const auto may_remove_vertex = [&](const LiteralUse& use) {
          return boxes_overlap(use.influence_bounds, vertex_bounds);
        };
        if (boxes_overlap(product.box, vertex_bounds) && std::ranges::none_of(uses.subspan(1), may_remove_vertex))
          extent.exact_bounds.add(vertex);
      }
      bounds = bounds.intersect_with(minuend_bounds);
    }
    if (!bounds.empty()) candidates.emplace_back(bounds, product.blend_group != 0);
  }
  const Box padded_exact_bounds =
      extent.exact_bounds.empty() ? Box{}
                                  : extent.exact_bounds.expand_by(Vec3(1e-6 * glm::length(extent.exact_bounds.size())));
  for (const auto& [box, is_translucent] : candidates) {
    if (box_contains(padded_exact_bounds, box)) continue;
    extent.conservative_bounds.push_back(box);
    extent.has_uncertain_translucent_bounds |= is_translucent;
  }
  return extent;
}

}  // namespace kerf
