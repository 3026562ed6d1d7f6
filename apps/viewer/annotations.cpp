#include "annotations.h"

#include <algorithm>
#include <string>
#include <vector>

#include "common/dimensions.h"
#include "label_layout.h"
#include "point_math.h"
#include "readouts.h"
#include "theme.h"

namespace kerf::viewer {
namespace {

/// Of thin auxiliary lines. It contrasts with both light and dark color schemes.
constexpr ImU32 kGuideColor = IM_COL32(110, 116, 128, 255);

/// Collects lines, markers and labels, so that it can draw them in that order and keep the labels apart.
class AnnotationList {
 public:
  AnnotationList(const ViewState& view, double pixel_ratio) : view_(view), pixel_ratio_(pixel_ratio) {}

  void add_line(const Point& from, const Point& to, ImU32 color) {
    const std::optional<Point2> start = project_point(from);
    const std::optional<Point2> end = project_point(to);
    if (start && end) lines_.push_back({*start, *end, color});
  }

  void add_marker(const Point& point, const std::string& text) {
    const std::optional<Point2> position = project_point(point);
    if (!position) return;
    markers_.push_back(Rectangle::at(position->x, position->y, 0, 0).grown(font_size_ / 3, font_size_ / 3));
    add_label(*position, {0, -1}, text, colors::kAccent);
  }

  void add_dimension(const Point& from, const Point& to, const std::string& text) {
    add_line(from, to, colors::kPanel);
    if (const std::optional<Point2> center = project_point(add_scaled(from, subtract_points(to, from), 0.5)))
      add_label(*center, {}, text, colors::kPanel);
  }

  /// Adds a label beside `anchor` in `direction`, or centered on it if that is zero.
  void add_label(Point2 anchor, Point2 direction, const std::string& text, ImU32 color) {
    const ImVec2 text_size = ImGui::CalcTextSize(text.c_str());
    const Point2 half_size{text_size.x / 2 + font_size_ / 3, text_size.y / 2 + font_size_ / 6};
    const Point2 center =
        anchor + Point2{direction.x * (half_size.x + font_size_ / 2), direction.y * (half_size.y + font_size_ / 2)};
    labels_.push_back({anchor, text, color});
    label_boxes_.push_back(Rectangle::at(center.x, center.y, 0, 0).grown(half_size.x, half_size.y));
  }

  void draw_items(const Rectangle& label_area) {
    ImDrawList& draw_list = *ImGui::GetBackgroundDrawList();
    // A white outline keeps a measured line visible on any color.
    for (const Line& line : lines_) {
      if (line.color != kGuideColor)
        draw_list.AddLine(to_imgui_vector(line.from), to_imgui_vector(line.to), IM_COL32_WHITE, font_size_ / 4);
    }
    for (const Line& line : lines_)
      draw_list.AddLine(to_imgui_vector(line.from), to_imgui_vector(line.to), line.color,
                        font_size_ / (line.color == kGuideColor ? 15 : 8));
    separate_labels(label_boxes_, markers_, label_area);
    for (std::size_t i = 0; i < labels_.size(); ++i) {
      draw_list.AddLine(to_imgui_vector(labels_[i].anchor), get_center(label_boxes_[i]), labels_[i].color,
                        font_size_ / 12);
    }
    for (const Rectangle& marker : markers_) {
      draw_list.AddCircleFilled(get_center(marker), font_size_ / 3, IM_COL32_WHITE);
      draw_list.AddCircleFilled(get_center(marker), font_size_ / 4.5F, colors::kAccent);
    }
    for (std::size_t i = 0; i < labels_.size(); ++i) {
      const Rectangle& box = label_boxes_[i];
      draw_list.AddRectFilled(to_imgui_vector({box.left, box.top}), to_imgui_vector({box.right, box.bottom}),
                              labels_[i].color, font_size_ / 4);
      draw_list.AddText(to_imgui_vector({box.left + font_size_ / 3, box.top + font_size_ / 6}), colors::kText,
                        labels_[i].text.c_str());
    }
  }

 private:
  struct Line {
    Point2 from;
    Point2 to;
    ImU32 color;
  };
  struct Label {
    Point2 anchor;
    std::string text;
    ImU32 color;
  };

  static ImVec2 get_center(const Rectangle& box) {
    return to_imgui_vector({(box.left + box.right) / 2, (box.top + box.bottom) / 2});
  }

  std::optional<Point2> project_point(const Point& point) const {
    const std::optional<Point2> pixel = view_.project_point(point);
    return pixel ? std::optional(*pixel * (1 / pixel_ratio_)) : std::nullopt;
  }

  const ViewState& view_;
  double pixel_ratio_;
  float font_size_ = ImGui::GetFontSize();
  std::vector<Line> lines_;
  std::vector<Rectangle> markers_;
  std::vector<Label> labels_;
  std::vector<Rectangle> label_boxes_;
};

void add_picks(AnnotationList& list, const std::vector<Pick>& picks) {
  for (std::size_t i = 0; i < picks.size(); ++i) {
    for (const FeatureEdge& edge : picks[i].edges) list.add_line(edge.from, edge.to, colors::kAccent);
    const std::string size = format_pick_size(picks[i]);
    list.add_marker(picks[i].point, get_pick_label(i) + (size.empty() ? "" : ": " + size));
  }
  if (picks.size() < 2) return;
  const double extent = std::max(picks[0].view_extent, picks[1].view_extent);
  auto [perpendicular, angle_degrees] = compute_relation(picks[0], picks[1]);
  // For two points of one face or edge, the distance between the points is the useful one.
  if (perpendicular && compute_distance(perpendicular->from, perpendicular->to) < 1e-6 * extent) perpendicular.reset();
  const FeatureEdge segment = perpendicular.value_or(FeatureEdge{picks[0].point, picks[1].point});
  list.add_dimension(
      segment.from, segment.to,
      angle_degrees ? format_angle(*angle_degrees) : format_length(compute_distance(segment.from, segment.to), extent));
  // An extension line leads from the other pick to the foot of the perpendicular.
  if (perpendicular) list.add_line(picks[segment.to == picks[0].point ? 1 : 0].point, segment.from, kGuideColor);
}

void add_bounding_box(AnnotationList& list, const Bounds& bounds, const ViewState& view, double pixel_ratio) {
  const auto get_corner = [&](int index) {
    const auto get_coordinate = [&](int axis) { return ((index >> axis & 1) != 0 ? bounds.high : bounds.low)[axis]; };
    return Point{get_coordinate(0), get_coordinate(1), get_coordinate(2)};
  };
  for (int index = 0; index < 8; ++index) {
    for (const int axis_bit : {1, 2, 4}) {
      if ((index & axis_bit) == 0) list.add_line(get_corner(index), get_corner(index | axis_bit), kGuideColor);
    }
  }
  for (const apps::BoxDimension& dimension :
       apps::find_box_dimensions(bounds, view.camera, view.frame.width, view.frame.height)) {
    list.add_label((dimension.from + dimension.to) * (0.5 / pixel_ratio), dimension.outward,
                   format_length(dimension.length, compute_distance(bounds.low, bounds.high)), colors::kPanel);
  }
}

}  // namespace

void draw_annotations(const Inspector& inspector, const ViewState& view, double pixel_ratio,
                      const Rectangle& label_area) {
  AnnotationList list(view, pixel_ratio);
  add_picks(list, inspector.get_picks());
  if (const std::optional<Bounds> bounds = inspector.get_bounds()) add_bounding_box(list, *bounds, view, pixel_ratio);
  list.draw_items(label_area);
}

}  // namespace kerf::viewer
