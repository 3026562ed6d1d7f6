#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <variant>
#include <vector>

#include "kerf/color.h"
#include "math/boolean.h"
#include "mesh/shape.h"

namespace kerf {

struct SolidNode;

/// Null is the empty solid.
using SolidPtr = std::shared_ptr<const SolidNode>;

enum class Modifier {
  kBackground,  ///< `%`: rendered as a translucent overlay, and empty as an operand.
  kHighlight,   ///< `#`: rendered in translucent red. See `Appearance`.
  kMerged,      ///< `render()`, extrusions: faces that are cut inside the subtree are not treated as cut faces.
  kCut,         ///< The faces of the subtree are colored as those of a subtrahend.
  kCompound,    ///< The shapes of the subtree share one id, as the glyphs of a text do.
};

/// Bounds on the relative position error of a face that is the sum of a few rounded numbers.
inline constexpr float kSixDigitError = 1.5e-5F;
inline constexpr float kSinglePrecisionError = 2e-7F;

/// The relative errors of a subtree whose source rounded its numbers. Zero stands for double precision.
struct SourceError {
  float arguments = 0;  ///< Of all sizes, points and transforms, as in `.csg` text.
  float vertices = 0;   ///< Of each shape's own coordinates, as in a mesh file.

  void add(const SourceError& other) {
    arguments = std::max(arguments, other.arguments);
    vertices = std::max(vertices, other.vertices);
  }
};

/// How a subtree appears as an operand. `#` spreads up to each Boolean all of whose added operands have it.
enum class Appearance : std::uint8_t { kAbsent, kHighlighted, kPlain };

/// A node of a CSG tree, which other trees may share. A tree can be deeper than the call stack allows, so traverse it
/// iteratively.
struct SolidNode {
  /// A shape has no children, a Boolean has any number, and every other node has one. The outermost color with a
  /// hue takes precedence.
  std::variant<ShapePtr, Boolean, Affine, Color, Modifier, SourceError> content;
  /// No child is null.
  mutable std::vector<SolidPtr> children;
  int shape_count;  ///< Counts each instance of a shape, and an empty operand as one.
  Appearance appearance;

  /// Throws `Error` if `shape_count` would exceed `kMaxSolidShapeCount`. With shared subtrees, a few nodes can
  /// represent more instances than a traversal could visit.
  SolidNode(decltype(content) content, std::vector<SolidPtr> operands);
  SolidNode(const SolidNode&) = delete;
  SolidNode& operator=(const SolidNode&) = delete;
  ~SolidNode();

  bool is_modifier(Modifier modifier) const {
    return std::holds_alternative<Modifier>(content) && std::get<Modifier>(content) == modifier;
  }
  /// Whether the node takes one shape id. Ids count such nodes depth first, except those under another or under `%`.
  bool has_shape_id() const { return std::holds_alternative<ShapePtr>(content) || is_modifier(Modifier::kCompound); }
};

SolidPtr make_solid(ShapePtr shape);
/// Null operands are empty solids. Background and highlight geometry in `operands` is rendered even if the result is
/// empty.
SolidPtr combine_operands(Boolean operation, std::vector<SolidPtr> operands);
/// `transform` must be finite and invertible.
SolidPtr apply_transform(const Affine& transform, SolidPtr solid);
SolidPtr apply_color(const Color& color, SolidPtr solid);
SolidPtr apply_modifier(Modifier modifier, SolidPtr solid);
SolidPtr apply_source_error(const SourceError& error, SolidPtr solid);

}  // namespace kerf
