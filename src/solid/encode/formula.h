// The first step of encoding: converts a solid's tree to a Boolean formula in negation normal form.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "solid/tree/solid_node.h"

namespace kerf {

/// The maximum number of shape instances in a scene. Overlays (`%` and `#` geometry) can exceed this limit even if the
/// solid is within `kMaxSolidShapeCount`.
inline constexpr std::uint32_t kMaxBrushCount = 1U << 24;

/// A transformed shape, or its complement if `is_negative`.
struct Literal {
  ShapePtr shape;
  Affine transform;
  /// The origin of the coordinate system in which this shape is first combined with others. Rounding errors in the
  /// transforms above that system move all of them equally.
  Vec3 anchor;
  Color color;
  std::uint32_t leaf_id;  ///< The index of the shape instance in source order.
  bool is_negative;
  SourceError source_error;
  /// Whether no outer color overrides those of the shape.
  bool allows_vertex_colors = false;
};

inline constexpr std::uint32_t kNoLiteral = ~0U;

/// An index into `Formula::nodes`, or one of the two constants below.
using ExpressionId = std::uint32_t;
inline constexpr ExpressionId kEmptySet = ~0U;
inline constexpr ExpressionId kUniversalSet = ~0U - 1;

struct ExpressionNode {
  enum class Kind : std::uint8_t { kLiteral, kAnd, kOr };

  /// Outside `box` the expression is constant: false if `is_bounded`, and otherwise true.
  Box box;
  /// An index into `Formula::literals` for a literal, and otherwise into `Formula::operands`.
  std::uint32_t first;
  std::uint32_t operand_count;
  std::uint32_t literal_count;
  /// The first literal that the root reaches through unions and first operands alone, or `kNoLiteral`.
  std::uint32_t first_additive_literal;
  Kind kind;
  bool is_bounded;
};

/// A solid with its transforms applied and its differences pushed down to the leaves.
struct Formula {
  std::vector<Literal> literals;
  std::vector<ExpressionNode> nodes;
  std::vector<ExpressionId> operands;
  ExpressionId opaque_root = kEmptySet;
  /// The translucent parts and the overlays, which are blended over the opaque solid and over one another.
  std::vector<ExpressionId> translucent_roots;
  /// Whether `opaque_root` differs from the whole solid, or from all that is rendered.
  bool has_effects = false;

  std::span<const ExpressionId> get_operands(const ExpressionNode& node) const {
    return {operands.data() + node.first, node.operand_count};
  }
};

/// The part of a model that a camera magnifies. Large brushes are stored relative to it, so that their rounding error
/// there is proportional to `radius`.
struct CloseUp {
  Vec3 center;
  double radius;

  bool operator==(const CloseUp&) const = default;
};

struct FormulaOptions {
  enum class Content {
    kPreview,
    kSolid,      ///< The result of OpenSCAD's final render: all opaque, with no overlays.
    kAllOpaque,  ///< Everything in the preview, made opaque.
  };

  Content content = Content::kPreview;
  /// Complements `opaque_root`, for rendering from an eye inside the solid.
  bool is_complemented = false;
  Color solid_color;
  Color cut_color;
  /// The half-space of the solid and its overlays to keep.
  std::optional<Plane> section;
  std::optional<CloseUp> close_up;
};

/// Converts `solid` to a formula. Unless `clip_bounds` is empty, the solid, but not its overlays, is intersected with
/// it. Throws `Error` if there are more than `kMaxBrushCount` shape instances, or a transform is not finite and
/// invertible.
Formula flatten_to_formula(const SolidPtr& solid, const FormulaOptions& options, const Box& clip_bounds = {});

}  // namespace kerf
