#include "solid/encode/formula.h"

#include <algorithm>
#include <cmath>
#include <format>
#include <utility>
#include <variant>

#include "kerf/error.h"
#include "mesh/primitives.h"
#include "mesh/surface_shape.h"

namespace kerf {
namespace {

using Content = FormulaOptions::Content;
using Kind = ExpressionNode::Kind;

constexpr std::size_t kInitialBrushCapacity = 1024;
constexpr Color kBackgroundColor{180 / 255.0F, 180 / 255.0F, 180 / 255.0F, 128 / 255.0F};
constexpr Color kHighlightColor{1, 81 / 255.0F, 81 / 255.0F, 128 / 255.0F};

/// The state that a node inherits from its ancestors.
struct InheritedState {
  Affine transform;
  Vec3 anchor{0};
  const Color* color = nullptr;
  SourceError source_error;
  bool has_anchor = false;
  std::optional<std::uint32_t> compound_leaf_id;
  bool is_in_product = false;
  bool is_negative = false;
  bool uses_cut_color = false;
  bool is_merged = false;
  /// Whether the node is reached through unions and first operands alone. An additive leaf's color decides whether its
  /// products are translucent.
  bool is_additive = true;
  bool is_union_operand = false;
  bool is_highlighted = false;
};

/// A subtree with the `%` or `#` modifier, which is rendered as translucent geometry.
struct Overlay {
  const SolidNode* node;
  InheritedState state;
  bool has_uncollected_overlays;
};

/// Selects additive leaves by their opacity.
enum class OpacityFilter { kAll, kOpaque, kTranslucent };

/// `color(alpha = ...)` leaves the other channels negative.
bool has_hue(const Color& color) {
  return color.red >= 0;
}

Box compute_bounds(const Shape& shape, const Affine& transform) {
  if (shape.quadric != Shape::Quadric::kSphere) return shape.bounds.apply_transform(transform);
  const glm::dmat3& m = transform.linear;
  return Box{transform.translation, transform.translation}.expand_by(
      glm::sqrt(m[0] * m[0] + m[1] * m[1] + m[2] * m[2]));
}

/// Returns a rotation that maps the unit vector `up` to +z.
glm::dmat3 make_rotation_to_z(const Vec3& up) {
  Vec3 other_axis(0);
  other_axis[(find_largest_axis(glm::abs(up)) + 1) % 3] = 1;
  const Vec3 x = glm::normalize(glm::cross(other_axis, up));
  return glm::transpose(glm::dmat3(x, glm::cross(up, x), up));
}

class FormulaBuilder {
 public:
  FormulaBuilder(const FormulaOptions& options, const Box& clip_bounds)
      : options_(options), clip_bounds_(clip_bounds) {}

  Formula build_formula(const SolidNode& root) {
    formula_.literals.reserve(kInitialBrushCapacity);
    formula_.nodes.reserve(2 * kInitialBrushCapacity);
    const bool is_preview = options_.content == Content::kPreview;
    InheritedState root_state;
    root_state.is_negative = options_.is_complemented;
    formula_.opaque_root = flatten_tree(root, root_state, is_preview ? OpacityFilter::kOpaque : OpacityFilter::kAll,
                                        options_.content != Content::kSolid);
    formula_.opaque_root = apply_clip_bounds(formula_.opaque_root, root_state.is_negative);
    formula_.has_effects = has_filtered_leaves_ || !overlays_.empty();
    if (has_filtered_leaves_) {
      next_leaf_id_ = 0;
      formula_.translucent_roots.push_back(
          apply_clip_bounds(flatten_tree(root, {}, OpacityFilter::kTranslucent, false), false));
    }
    for (std::size_t i = 0; i < overlays_.size(); ++i) {  // NOLINT(modernize-loop-convert): it grows.
      const Overlay overlay = overlays_[i];
      is_in_background_ = !overlay.state.is_highlighted;
      formula_.translucent_roots.push_back(
          flatten_tree(*overlay.node, overlay.state, OpacityFilter::kAll, overlay.has_uncollected_overlays));
    }
    if (!is_preview && !formula_.translucent_roots.empty()) {
      values_ = std::move(formula_.translucent_roots);
      values_.push_back(formula_.opaque_root);
      formula_.opaque_root = end_operator(Kind::kOr, 0);
      formula_.translucent_roots = {};
    }
    return std::move(formula_);
  }

