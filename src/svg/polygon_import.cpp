#include "svg/polygon_import.h"

#include <algorithm>
#include <format>
#include <iterator>
#include <optional>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <utility>
#include <variant>

#include "drawing/tree/drawing_node.h"
#include "kerf/error.h"
#include "path/path.h"
#include "polygon/offsets.h"
#include "support/io/source.h"
#include "support/strings/css_text.h"
#include "svg/convert/structure.h"
#include "svg/limits.h"

namespace kerf::svg {
namespace {

constexpr double kMillimetersPerInch = 25.4;
constexpr int kMinSegmentsPerCurve = 20;
/// OpenSCAD uses this miter limit, ignoring `stroke-miterlimit`.
constexpr double kImportedMiterLimit = 2;

/// A subpath whose endpoints are closer than this is closed, unless it is a `polyline`.
constexpr double kClosingTolerance = 0.1;

[[noreturn]] void throw_vertex_limit_error() {
  throw Error(std::format("the imported vertex count exceeds the limit of {}", kMaxImportedVertexCount));
}

PolygonSet to_polygon_set(const PaintedPath& shape, bool is_polyline, int segments_per_curve) {
  if (shape.path->verbs().size() * segments_per_curve > kMinSegmentsPerCurve * kMaxImportedVertexCount)
    throw_vertex_limit_error();
  std::vector<Contour> contours = flatten_path(*shape.path, segments_per_curve);
  std::vector<bool> is_closed;
  for (const Path::Verb verb : shape.path->verbs()) {
    if (verb == Path::Verb::kMove) is_closed.push_back(false);
    if (verb == Path::Verb::kClose) is_closed.back() = true;
  }
  // OpenSCAD also closes the last subpath if any subpath is closed.
  is_closed.back() = std::ranges::count(is_closed, true) > 0;
  std::vector<Contour> closed, open;
  for (std::size_t i = 0; i < contours.size(); ++i) {
    if (contours[i].size() < 2) continue;
    const bool endpoints_coincide =
        !is_polyline && glm::distance(contours[i].front(), contours[i].back()) < kClosingTolerance;
    (is_closed[i] || endpoints_coincide ? closed : open).push_back(std::move(contours[i]));
  }
  if (shape.stroke && !open.empty()) {
    Stroke stroke = *shape.stroke;
    stroke.miter_limit = kImportedMiterLimit;
    for (const Contour& line : open) {
      std::ranges::move(stroke_contours(line, stroke, 4 * segments_per_curve).contours, std::back_inserter(closed));
    }
  }
  return fill_contours(std::move(closed), FillRule::kEvenOdd);
}

/// Accumulates the polygons of the shapes in a drawing. An instanced shape is flattened once.
class OutlineCollector {
 public:
  void add_drawing(const Drawing& drawing, const Transform& transform) {
    if (drawing.empty() || !transform.is_regular()) return;
    const DrawingNode& node = *drawing.node();
    if (const auto* children = std::get_if<std::vector<Placed>>(&node.kind)) {
      for (const Placed& child : *children) add_drawing(child.drawing, transform * child.transform);
    } else if (const auto* layered = std::get_if<LayeredDrawing>(&node.kind)) {
      add_drawing(layered->content, transform);
    } else {
      const auto [entry, is_new] = polygons_by_node_.try_emplace(&node);
      const auto& shape = std::get<PaintedPath>(node.kind);
      if (is_new) entry->second = to_polygon_set(shape, polylines.contains(shape.path.get()), segments_per_curve);
      ++vertex_count_;
      for (const Contour& contour : entry->second.contours) vertex_count_ += contour.size();
      if (vertex_count_ > kMaxImportedVertexCount) throw_vertex_limit_error();
      const Affine placement{glm::dmat3(transform.a, transform.b, 0, transform.c, transform.d, 0, 0, 0, 1),
                             {transform.e, transform.f, 0}};
      polygons.add(apply_transform(placement, entry->second));
    }
  }

  int segments_per_curve = kMinSegmentsPerCurve;
  std::unordered_set<const Path*> polylines;
  PolygonSet polygons;

