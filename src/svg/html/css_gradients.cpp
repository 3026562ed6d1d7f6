#include "svg/html/css_gradients.h"

#include <algorithm>
#include <cmath>
#include <memory>
#include <numbers>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "svg/convert/structure.h"
#include "svg/html/color_stops.h"

namespace kerf::svg {
namespace {

/// A conic gradient is a fan of flat wedges, whose colors differ by one 8-bit level unless there would be more.
constexpr double kMaxWedgesPerTurn = 720;
/// In turns. Each wedge extends under the next ones, so that antialiasing leaves no seam.
constexpr double kWedgeOverlap = 1.0 / 16;

/// Returns the unit vector at `degrees` clockwise from up.
Point2 get_direction(double degrees) {
  return Transform::rotation(degrees)({0, -1});
}

class GradientBuilder {
 public:
  GradientBuilder(const CssFunction& call, Point2 size, const Style& style, const UnitSizes& units)
      : text_(to_lower_case(call.arguments)),
        arguments_(split_top_level(text_, ",")),
        is_repeating_(call.name.starts_with("repeating-")),
        size_(size),
        style_(style),
        reference_{units, {0, 0, size.x, size.y}, style.get_font_size()} {
    if (arguments_.empty() || starts_with_color(arguments_[0])) return;
    std::string_view geometry = arguments_[0];
    arguments_.erase(arguments_.begin());
    if (const std::size_t at = geometry.find("at "); at != std::string_view::npos) {
      center_ = parse_position(geometry.substr(at + 3), reference_);
      geometry = geometry.substr(0, at);
    }
    geometry_ = split_top_level(geometry, kWhitespace);
  }

  std::optional<Drawing> build_linear() const {
    Point2 direction{0, 1};
    if (!geometry_.empty() && geometry_[0] == "to") {
      const auto get_sign = [&](std::string_view negative, std::string_view positive) {
        return static_cast<double>(std::ranges::count(geometry_, positive) - std::ranges::count(geometry_, negative));
      };
      // Toward a corner, the line is perpendicular to the diagonal between the two adjacent corners.
      direction = {get_sign("left", "right") * size_.y, get_sign("top", "bottom") * size_.x};
      if (direction == Point2{} || geometry_.size() > 3) return std::nullopt;
      direction = direction * (1 / std::hypot(direction.x, direction.y));
    } else if (!geometry_.empty()) {
      const std::optional<double> degrees = parse_angle_degrees(geometry_[0]);
      if (!degrees || geometry_.size() > 1) return std::nullopt;
      direction = get_direction(*degrees);
    }
    const double length = std::abs(size_.x * direction.x) + std::abs(size_.y * direction.y);
    return fill_with_gradient(length, {}, [&](Gradient& gradient, double first, double last) {
      gradient.start = size_ * 0.5 + direction * ((first - 0.5) * length);
      gradient.end = size_ * 0.5 + direction * ((last - 0.5) * length);
    });
  }

  std::optional<Drawing> build_radial() const {
    if (!center_) return std::nullopt;
    const std::optional<Point2> radii = resolve_radii(*center_);
    if (!radii) return std::nullopt;
    const Transform transform{std::max(radii->x, 1e-3), 0, 0, std::max(radii->y, 1e-3), center_->x, center_->y};
    return fill_with_gradient(transform.a, transform, [](Gradient& gradient, double first, double last) {
      // Whole periods move a repeating gradient without changing it. No other has a visible negative radius.
      const double shift = first < 0 && gradient.spread == Gradient::Spread::kRepeat
                               ? std::ceil(-first / (last - first)) * (last - first)
                               : 0;
      gradient.radii = {first + shift, last + shift};
    });
  }

  std::optional<Drawing> build_conic() const {
    const std::optional<double> start_degrees = geometry_.empty() ? 0.0
                                                : geometry_.size() == 2 && geometry_[0] == "from"
                                                    ? parse_angle_degrees(geometry_[1])
                                                    : std::nullopt;
    const std::vector<ColorStop> stops = parse_color_stops(arguments_, style_, [](std::string_view token) {
      return token.ends_with('%') ? parse_fraction(token)
                                  : parse_angle_degrees(token).transform([](double degrees) { return degrees / 360; });
    });
    if (!center_ || !start_degrees || stops.empty()) return std::nullopt;
    const double radius = 2 * (std::hypot(size_.x, size_.y) + std::hypot(center_->x, center_->y));
    const std::vector<ColorStop> wedges = divide_into_steps(stops, is_repeating_, kMaxWedgesPerTurn);
    DrawList colors, opacities;
    for (std::size_t i = 0; i < wedges.size(); ++i) {
      const double start = i == 0 ? -kWedgeOverlap : wedges[i].position;
      const double end = std::min(i + 1 < wedges.size() ? wedges[i + 1].position + kWedgeOverlap : 1, 1.0);
      Path path;
      path.move_to(*center_);
      const int segment_count = static_cast<int>((end - start) * 4) + 1;
      for (int k = 0; k <= segment_count; ++k)
        path.line_to(*center_ +
                     get_direction(*start_degrees + 360 * std::lerp(start, end, 1.0 * k / segment_count)) * radius);
      const auto wedge = std::make_shared<const Path>(std::move(path.close()));
      const auto [red, green, blue, alpha] = wedges[i].color;
      colors.push_back({Drawing::fill(wedge, {Color{red, green, blue}})});
      opacities.push_back({Drawing::fill(wedge, {Color{alpha, alpha, alpha}})});
    }
    // Wedges can overlap only if they are opaque, so their alpha is a separate mask.
    Drawing fan = Drawing::group(std::move(colors));
    if (std::ranges::any_of(stops, [](const ColorStop& stop) { return stop.color.alpha < 1; }))
      fan = fan.layered({.mask = Drawing::group(std::move(opacities))});
    return to_drawing(clip_to_rectangle({fan}, reference_.box));
  }