 private:
  struct StackEntry {
    const SolidNode* node;
    InheritedState state;
    std::size_t next_child;
    std::size_t first_value;
    Kind kind;
    bool merges_into_parent;  ///< Whether the parent entry has the same `kind`, and takes the operands.
  };

  ExpressionId flatten_tree(const SolidNode& root, const InheritedState& state, OpacityFilter opacity_filter,
                            bool collects_overlays) {
    opacity_filter_ = opacity_filter;
    collects_overlays_ = collects_overlays;
    values_.clear();
    visit_node(&root, state);
    while (!stack_.empty()) {
      StackEntry& entry = stack_.back();
      if (entry.next_child == entry.node->children.size()) {
        if (!entry.merges_into_parent) values_.push_back(end_operator(entry.kind, entry.first_value));
        stack_.pop_back();
        continue;
      }
      const Boolean operation = std::get<Boolean>(entry.node->content);
      InheritedState child_state = entry.state;
      if (entry.next_child > 0 && operation != Boolean::kUnion) child_state.is_additive = false;
      if (entry.next_child > 0 && operation == Boolean::kDifference) {
        child_state.is_negative = !child_state.is_negative;
        child_state.uses_cut_color = child_state.uses_cut_color == child_state.is_merged;
      }
      visit_node(entry.node->children[entry.next_child++].get(), child_state);
    }
    return values_.back();
  }

  /// Intersects `root` with `clip_bounds_`. If `is_negative`, `root` and the result are both complements.
  ExpressionId apply_clip_bounds(ExpressionId root, bool is_negative) {
    if (clip_bounds_.empty()) return root;
    values_ = {root};
    add_literal(get_unit_cube(), {.transform = Affine::from_scale(clip_bounds_.size(), clip_bounds_.low),
                                  .is_negative = is_negative,
                                  .is_additive = false});
    return end_operator(is_negative ? Kind::kOr : Kind::kAnd, 0);
  }

  void visit_node(const SolidNode* node, InheritedState state) {
    // As in OpenSCAD, `#` has no effect inside `render`.
    if (node->appearance == Appearance::kHighlighted && !state.is_highlighted && !state.is_merged) {
      // Beside a plain operand of a union, a highlight is only translucent, so that what it contains is visible.
      const bool is_overlay_only = state.is_additive && state.is_union_operand && options_.content != Content::kSolid;
      add_overlay(*node, state, true, is_overlay_only);
      if (is_overlay_only) return add_empty(state);
      state.is_highlighted = true;
    }
    for (;; node = node->children.front().get()) {
      if (const auto* transform = std::get_if<Affine>(&node->content)) {
        state.transform = state.transform * *transform;
      } else if (const auto* color = std::get_if<Color>(&node->content)) {
        if (state.color == nullptr || !has_hue(*state.color)) state.color = color;
      } else if (const auto* error = std::get_if<SourceError>(&node->content)) {
        state.source_error.add(*error);
      } else if (const auto* modifier = std::get_if<Modifier>(&node->content)) {
        if (*modifier == Modifier::kBackground) {
          add_overlay(*node->children.front(), state, false, true);
          return add_empty(state);
        }
        apply_modifier(*modifier, state);
      } else if (const auto* shape = std::get_if<ShapePtr>(&node->content)) {
        const bool needs_interior = state.is_in_product || state.is_negative || options_.section;
        return add_literal(needs_interior ? get_enclosed_shape(*shape) : *shape, state);
      } else {
        return begin_operator(*node, state);
      }
    }
  }

