#include "svg/convert/shapes.h"

#include <algorithm>
#include <format>
#include <optional>
#include <string_view>
#include <utility>

#include "support/parallel.h"
#include "support/strings/css_text.h"
#include "svg/convert/path_data.h"

namespace kerf::svg {
namespace {

/// The approximate path data size of one parallel task. A smaller task does not repay starting a thread.
constexpr std::size_t kBatchBytes = 100'000;

bool has_path_data(Name name) {
  return name == "path" || name == "polygon" || name == "polyline";
}

std::string_view get_data_attribute(const Element& shape) {
  return shape.name == "path" ? shape["d"] : shape["points"];
}

/// Returns the path data from the `d` attribute, or from the CSS form `d: path("...")`.
std::string_view get_path_data(ConversionContext& context, const Element& shape, const InheritedState& state) {
  const std::string_view text = context.get_geometry_text(shape, state, "d");
  const std::optional<CssFunction> call = text.starts_with("path(") ? parse_css_function(text) : std::nullopt;
  return call ? strip_quotes(call->arguments) : text;
}

/// Returns `rx` and `ry`. A missing or negative radius defaults to the other.
Point2 resolve_radii(ConversionContext& context, const Element& shape, const InheritedState& state) {
  const double x = context.get_length(shape, state, "rx", Axis::kHorizontal).value_or(-1);
  const double y = context.get_length(shape, state, "ry", Axis::kVertical).value_or(-1);
  return {x >= 0 ? x : y, y >= 0 ? y : x};
}

std::optional<Path> make_basic_shape_path(ConversionContext& context, const Element& shape,
                                          const InheritedState& state) {
  if (shape.name == "line") {
    Path path;
    path.reserve(2, 2);
    path.move_to(context.get_point(shape, state, "x1", "y1")).line_to(context.get_point(shape, state, "x2", "y2"));
    return path;
  }
  if (shape.name == "rect") {
    const Point2 origin = context.get_point(shape, state, "x", "y");
    const Point2 size = context.get_point(shape, state, "width", "height");
    if (!(size.x > 0 && size.y > 0)) return std::nullopt;
    return make_rounded_rectangle(Rectangle::at(origin.x, origin.y, size.x, size.y),
                                  resolve_radii(context, shape, state));
  }
  const Point2 radii = shape.name == "circle"
                           ? Point2{1, 1} * context.get_length(shape, state, "r", Axis::kDiagonal).value_or(0)
                           : resolve_radii(context, shape, state);
  if (!(radii.x > 0 && radii.y > 0)) return std::nullopt;
  return Path::ellipse(context.get_point(shape, state, "cx", "cy"), radii);
}

}  // namespace

void parse_all_paths(ConversionContext& context, Document& document) {
  struct Batch {
    std::vector<const Element*> shapes;
    std::size_t bytes = 0;
    const Element* first_malformed = nullptr;
  };
  std::vector<Batch> batches(1);
  std::size_t path_count = context.parsed_paths.size();
  for (Element& element : document.elements) {
    if (!has_path_data(element.name)) continue;
    if (batches.back().bytes > kBatchBytes) batches.emplace_back();
    batches.back().shapes.push_back(&element);
    batches.back().bytes += get_data_attribute(element).size();
    element.path_index = path_count++;
  }
  context.parsed_paths.resize(path_count);

  const auto parse_batch = [&](std::size_t index) {
    Path path;
    for (const Element* shape : batches[index].shapes) {
      path.clear();
      const bool is_valid = shape->name == "path" ? parse_path_data(get_data_attribute(*shape), path)
                                                  : parse_points(get_data_attribute(*shape), path);
      if (!is_valid && !batches[index].first_malformed) batches[index].first_malformed = shape;
      if (shape->name == "polygon" && path.verbs().size() > 1) path.close();
      // Copying `path` drops its excess capacity.
      if (!path.verbs().empty()) context.parsed_paths[shape->path_index] = std::make_shared<const Path>(path);
    }
  };
  parallel_for_index(batches.size(), parse_batch);
  for (const Batch& batch : batches) {
    if (!batch.first_malformed) continue;
    context.loader.add_warning(*batch.first_malformed,
                               std::format("the data of <{}> has a syntax error; only the part before it is rendered",
                                           context.loader.get_tag_name(*batch.first_malformed)));
  }
}

bool is_shape(Name name) {
  return has_path_data(name) || name == "rect" || name == "circle" || name == "ellipse" || name == "line";
}

std::shared_ptr<const Path> get_shape_path(ConversionContext& context, const Element& shape,
                                           const InheritedState& state) {
  if (!has_path_data(shape.name)) {
    std::optional<Path> path = make_basic_shape_path(context, shape, state);
    return path ? std::make_shared<const Path>(std::move(*path)) : nullptr;
  }
  if (shape.name != "path" || context.get_geometry_text(shape, state, "d").data() == shape["d"].data()) {
    return context.parsed_paths[shape.path_index];
  }
  Path path;
  parse_path_data(get_path_data(context, shape, state), path);
  return std::make_shared<const Path>(std::move(path));
}

std::vector<std::uint32_t> find_arc_joints(ConversionContext& context, const Element& shape,
                                           const InheritedState& state) {
  std::vector<std::uint32_t> joints;
  const std::string_view data = shape.name == "path" ? get_path_data(context, shape, state) : "";
  if (Path path; data.find_first_of("Aa") != std::string_view::npos) parse_path_data(data, path, &joints);
  return joints;
}

Path make_rounded_rectangle(const Rectangle& rectangle, Point2 radii) {
  if (!(radii.x > 0 && radii.y > 0)) return Path::rectangle(rectangle);
  const double x = std::min(radii.x, rectangle.width() / 2);
  const double y = std::min(radii.y, rectangle.height() / 2);
  const auto& [left, top, right, bottom] = rectangle;
  Path path;
  path.reserve(10, 17);
  const auto add_side_and_corner = [&](Point2 end, Point2 arc_end) {
    path.line_to(end).arc_to({x, y}, 0, false, true, arc_end);
  };
  path.move_to({left + x, top});
  add_side_and_corner({right - x, top}, {right, top + y});
  add_side_and_corner({right, bottom - y}, {right - x, bottom});
  add_side_and_corner({left + x, bottom}, {left, bottom - y});
  add_side_and_corner({left, top + y}, {left + x, top});
  path.close();
  return path;
}

}  // namespace kerf::svg
