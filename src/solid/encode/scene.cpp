#include "solid/encode/scene.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "compute/traversal/group_tree.h"
#include "kerf/error.h"
#include "solid/boundary/operations.h"
#include "solid/encode/normal_form.h"
#include "solid/encode/precision.h"
#include "support/deadline.h"
#include "support/parallel.h"
#include "support/rethrow.h"

namespace kerf {
namespace {

/// A lower limit on `Scene::max_tolerance`, which leaves a probe enough length beneath a nearly edge-on face.
constexpr double kMinSceneTolerance = 4e-6;
/// The root list stays long, so that traversal can be split over ranges of it.
constexpr std::uint32_t kMaxRootItemCount = 1024;
/// Encoding fewer brushes takes less time than waking another thread.
constexpr std::uint32_t kBrushesPerTask = 2048;

void write_rows(const glm::dmat3& matrix, Float3* rows) {
  for (int i = 0; i < 3; ++i) rows[i] = to_float3({matrix[0][i], matrix[1][i], matrix[2][i]});
}

double get_diagonal_length(const Box& box) {
  return box.empty() ? 0 : glm::length(box.size());
}

class SceneEncoder {
 public:
  SceneEncoder(const Formula& formula, const NormalForm& normal_form, ShapeTable& shapes)
      : formula_(formula), normal_form_(normal_form), shapes_(shapes) {}

  Scene encode(int subgroup_width, const std::optional<CloseUp>& close_up) {
    const Box scene_bounds = normal_form_.compute_bounds();
    if (!scene_bounds.empty()) {
      scene_.center = scene_bounds.get_center();
      scene_.radius = std::max(glm::length(scene_bounds.size()) / 2, 1e-300);
    }
    to_scene_ = {glm::dmat3(1 / scene_.radius), -scene_.center / scene_.radius};
    scene_.product_count = static_cast<std::uint32_t>(normal_form_.products.size());
    scene_.has_translucent = !normal_form_.products.empty() && normal_form_.products.back().blend_group != 0;
    scene_.marks_back_faces =
        std::ranges::any_of(formula_.literals, [](const Literal& literal) { return literal.shape->marks_back_faces; });
    scene_.has_effects = formula_.has_effects;
    scene_.chains = SharedArray<Chain>::copy_from(normal_form_.chains);
    precision_ = compute_precision(formula_, normal_form_, scene_.center, scene_.radius, close_up);
    scene_.max_close_up_radius = precision_.max_close_up_radius;
    scene_.max_tolerance = kMinSceneTolerance;
    for (const BrushPrecision& brush : precision_.brushes) {
      const Vec3 tolerance = brush.tolerance / scene_.radius;
      scene_.max_tolerance = std::max({scene_.max_tolerance, tolerance.x, tolerance.y, tolerance.z});
    }
    assign_shape_indices();
    if (shapes_.is_stale()) {
      shapes_ = {};
      assign_shape_indices();
    }
    const auto encode_shapes = [&] { scene_.shapes = shapes_.encode(); };
    const auto encode_tree_and_extent = [&] {
      encode_group_tree(subgroup_width);
      scene_.extent = compute_extent(formula_, normal_form_);
    };
    if (normal_form_.uses.size() > kBrushesPerTask) {
      parallel_invoke(encode_shapes, [&] { parallel_invoke([&] { encode_brushes(); }, encode_tree_and_extent); });
    } else {
      encode_shapes();
      encode_brushes();
      encode_tree_and_extent();
    }
    return std::move(scene_);
  }

 private:
  void assign_shape_indices() {
    shapes_.begin_scene();
    shape_indices_.resize(normal_form_.uses.size());
    for (std::size_t i = 0; i < shape_indices_.size(); ++i) {
      const Literal& literal = formula_.literals[normal_form_.uses[i].literal];
      const std::optional<Vec3>& origin = precision_.brushes[i].origin;
      shape_indices_[i] = origin ? shapes_.add_recentered(literal.shape, literal.transform.inverse()(*origin))
                                 : shapes_.add(literal.shape);
    }
  }

  void encode_brush(std::uint32_t index) {
    const LiteralUse& use = normal_form_.uses[index];
    const Literal& literal = formula_.literals[use.literal];
    const BrushPrecision& precision = precision_.brushes[index];
    const Vec3& origin = shapes_.get_origin(shape_indices_[index]);
    const Affine transform = to_scene_ * Affine{literal.transform.linear, literal.transform(origin)};
    const Affine inverse = transform.inverse();
    const Box bounds =
        literal.shape->quadric == Shape::Quadric::kSphere ? Box{Vec3(-1), Vec3(1)} : literal.shape->bounds;
    const Vec3 tolerance = precision.tolerance / scene_.radius;

    Brush& brush = scene_.brushes[index];
    brush.origin = to_double3(transform.translation);
    write_rows(transform.linear, brush.to_scene);
    write_rows(inverse.linear, brush.to_local);
    brush.center = to_float3(bounds.get_center() - origin);
    brush.half_size = to_float3(bounds.size() * 0.500005);
    // The tolerance is limited to 1/8 of the shape's size, so that a thin shape stays visible.
    brush.tolerance =
        to_float3(glm::min(Box{-tolerance, tolerance}.apply_transform({inverse.linear}).high, bounds.size() / 8.0));
    brush.shape = shape_indices_[index];
    brush.tolerance_per_distance = precision.tolerance_per_distance;
    brush.product = use.product;
    brush.is_operand = normal_form_.products[use.product].use_count > 1;
    brush.uses_vertex_colors = literal.allows_vertex_colors && literal.shape->color_source != nullptr;
    brush.marks_back_faces = literal.shape->marks_back_faces;
    brush.is_mirrored = transform.is_mirroring();
    brush.blend_group = normal_form_.products[use.product].blend_group;
    scene_.signed_brushes[index] = {index | (literal.is_negative ? SignedBrush::kNegative : 0) |
                                    (use.nesting.depth > 0 ? SignedBrush::kNested : 0)};
    scene_.nestings[index] = use.nesting;
    scene_.colors[index] = pack_color(literal.color);
    scene_.leaf_ids[index] = literal.leaf_id;
  }