  void apply_modifier(Modifier modifier, InheritedState& state) {
    if (modifier == Modifier::kMerged) state.is_merged = true;
    if (modifier == Modifier::kCut) state.uses_cut_color = !state.uses_cut_color;
    if (modifier == Modifier::kCompound && !state.compound_leaf_id) state.compound_leaf_id = next_leaf_id_++;
  }

  void add_overlay(const SolidNode& solid, const InheritedState& state, bool is_highlight, bool is_overlay_only) {
    if (!collects_overlays_) return;
    InheritedState overlay{state.transform, state.anchor, is_highlight ? &kHighlightColor : state.color,
                           state.source_error, state.has_anchor};
    overlay.is_highlighted = is_highlight;
    overlays_.push_back({&solid, overlay, is_overlay_only});
  }

  void add_empty(const InheritedState& state) { values_.push_back(state.is_negative ? kUniversalSet : kEmptySet); }

  Color resolve_color(const InheritedState& state) const {
    const Color default_color = is_in_background_      ? kBackgroundColor
                                : state.uses_cut_color ? options_.cut_color
                                                       : options_.solid_color;
    if (state.color == nullptr) return default_color;
    return has_hue(*state.color)
               ? *state.color
               : Color{default_color.red, default_color.green, default_color.blue, state.color->alpha};
  }

  void add_literal(const ShapePtr& shape, const InheritedState& state) {
    const std::uint32_t leaf_id = state.compound_leaf_id ? *state.compound_leaf_id : next_leaf_id_++;
    if (const std::size_t count = std::max<std::size_t>(leaf_id, formula_.literals.size()); count >= kMaxBrushCount) {
      throw Error(std::format("shape instance count {} (including % and # geometry) exceeds the limit of {}", count + 1,
                              kMaxBrushCount));
    }
    const Color color = resolve_color(state);
    if (state.is_additive && opacity_filter_ != OpacityFilter::kAll &&
        (color.alpha < 1) != (opacity_filter_ == OpacityFilter::kTranslucent)) {
      has_filtered_leaves_ = true;
      return add_empty(state);
    }
    const Box box = compute_bounds(*shape, state.transform);
    const Vec3 size = box.size();
    if (!std::isfinite(size.x + size.y + size.z + 1 / glm::determinant(state.transform.linear))) {
      throw Error(
          std::format("nested transforms must give a shape a finite size and a nonzero determinant, got size [{:g}, "
                      "{:g}, {:g}] and determinant {:g}",
                      size.x, size.y, size.z, glm::determinant(state.transform.linear)));
    }
    Literal literal{shape,
                    state.transform,
                    state.has_anchor ? state.anchor : state.transform.translation,
                    color,
                    leaf_id,
                    state.is_negative,
                    state.source_error,
                    state.color == nullptr};
    if (!state.is_additive || !options_.section) return push_literal(std::move(literal), box, state.is_additive);
    if (!push_section(literal, box, *options_.section)) add_empty(state);
  }

  void push_literal(Literal literal, const Box& box, bool is_additive) {
    values_.push_back(static_cast<ExpressionId>(formula_.nodes.size()));
    const auto index = static_cast<std::uint32_t>(formula_.literals.size());
    formula_.nodes.push_back(
        {box, index, 0, 1, is_additive ? index : kNoLiteral, Kind::kLiteral, !literal.is_negative});
    formula_.literals.push_back(std::move(literal));
  }