 private:
  std::unordered_map<const DrawingNode*, PolygonSet> polygons_by_node_;
  std::size_t vertex_count_ = 0;
};

/// Converts the page dimension `side`. `dpi` applies if it is unitless or missing. If it is a percentage, one view box
/// unit is one millimeter in OpenSCAD 2021.01.
double to_millimeters(std::string_view side, double view_box_side, const ImportOptions& options) {
  const double dpi = options.dpi;
  if (const std::optional<double> number = parse_unitless_number(side)) return *number * kMillimetersPerInch / dpi;
  const std::optional<Length> length = parse_length(side, {});
  if (!length || (length->fraction != 0 && options.is_development_dialect))
    return view_box_side * kMillimetersPerInch / dpi;
  return length->fraction != 0
             ? view_box_side
             : length->resolve(0, UnitSizes{}.root_font_size) * kMillimetersPerInch / UnitSizes{}.pixels_per_inch;
}

/// Maps user space to model space. Without `view_box`, one user unit is one millimeter at any page size.
Transform make_model_transform(const Element& root, const std::optional<Rectangle>& view_box,
                               const ImportOptions& options) {
  const Rectangle content_box = view_box.value_or(Rectangle{0, 0, 0, 0});
  const Rectangle page{0, 0, to_millimeters(root["width"], content_box.width(), options),
                       to_millimeters(root["height"], content_box.height(), options)};
  const Transform flip{1, 0, 0, -1, 0, page.bottom};
  if (!view_box) return flip;
  // OpenSCAD applies the y offset of the view box with the opposite sign to the SVG specification.
  return flip * make_view_box_transform(
                    Rectangle::at(content_box.left, -content_box.top, content_box.width(), content_box.height()), page,
                    root["preserveAspectRatio"]);
}

const Element& find_import_root(ConversionContext& context, const ImportOptions& options) {
  Document& document = *context.main_document;
  const Element* import_root = &document.get_root();
  if (!options.layer.empty()) {
    const Name label_attribute = context.loader.names["inkscape:label"];
    const auto layer = std::ranges::find_if(
        document.elements, [&](const Element& element) { return element[label_attribute] == options.layer; });
    import_root = layer == document.elements.end() ? nullptr : &*layer;
  }
  if (!options.id.empty()) import_root = document.find_by_id(options.id);
  if (import_root) return *import_root;
  throw Error(options.id.empty() ? std::format("there is no layer '{}'", options.layer)
                                 : std::format("there is no id '{}'", options.id),
              {document.file.string()});
}

}  // namespace

PolygonSet import_svg_polygons(const std::filesystem::path& file, const ImportOptions& options,
                               std::vector<std::string>& warnings) {
  const SvgOptions default_options;
  ResourceLoader loader(file, default_options);
  // OpenSCAD accepts an undeclared prefix, and imports the shapes as they are before any animation.
  loader.requires_declared_prefixes = false;
  WorkBudget budget(loader);
  ConversionContext context(loader, budget, default_options, 0);
  context.is_text_enabled = false;
  context.cascade.applies_animations = false;
  const Element& root = context.open({read_file(file), file}).get_root();
  context.import_root = &find_import_root(context, options);

  std::optional<Rectangle> view_box = parse_view_box(root["viewBox"]);
  if (view_box && !has_area(*view_box)) view_box.reset();
  const Style& parent_style = context.styles.get_modified_style(
      context.styles.get_initial_style(), {{"stroke-linecap", options.is_development_dialect ? "butt" : "square"}});
  const InheritedState state{&context.styles.get_style(root, parent_style),
                             view_box ? Point2{view_box->width(), view_box->height()} : Point2{100, 100}};
  const WorkBudget::ScopedVisit visit(budget, root);
  DrawList draw_list;
  add_children(context, root, state, draw_list);

  OutlineCollector collector;
  collector.segments_per_curve = std::max(kMinSegmentsPerCurve, options.curve_segment_count);
  for (const Element& element : context.main_document->elements) {
    if (element.name == "polyline") collector.polylines.insert(context.parsed_paths[element.path_index].get());
  }
  collector.add_drawing(Drawing::group(std::move(draw_list)), make_model_transform(root, view_box, options));
  if (options.has_linked_files != nullptr && !loader.linked_files.empty()) *options.has_linked_files = true;
  for (const Warning& warning : loader.warnings) warnings.push_back(warning.text());
  return simplify_polygons(std::move(collector.polygons));
}

}  // namespace kerf::svg
