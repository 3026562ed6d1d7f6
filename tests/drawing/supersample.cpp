#include "drawing/supersample.h"

#include <algorithm>
#include <cmath>
#include <complex>
#include <numbers>

namespace kerf::testing {
namespace {

constexpr int kRowsPerPixel = 256;

using Complex = std::complex<double>;
constexpr Complex kRotate90{0, 1};

Complex normalize(Complex z) {
  return z / std::abs(z);
}

class ReferenceStroker {
 public:
  explicit ReferenceStroker(const Stroke& stroke) : stroke_(stroke), half_width_(stroke.width / 2) {}

  std::vector<Polygon> polygons;

  void add_polyline(const std::vector<Complex>& points, bool closed) {
    const std::size_t last = points.size() - 1;
    for (std::size_t i = 0; i < last; ++i) {
      const Complex side = normalize(points[i + 1] - points[i]) * kRotate90 * half_width_;
      add_polygon({points[i] + side, points[i + 1] + side, points[i + 1] - side, points[i] - side});
      if (i > 0 || closed) add_join(points[i > 0 ? i - 1 : last - 1], points[i], points[i + 1]);
    }
    if (closed) return;
    add_cap(points[0], normalize(points[0] - points[1]));
    add_cap(points[last], normalize(points[last] - points[last - 1]));
  }

 private:
  void add_polygon(std::vector<Complex> vertices) {
    double area = 0;
    for (std::size_t i = 0; i < vertices.size(); ++i)
      area += (std::conj(vertices[i] - vertices[0]) * (vertices[(i + 1) % vertices.size()] - vertices[0])).imag();
    if (area < 0) std::ranges::reverse(vertices);
    Polygon& polygon = polygons.emplace_back();
    for (const Complex vertex : vertices) polygon.push_back({vertex.real(), vertex.imag()});
  }

  void add_fan(Complex center, Complex from, double angle) {
    std::vector<Complex> vertices{center};
    const int step_count = 1 + static_cast<int>(std::abs(angle) * 24);
    for (int i = 0; i <= step_count; ++i) vertices.push_back(center + from * std::polar(1.0, angle * i / step_count));
    add_polygon(vertices);
  }

  void add_cap(Complex end, Complex outward) {
    const Complex side = outward * kRotate90 * half_width_;
    if (stroke_.cap == Stroke::Cap::kRound) add_fan(end, -side, std::numbers::pi);
    if (stroke_.cap == Stroke::Cap::kSquare)
      add_polygon({end + side, end + side + outward * half_width_, end - side + outward * half_width_, end - side});
  }

  void add_join(Complex previous, Complex corner, Complex next) {
    const Complex incoming = normalize(corner - previous);
    const Complex outgoing = normalize(next - corner);
    const double angle = std::arg(outgoing / incoming);
    const Complex first = incoming * kRotate90 * (angle > 0 ? -half_width_ : half_width_);
    const Complex second = first * std::polar(1.0, angle);
    const double ratio = 1 / std::cos(angle / 2);
    if (stroke_.join == Stroke::Join::kRound) return add_fan(corner, first, angle);
    if (stroke_.join == Stroke::Join::kBevel || (stroke_.join == Stroke::Join::kMiter && ratio > stroke_.miter_limit)) {
      return add_polygon({corner, corner + first, corner + second});
    }
    const double extension = half_width_ * (std::min(ratio, stroke_.miter_limit) - 1 / ratio) /
                             std::max(std::abs(std::sin(angle / 2)), 1e-12);
    add_polygon({corner, corner + first, corner + first + incoming * extension, corner + second - outgoing * extension,
                 corner + second});
  }

