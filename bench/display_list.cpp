#include "display_list.h"

#include <array>
#include <cstddef>
#include <format>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "drawing/tree/drawing_node.h"
#include "kerf/files.h"

namespace kerf::bench {
namespace {

template <class Values>
std::string join_values(const Values& values, std::string_view separator) {
  std::string text;
  for (const auto& value : values) text += std::format("{}{}", text.empty() ? "" : separator, value);
  return text;
}

std::string to_json(const Transform& m) {
  return std::format("[{},{},{},{},{},{}]", m.a, m.b, m.c, m.d, m.e, m.f);
}
std::string to_json(const Color& c, float opacity) {
  return std::format("[{},{},{},{}]", c.red, c.green, c.blue, c.alpha * opacity);
}

/// Flattens a drawing's groups into a list of painted paths and layers.
class DisplayListWriter {
 public:
  std::vector<std::string> paths;
  bool is_partial = false;

  std::string format_items(const Drawing& drawing, const Transform& transform) {
    std::vector<std::string> items;
    append_items(items, drawing, transform);
    return std::format("[{}]", join_values(items, ",\n"));
  }

 private:
  void append_items(std::vector<std::string>& items, const Drawing& drawing, const Transform& transform) {
    if (drawing.empty()) return;
    const auto& kind = drawing.node()->kind;
    if (const auto* children = std::get_if<std::vector<Placed>>(&kind)) {
      for (const Placed& child : *children) append_items(items, child.drawing, transform * child.transform);
    } else if (const auto* layered = std::get_if<LayeredDrawing>(&kind)) {
      const Layer& layer = layered->layer;
      is_partial |= layer.filter != nullptr;
      const auto format_optional = [&](const std::optional<Drawing>& source) {
        return source ? format_items(*source, transform) : "null";
      };
      items.push_back(std::format(R"({{"items":{},"clip":{},"mask":{},"opacity":{}}})",
                                  format_items(layered->content, transform), format_optional(layer.clip),
                                  format_optional(layer.mask), layer.opacity));
    } else {
      const auto& painted_path = std::get<PaintedPath>(kind);
      items.push_back(std::format(R"({{"path":{},"transform":{},"even_odd":{},{}{}}})", intern_path(*painted_path.path),
                                  to_json(transform), painted_path.rule == FillRule::kEvenOdd,
                                  format_paint(painted_path.paint),
                                  painted_path.stroke ? format_stroke(*painted_path.stroke) : ""));
    }
  }

  /// Returns the index of `path` in `paths`, appending its JSON on first use.
  std::size_t intern_path(const Path& path) {
    const auto [entry, is_new] = path_indices_.try_emplace(&path, paths.size());
    if (!is_new) return entry->second;
    std::string verbs;
    for (const Path::Verb verb : path.verbs()) verbs += "MLQCZ"[static_cast<int>(verb)];
    std::vector<double> coordinates;
    for (const Point2& point : path.points()) coordinates.insert(coordinates.end(), {point.x, point.y});
    paths.push_back(std::format(R"(["{}",[{}]])", verbs, join_values(coordinates, ",")));
    return entry->second;
  }

  std::string format_paint(const Paint& paint) {
    if (const auto* color = std::get_if<Color>(&paint.source)) return R"("color":)" + to_json(*color, paint.opacity);
    const auto* source = std::get_if<std::shared_ptr<const Gradient>>(&paint.source);
    if (source == nullptr) {
      is_partial = true;
      return R"("color":[0,0,0,1])";
    }
    const Gradient& gradient = **source;
    std::vector<std::string> stops;
    stops.reserve(gradient.stops.size());
    for (const Gradient::Stop& stop : gradient.stops)
      stops.push_back(std::format("[{},{}]", stop.offset, to_json(stop.color, paint.opacity)));
    return std::format(
        R"("gradient":{{"start":[{},{}],"end":[{},{}],"radii":{},"spread":{},"transform":{},"stops":[{}]}})",
        gradient.start.x, gradient.start.y, gradient.end.x, gradient.end.y,
        gradient.radii ? std::format("[{},{}]", gradient.radii->first, gradient.radii->second) : "null",
        static_cast<int>(gradient.spread), to_json(paint.transform), join_values(stops, ","));
  }

  static std::string format_stroke(const Stroke& stroke) {
    constexpr std::array kJoins{"Miter", "Miter", "Round", "Bevel"};
    constexpr std::array kCaps{"Butt", "Round", "Square"};
    return std::format(
        R"(,"stroke":{{"width":{},"join":"{}","cap":"{}","miter_limit":{},"dashes":[{}],"dash_offset":{}}})",
        stroke.width, kJoins.at(static_cast<int>(stroke.join)), kCaps.at(static_cast<int>(stroke.cap)),
        stroke.miter_limit, join_values(stroke.dashes, ","), stroke.dash_offset);
  }

  std::map<const Path*, std::size_t> path_indices_;
};

}  // namespace

void write_display_list(const std::filesystem::path& file, const Drawing& drawing, int width, int height) {
  DisplayListWriter writer;
  const std::string items = writer.format_items(drawing, {});
  const std::string text = std::format(R"({{"width":{},"height":{},"partial":{},"items":{},"paths":[{}]}})", width,
                                       height, writer.is_partial, items, join_values(writer.paths, ",\n"));
  replace_file(file, {{text}});
}

}  // namespace kerf::bench
