#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <utility>
#include <variant>
#include <vector>

#include "kerf/color.h"
#include "kerf/export.h"
#include "kerf/image.h"
#include "kerf/path.h"

namespace kerf {

class BitmapSource;
struct DrawingNode;
struct Filter;
struct Layer;
struct Paint;
struct Placed;

enum class FillRule : std::uint8_t { kNonZero, kEvenOdd };
/// `kSmooth` is antialiased, and `kCrisp` is not.
enum class Edges : std::uint8_t { kSmooth, kCrisp };

struct Stroke {
  enum class Join : std::uint8_t { kMiter, kMiterClip, kRound, kBevel };
  enum class Cap : std::uint8_t { kButt, kRound, kSquare };

  double width = 1;
  Join join = Join::kMiter;
  Cap cap = Cap::kButt;
  double miter_limit = 4;
  /// Alternating dash and gap lengths. A list of odd size is repeated once. The stroke is solid if any length is
  /// negative or all are zero.
  std::vector<double> dashes;
  double dash_offset = 0;
  /// If true, `width` and `dashes` are in output pixels, independent of the transform and the zoom.
  bool in_pixels = false;

  bool operator==(const Stroke&) const = default;
};

/// An immutable tree of painted paths. Copies are cheap, and may be used on any thread.
///
/// Subtrees are shared: a path is stored once however many drawings refer to it, and a drawing that is instanced at
/// many offsets is encoded and flattened once. A node with a non-finite number or a singular transform draws nothing.
class KERF_API Drawing {
 public:
  /// The maximum nesting depth of groups, layers, patterns and filter inputs. Building a deeper drawing throws `Error`.
  static constexpr int kMaxDepth = 1024;

  /// The empty drawing.
  Drawing() = default;

  static Drawing fill(std::shared_ptr<const Path> path, const Paint& paint, FillRule rule = FillRule::kNonZero,
                      Edges edges = Edges::kSmooth);
  static Drawing stroke(std::shared_ptr<const Path> path, const Paint& paint, const Stroke& stroke,
                        Edges edges = Edges::kSmooth);
  /// Later children are painted over earlier ones.
  static Drawing group(std::vector<Placed> children);

  Drawing transformed(const Transform& transform) const;
  /// Returns a drawing that renders this one offscreen, applies `layer`, and composites the result over its backdrop.
  Drawing layered(Layer layer) const;

  bool empty() const { return node_ == nullptr; }
  /// Returns conservative bounds of the painted area. They exclude the width of strokes that have `in_pixels` set.
  Rectangle bounds() const;

  /// Null for the empty drawing. The node type is private to the library.
  const std::shared_ptr<const DrawingNode>& node() const { return node_; }

 private:
  explicit Drawing(std::shared_ptr<const DrawingNode> node) : node_(std::move(node)) {}

  std::shared_ptr<const DrawingNode> node_;
};

/// A child of a group, with the transform from its coordinates to the group's.
struct Placed {
  Drawing drawing;
  Transform transform;
};

/// A linear or radial gradient. Colors are interpolated in sRGB with straight alpha.
struct Gradient {
  enum class Spread : std::uint8_t { kPad, kReflect, kRepeat };

  struct Stop {
    float offset;  ///< In [0, 1]. It is raised to the previous stop's offset if it is smaller.
    Color color;
  };

  Point2 start, end;
  /// If set, the gradient is radial: it interpolates between circles of these radii around `start` and `end`.
  std::optional<std::pair<double, double>> radii;
  std::vector<Stop> stops;
  Spread spread = Spread::kPad;
};

/// The part of `content` within `cell`, repeated over the plane.
struct Pattern {
  Drawing content;
  Rectangle cell;
};

/// An image whose pixels are unit squares, starting at the origin. As a paint, it is sampled with clamp-to-edge.
struct Bitmap {
  int width = 0;
  int height = 0;
  std::vector<Pixel> pixels;
  /// Replaces `pixels` in an image that is decoded at the scale that is shown. The type is private to the library.
  std::shared_ptr<const BitmapSource> source = nullptr;
};

struct Paint {
  using Source = std::variant<Color, std::shared_ptr<const Gradient>, std::shared_ptr<const Pattern>,
                              std::shared_ptr<const Bitmap>>;

  Source source = Color{};
  Transform transform;  ///< From the source's coordinates to the path's.
  float opacity = 1;
  bool pixelated = false;  ///< If true, a magnified bitmap uses nearest-neighbor sampling.
};

/// The blend modes of CSS.
enum class BlendMode : std::uint8_t {
  kNormal,
  kMultiply,
  kScreen,
  kOverlay,
  kDarken,
  kLighten,
  kColorDodge,
  kColorBurn,
  kHardLight,
  kSoftLight,
  kDifference,
  kExclusion,
  kHue,
  kSaturation,
  kColor,
  kLuminosity,
};

/// The operations that composite a drawing, applied in member order. All are in the drawing's coordinates.
struct Layer {
  std::shared_ptr<const Filter> filter;
  /// Multiplies the layer by this drawing's alpha. One opaque filled path is fastest. An empty drawing hides the layer.
  std::optional<Drawing> clip;
  /// Multiplies the layer by this drawing's luminance and alpha.
  std::optional<Drawing> mask;
  float opacity = 1;
  BlendMode blend = BlendMode::kNormal;
};

}  // namespace kerf