  Stroke stroke_;
  double half_width_;
};

std::vector<std::vector<Complex>> split_into_dashes(const std::vector<Complex>& points, bool closed,
                                                    const Stroke& stroke) {
  std::size_t index = 0;
  double remaining = stroke.dashes[0] - stroke.dash_offset;
  while (remaining <= 0) remaining += stroke.dashes[++index % stroke.dashes.size()];
  const bool starts_in_dash = index % 2 == 0;
  std::vector<std::vector<Complex>> dashes;
  if (starts_in_dash) dashes.push_back({points[0]});
  for (std::size_t i = 1; i < points.size(); ++i) {
    Complex position = points[i - 1];
    for (; remaining < std::abs(points[i] - position); remaining = stroke.dashes[++index % stroke.dashes.size()]) {
      position += normalize(points[i] - position) * remaining;
      if (index % 2 == 1) dashes.emplace_back();
      dashes.back().push_back(position);
    }
    remaining -= std::abs(points[i] - position);
    if (index % 2 == 0) dashes.back().push_back(points[i]);
  }
  if (closed && starts_in_dash && index % 2 == 0 && dashes.size() > 1) {
    dashes.back().insert(dashes.back().end(), dashes[0].begin() + 1, dashes[0].end());
    dashes.erase(dashes.begin());
  }
  return dashes;
}

}  // namespace

Path make_path(const Polygon& points, bool closed) {
  Path path;
  path.move_to(points[0]);
  for (std::size_t i = 1; i < points.size(); ++i) path.line_to(points[i]);
  if (closed) path.close();
  return path;
}

std::vector<PixelCoverage> supersample(const std::vector<Polygon>& polygons, FillRule rule, int size) {
  const int row_count = size * kRowsPerPixel;
  std::vector<std::vector<std::pair<double, int>>> crossings(row_count);
  for (const Polygon& polygon : polygons) {
    for (std::size_t i = 0; i < polygon.size(); ++i) {
      const Point2 a = polygon[i];
      const Point2 b = polygon[(i + 1) % polygon.size()];
      const auto get_next_row = [&](double y) {
        return static_cast<int>(std::clamp<double>(std::ceil(y * kRowsPerPixel - 0.5), 0, row_count));
      };
      for (int row = get_next_row(std::min(a.y, b.y)); row < get_next_row(std::max(a.y, b.y)); ++row) {
        crossings[row].emplace_back(a.x + (b.x - a.x) * ((row + 0.5) / kRowsPerPixel - a.y) / (b.y - a.y),
                                    a.y < b.y ? 1 : -1);
      }
    }
  }
  std::vector<PixelCoverage> pixels(static_cast<std::size_t>(size) * size);
  std::vector<std::pair<int, int>> windings(pixels.size(), {1000, -1000});
  for (int row = 0; row < row_count; ++row) {
    crossings[row].emplace_back(1e300, 0);
    std::ranges::sort(crossings[row]);
    double from = 0;
    int winding = 0;
    for (const auto& [crossing_x, winding_delta] : crossings[row]) {
      const double to = std::clamp<double>(crossing_x, 0, size);
      for (int x = static_cast<int>(from); x < to && to > from + 1e-9; ++x) {
        const int pixel = row / kRowsPerPixel * size + x;
        if (rule == FillRule::kNonZero ? winding != 0 : winding % 2 != 0) {
          pixels[pixel].coverage += (std::min(to, x + 1.0) - std::max<double>(from, x)) / kRowsPerPixel;
        }
        auto& [min_winding, max_winding] = windings[pixel];
        min_winding = std::min(min_winding, winding);
        max_winding = std::max(max_winding, winding);
        pixels[pixel].is_ambiguous = max_winding - min_winding > 1;
      }
      from = to;
      winding += winding_delta;
    }
  }
  return pixels;
}

void append_cubic(Polygon& polygon, Point2 control1, Point2 control2, Point2 end, int step_count) {
  const Point2 start = polygon.back();
  for (int i = 1; i <= step_count; ++i) {
    const double t = 1.0 * i / step_count;
    const double s = 1 - t;
    polygon.push_back(start * (s * s * s) + control1 * (3 * s * s * t) + control2 * (3 * s * t * t) +
                      end * (t * t * t));
  }
}

std::vector<Polygon> make_stroke_polygons(Polygon polyline, bool closed, const Stroke& stroke) {
  if (closed) polyline.push_back(polyline[0]);
  std::vector<Complex> points;
  for (const Point2 point : polyline) points.emplace_back(point.x, point.y);
  ReferenceStroker stroker(stroke);
  if (stroke.dashes.empty()) {
    stroker.add_polyline(points, closed);
  } else {
    for (const std::vector<Complex>& dash : split_into_dashes(points, closed, stroke))
      stroker.add_polyline(dash, closed && dash == points);
  }
  return stroker.polygons;
}

}  // namespace kerf::testing