 private:
  static bool starts_with_color(std::string_view text) {
    const std::string_view token = text.substr(0, find_top_level(text, kWhitespace));
    return token == "currentcolor" || Color::try_parse(token);
  }

  std::optional<double> resolve_length(std::string_view token, double percent_reference) const {
    return parse_length(token, reference_.units).transform([&](const Length& length) {
      return length.resolve(percent_reference, reference_.font_size);
    });
  }

  std::optional<Point2> resolve_radii(Point2 center) const {
    std::vector<std::string_view> tokens = geometry_;
    const bool is_circle = std::erase(tokens, "circle") > 0;
    std::erase(tokens, "ellipse");
    const std::string_view extent = tokens.empty() ? "farthest-corner" : tokens[0];
    if (tokens.size() > 1 ||
        find_keyword_index("closest-side closest-corner farthest-side farthest-corner", extent) < 0) {
      const std::optional<double> x = resolve_length(tokens.front(), size_.x);
      const std::optional<double> y = resolve_length(tokens.back(), size_.y);
      return x && y ? std::optional(Point2{*x, *y}) : std::nullopt;
    }
    const auto select = [&](double a, double b) {
      return extent.starts_with("closest") ? std::min(std::abs(a), std::abs(b)) : std::max(std::abs(a), std::abs(b));
    };
    const Point2 sides{select(center.x, size_.x - center.x), select(center.y, size_.y - center.y)};
    const bool is_corner = extent.ends_with("corner");
    if (!is_circle) return sides * (is_corner ? std::numbers::sqrt2 : 1);
    return Point2{1, 1} * (is_corner ? std::hypot(sides.x, sides.y) : select(sides.x, sides.y));
  }

  /// `length` is that of the gradient line. `set_geometry` receives the fractions of it at which the stops start and
  /// end.
  template <class SetGeometry>
  std::optional<Drawing> fill_with_gradient(double length, const Transform& transform, SetGeometry set_geometry) const {
    const std::vector<ColorStop> stops = parse_color_stops(arguments_, style_, [&](std::string_view token) {
      return resolve_length(token, length).transform([&](double pixels) { return pixels / length; });
    });
    if (stops.empty()) return std::nullopt;
    const bool repeats = is_repeating_ && stops.back().position > stops.front().position;
    const double first = repeats ? stops.front().position : 0;
    const double last = repeats ? stops.back().position : std::max(stops.back().position, 1.0);
    Gradient gradient{.stops = to_gradient_stops(stops, first, last),
                      .spread = repeats ? Gradient::Spread::kRepeat : Gradient::Spread::kPad};
    set_geometry(gradient, first, last);
    return Drawing::fill(std::make_shared<const Path>(Path::rectangle(reference_.box)),
                         {std::make_shared<const Gradient>(std::move(gradient)), transform});
  }

  std::string text_;
  std::vector<std::string_view> arguments_;
  /// The tokens of the first argument, before its position, if it is not a color stop.
  std::vector<std::string_view> geometry_;
  bool is_repeating_;
  Point2 size_;
  std::optional<Point2> center_ = size_ * 0.5;
  const Style& style_;
  ReferenceBox reference_;
};

}  // namespace

std::optional<Drawing> make_css_gradient(const CssFunction& call, Point2 size, const Style& style,
                                         const UnitSizes& units) {
  const GradientBuilder builder(call, size, style, units);
  if (call.name == "linear-gradient" || call.name == "repeating-linear-gradient") return builder.build_linear();
  if (call.name == "radial-gradient" || call.name == "repeating-radial-gradient") return builder.build_radial();
  if (call.name == "conic-gradient" || call.name == "repeating-conic-gradient") return builder.build_conic();
  return std::nullopt;
}

}  // namespace kerf::svg
