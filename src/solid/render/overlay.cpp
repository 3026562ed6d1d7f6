#include "solid/render/overlay.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <format>
#include <memory>
#include <string_view>
#include <utility>
#include <vector>

namespace kerf {
namespace {

/// Returns a glyph as polylines through the keys of a numeric keypad (1 is bottom left), separated by spaces.
std::string_view get_glyph_strokes(char character) {
  constexpr std::string_view kCharacters = "0123456789-+.eXYZ";
  constexpr std::string_view kStrokes[] = {"17931",  "28",    "796413",   "7931 46",  "746 93", "974631",
                                           "971364", "793",   "17931 46", "139746",   "46",     "46 28",
                                           "12",     "31465", "19 37",    "75 95 52", "7913"};
  const std::size_t index = kCharacters.find(character);
  return index < kCharacters.size() ? kStrokes[index] : "";
}

/// Calls `emit_line(from, to)` for each stroke of `text`, which is one unit high and centered on x = 0, with its
/// baseline on y = 0.
template <class EmitLine>
void for_each_text_stroke(std::string_view text, EmitLine emit_line) {
  constexpr double kWidth = 0.6;
  constexpr double kAdvance = 0.85;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const double left = (static_cast<double>(i) - static_cast<double>(text.size() - 1) / 2) * kAdvance - kWidth / 2;
    const auto get_key_position = [&](char key) {
      const auto [row, column] = std::div(key - '1', 3);
      return Point2{left + column * kWidth / (text[i] == '.' ? 5 : 2), row / 2.0};
    };
    const std::string_view keys = get_glyph_strokes(text[i]);
    for (std::size_t k = 1; k < keys.size(); ++k) {
      if (keys[k - 1] != ' ' && keys[k] != ' ') emit_line(get_key_position(keys[k - 1]), get_key_position(keys[k]));
    }
  }
}

/// Projects 3D lines, clips them to the frustum, and adds to a path the parts that pass the depth test.
class HiddenLineClipper {
 public:
  HiddenLineClipper(const ImageView<float>& depth, const CameraRays& rays) : depth_(depth), rays_(rays) {}

  void add_line(Path& path, const Vec3& from, const Vec3& to) const {
    const Vec3 a = to_clip_space(from);
    const Vec3 b = to_clip_space(to);
    double t_start = 0;
    double t_end = 1;
    const auto clip_to_half_space = [&](auto get_signed_distance) {
      const double t_crossing = get_signed_distance(a) / (get_signed_distance(a) - get_signed_distance(b));
      if (get_signed_distance(a) < 0) t_start = std::max(t_start, get_signed_distance(b) < 0 ? 1 : t_crossing);
      if (get_signed_distance(b) < 0) t_end = std::min(t_end, t_crossing);
    };
    clip_to_half_space([&](const Vec3& p) { return get_w(p) - 1e-6 * get_w({0, 0, rays_.focus_distance}); });
    const Vec2 image_size(rays_.width, rays_.get_full_height());
    for (const double side : {-1, 1}) {
      const Vec2 distance_to_border = image_size * (0.5 + side * rays_.shift) + 1.0;
      clip_to_half_space([&](const Vec3& p) { return get_w(p) * distance_to_border.x + side * p.x; });
      clip_to_half_space([&](const Vec3& p) { return get_w(p) * distance_to_border.y + side * p.y; });
    }
    if (t_start < t_end) add_visible_segments(path, glm::mix(a, b, t_start), glm::mix(a, b, t_end));
  }

 private:
  /// Returns the pixel offset from the principal point times w, and the distance along the view axis.
  Vec3 to_clip_space(const Vec3& point) const {
    const Vec3 offset = point - rays_.eye;
    return {Vec2(glm::dot(offset, rays_.right), glm::dot(offset, rays_.down)) / rays_.get_pixel_extent(),
            glm::dot(offset, rays_.forward)};
  }
  double get_w(const Vec3& p) const { return rays_.is_perspective ? p.z : 1; }
  Point2 to_pixel(const Vec3& p) const {
    const Vec2 pixel = Vec2(p) / get_w(p) + rays_.get_principal_point();
    return {pixel.x, pixel.y};
  }

  void add_visible_segments(Path& path, const Vec3& a, const Vec3& b) const {
    const Point2 start = to_pixel(a);
    const Point2 span = to_pixel(b) - start;
    const int step_count = 1 + static_cast<int>(2 * std::hypot(span.x, span.y));
    bool is_drawing = false;
    for (int step = 0; step <= step_count; ++step) {
      const double t = (step + 0.5) / step_count;
      const Point2 pixel = start + span * t;
      const double depth = rays_.is_perspective ? 1 / std::lerp(1 / a.z, 1 / b.z, t) : std::lerp(a.z, b.z, t);
      const float surface_depth =
          depth_.at(std::clamp(static_cast<int>(pixel.x), 0, depth_.width - 1),
                    std::clamp(static_cast<int>(pixel.y) - rays_.row_count_above, 0, depth_.height - 1));
      // A depth bias of 1.5 pixels keeps a line that lies in a face visible, although the depth was sampled at the
      // pixel center.
      const bool is_visible =
          step < step_count &&
          depth <= surface_depth + 1.5 * rays_.pixel_size * std::max(rays_.pixel_aspect, 1.0) * get_w({0, 0, depth});
      if (is_visible == is_drawing) continue;
      const Point2 end = start + span * (1.0 * step / step_count);
      (is_drawing = is_visible) ? path.move_to(end) : path.line_to(end);
    }
  }