  /// Pushes the additive leaf `literal` clipped by `plane`; clipping every additive leaf clips the whole solid. The
  /// leaf is intersected with a box of its own, whose top face is the section cap and has the leaf's color and id.
  /// Returns false, and pushes nothing, if the plane removes the whole leaf.
  bool push_section(const Literal& literal, const Box& box, const Plane& plane) {
    const Affine to_plane{make_rotation_to_z(plane.normal), {0, 0, -plane.offset}};
    const Box plane_space_bounds = compute_bounds(*literal.shape, to_plane * literal.transform);
    if (plane_space_bounds.low.z >= 0) return false;
    push_literal(literal, box, true);
    if (plane_space_bounds.high.z <= 0) return true;
    Box half_space_box = plane_space_bounds.expand_by(Vec3(glm::length(plane_space_bounds.size()) / 8));
    half_space_box.high.z = 0;
    Literal cap = literal;
    cap.shape = get_unit_cube();
    cap.transform = to_plane.inverse() * Affine::from_scale(half_space_box.size(), half_space_box.low);
    push_literal(cap, compute_bounds(*cap.shape, cap.transform), false);
    const ExpressionId sectioned = end_operator(literal.is_negative ? Kind::kOr : Kind::kAnd, values_.size() - 2);
    values_.push_back(sectioned);
    return true;
  }

  void begin_operator(const SolidNode& node, InheritedState state) {
    if (node.children.empty()) return add_empty(state);
    const bool is_union = std::get<Boolean>(node.content) == Boolean::kUnion;
    // Faces of different shapes must coincide below the first difference or intersection, so the anchor is fixed there.
    if (!state.has_anchor || (!is_union && !state.is_in_product)) state.anchor = state.transform.translation;
    state.has_anchor = true;
    state.is_in_product |= !is_union;
    state.is_union_operand = is_union;
    const Kind kind = is_union != state.is_negative ? Kind::kOr : Kind::kAnd;
    stack_.push_back({&node, state, 0, values_.size(), kind, !stack_.empty() && stack_.back().kind == kind});
  }

  /// Pops `values_` from index `first` on, and returns their combination by `kind`.
  ExpressionId end_operator(Kind kind, std::size_t first) {
    const ExpressionId identity = kind == Kind::kAnd ? kUniversalSet : kEmptySet;
    const ExpressionId absorbing = kind == Kind::kAnd ? kEmptySet : kUniversalSet;
    ExpressionNode node{
        {}, static_cast<std::uint32_t>(formula_.operands.size()), 0, 0, kNoLiteral, kind, kind == Kind::kOr};
    Box confining_bounds = Box::make_infinite();
    bool is_absorbed = false;
    for (const ExpressionId id : std::span(values_).subspan(first)) {
      is_absorbed |= id == absorbing;
      if (id == absorbing || id == identity) continue;
      const ExpressionNode& operand = formula_.nodes[id];
      formula_.operands.push_back(id);
      ++node.operand_count;
      node.literal_count += operand.literal_count;
      node.first_additive_literal = std::min(node.first_additive_literal, operand.first_additive_literal);
      node.box.add(operand.box);
      // An operand that determines the result outside its own box confines the node to that box.
      if (operand.is_bounded == (kind == Kind::kAnd)) {
        node.is_bounded = operand.is_bounded;
        confining_bounds = confining_bounds.intersect_with(operand.box);
      }
    }
    values_.resize(first);
    if (is_absorbed || confining_bounds.empty()) return absorbing;
    if (node.operand_count < 2) return node.operand_count == 0 ? identity : formula_.operands.back();
    node.box = node.box.intersect_with(confining_bounds);
    formula_.nodes.push_back(node);
    return static_cast<ExpressionId>(formula_.nodes.size() - 1);
  }

  const FormulaOptions& options_;
  Box clip_bounds_;
  Formula formula_;
  std::vector<StackEntry> stack_;
  std::vector<ExpressionId> values_;
  std::vector<Overlay> overlays_;
  std::uint32_t next_leaf_id_ = 0;
  OpacityFilter opacity_filter_ = OpacityFilter::kAll;
  bool collects_overlays_ = false;
  bool is_in_background_ = false;
  bool has_filtered_leaves_ = false;
};

}  // namespace

Formula flatten_to_formula(const SolidPtr& solid, const FormulaOptions& options, const Box& clip_bounds) {
  return solid ? FormulaBuilder(options, clip_bounds).build_formula(*solid) : Formula{};
}

}  // namespace kerf