  void encode_brushes() {
    const auto count = static_cast<std::uint32_t>(normal_form_.uses.size());
    scene_.brushes = SharedArray<Brush>(count);
    scene_.signed_brushes = SharedArray<SignedBrush>(count);
    scene_.nestings = SharedArray<Nesting>(count);
    scene_.colors = SharedArray<std::uint32_t>(count);
    scene_.leaf_ids = SharedArray<std::uint32_t>(count);
    parallel_for_index(count, [&](std::size_t i) { encode_brush(static_cast<std::uint32_t>(i)); }, kBrushesPerTask);
  }

  void encode_group_tree(int subgroup_width) {
    std::vector<GroupTree<Box>::Item> items;
    items.reserve(normal_form_.uses.size());
    for (const LiteralUse& use : normal_form_.uses)
      items.push_back({use.influence_bounds, static_cast<ItemRef>(items.size())});
    GroupTree<Box> tree(subgroup_width);
    const auto root = tree.add_list(std::move(items), kMaxRootItemCount);
    scene_.root = {root.first_item, root.count, 0, 0};
    scene_.tree_depth = root.depth;
    scene_.items = SharedArray<ItemRef>::copy_from(tree.get_refs());
    scene_.groups = SharedArray<Group>::copy_from(tree.get_groups());
    scene_.item_boxes = SharedArray<ItemBox>(tree.get_bounds().size());
    for (std::size_t i = 0; i < tree.get_bounds().size(); ++i) {
      const Box& box = tree.get_bounds()[i];
      const float margin =
          i < normal_form_.uses.size() ? 1 - 0.1F * static_cast<float>(normal_form_.uses[i].narrowing_count) : 1.5F;
      scene_.item_boxes[i] = {to_float3(to_scene_(box.get_center())), to_float3(box.size() / (2 * scene_.radius)),
                              margin};
    }
  }

  const Formula& formula_;
  const NormalForm& normal_form_;
  ShapeTable& shapes_;
  Scene scene_;
  Affine to_scene_;
  ScenePrecision precision_;
  std::vector<std::uint32_t> shape_indices_;
};

Scene encode_clipped_scene(const SolidPtr& solid, const FormulaOptions& options, const Box& clip_bounds,
                           int subgroup_width, ShapeTable& shapes) {
  Formula formula = flatten_to_formula(solid, options, clip_bounds);
  const NormalForm normal_form = to_normal_form(formula);
  clamp_huge_meshes(formula, normal_form.compute_bounds());
  return SceneEncoder(formula, normal_form, shapes).encode(subgroup_width, options.close_up);
}

/// Returns a padded box around `solid` if its Booleans leave a result far smaller than the bounds of `scene`, and
/// otherwise an empty box.
Box compute_clip_bounds(const SolidPtr& solid, const Scene& scene) {
  const double max_diagonal = scene.radius / kRecenterSizeRatio;
  if (scene.product_count == 0 || get_diagonal_length(scene.extent.exact_bounds) >= max_diagonal) return {};
  try {
    const Box tight_bounds = compute_tight_bounds(solid, max_diagonal);
    // An empty result may leave a single sample on a shared face, which gives no box to clip with.
    const double diagonal = get_diagonal_length(tight_bounds);
    return diagonal > 0 ? tight_bounds.expand_by(Vec3(diagonal / 8)) : Box{};
  } catch (const Error& error) {
    // Any error other than time or memory is a limit of boundary evaluation (nesting
    // depth or coordinate range), and such a solid can still be rendered without clip bounds.
    rethrow_if_over_limit(error);
    return {};
  }
}

}  // namespace

Scene encode_scene(const SolidPtr& solid, const FormulaOptions& options, int subgroup_width, ShapeTable& shapes) {
  Scene scene = encode_clipped_scene(solid, options, {}, subgroup_width, shapes);
  const Box clip_bounds = compute_clip_bounds(solid, scene);
  return clip_bounds.empty() ? std::move(scene)
                             : encode_clipped_scene(solid, options, clip_bounds, subgroup_width, shapes);
}

std::uint32_t pack_color(const Color& color) {
  const auto to_byte = [](float value) {
    return static_cast<std::uint32_t>(std::rint((value > 0 ? std::min(value, 1.0F) : 0) * 255));
  };
  return to_byte(color.red) | to_byte(color.green) << 8 | to_byte(color.blue) << 16 | to_byte(color.alpha) << 24;
}

}  // namespace kerf