  ImageView<float> depth_;
  CameraRays rays_;
};

Vec3 get_unit_vector(int axis) {
  Vec3 direction(0);
  direction[axis] = 1;
  return direction;
}

/// Adds labeled ticks along one half of `axis`, spaced at 1/10 of the power of ten below the camera's distance.
void add_scale(const HiddenLineClipper& clipper, Path& path, const CameraRays& rays, int axis, double sign) {
  const double decade = std::pow(10.0, std::floor(std::log10(rays.focus_distance)));
  const double length = rays.focus_distance / 60;
  const Vec3 tick_direction = get_unit_vector(axis == 0 ? 1 : 0);
  // Labels read from left to right from either side.
  const bool is_mirrored = glm::dot(glm::cross(get_unit_vector(axis), tick_direction), rays.forward) > 0;
  for (int tick = 1; tick * decade / 10 <= rays.focus_distance; ++tick) {
    const double value = sign * tick * decade / 10;
    const Vec3 position = get_unit_vector(axis) * value;
    clipper.add_line(path, position, position - tick_direction * length * (tick % 10 == 0 ? 2.0 : 1.0));
    if (tick % (rays.focus_distance < 3 * decade ? 2 : 10) != 0) continue;
    const auto to_position = [&](Point2 p) {
      return position + (get_unit_vector(axis) * (is_mirrored ? -p.x : p.x) + tick_direction * (p.y + 0.25)) * length;
    };
    for_each_text_stroke(std::format("{:g}", value),
                         [&](Point2 from, Point2 to) { clipper.add_line(path, to_position(from), to_position(to)); });
  }
}

}  // namespace

Drawing make_overlay(const ImageView<float>& depth, const CameraRays& rays, const Guides& guides,
                     const ColorScheme& scheme, Edges edges) {
  std::vector<Placed> lines;
  const auto add_stroke = [&](Path path, const Color& color, std::vector<double> dashes = {}) {
    lines.push_back({Drawing::stroke(std::make_shared<const Path>(std::move(path)), {color},
                                     {.dashes = std::move(dashes)}, edges)});
  };
  const HiddenLineClipper clipper(depth, rays);
  if (guides.crosshairs) {
    Path path;
    const Vec3 target = rays.eye + rays.forward * rays.focus_distance;
    for (const Vec3& direction : {Vec3(1, 1, 1), Vec3(1, -1, 1), Vec3(-1, 1, 1), Vec3(-1, -1, 1)}) {
      clipper.add_line(path, target - direction * rays.focus_distance / 8.0,
                       target + direction * rays.focus_distance / 8.0);
    }
    add_stroke(path, scheme.crosshairs);
  }
  if (!guides.axes) return Drawing::group(lines);

  Path solid_path;
  Path dashed_path;
  const double axis_length = 1000 * (rays.focus_distance + glm::length(rays.eye));
  for (int axis = 0; axis < 3; ++axis) {
    clipper.add_line(solid_path, Vec3(0), get_unit_vector(axis) * axis_length);
    clipper.add_line(dashed_path, Vec3(0), get_unit_vector(axis) * -axis_length);
    if (!guides.scales || rays.focus_distance == 0) continue;
    for (const double sign : {1, -1}) add_scale(clipper, solid_path, rays, axis, sign);
  }

  // An orientation gizmo labels the axes.
  const Point2 gizmo_origin{0.1 * rays.width, 0.9 * rays.get_full_height()};
  const double arm_length = rays.get_full_height() / 18.0;
  const double letter_height = std::max(arm_length / 4, 5.0);
  for (int axis = 0; axis < 3; ++axis) {
    const Point2 direction{rays.right[axis], rays.down[axis]};
    add_stroke(Path().move_to(gizmo_origin).line_to(gizmo_origin + direction * arm_length),
               Color::from_rgb(0xFF0000 >> 8 * axis));
    const auto to_position = [&](Point2 p) {
      return gizmo_origin + direction * (arm_length + letter_height) + Point2{p.x, 0.5 - p.y} * letter_height;
    };
    for_each_text_stroke({&"XYZ"[axis], 1}, [&](Point2 from, Point2 to) {
      solid_path.move_to(to_position(from)).line_to(to_position(to));
    });
  }
  add_stroke(solid_path, scheme.axes);
  add_stroke(dashed_path, scheme.axes, {3, 3});
  return Drawing::group(lines);
}

}  // namespace kerf
