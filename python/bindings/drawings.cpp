#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include <nanobind/stl/map.h>

#include "conversions.h"
#include "value_types.h"

namespace kerf::python {
namespace {

using PaintLike = std::variant<Paint, std::string, std::vector<float>>;
using GradientStops = std::vector<std::pair<float, ColorLike>>;
using RgbaArray = nb::ndarray<const std::uint8_t, nb::shape<-1, -1, 4>, nb::c_contig, nb::device::cpu>;

Paint to_paint(const PaintLike& paint) {
  if (const auto* paint_object = std::get_if<Paint>(&paint)) return *paint_object;
  return {to_color(paint.index() == 1 ? ColorLike(std::get<1>(paint)) : std::get<2>(paint))};
}

Edges to_edge_mode(bool crisp) {
  return crisp ? Edges::kCrisp : Edges::kSmooth;
}

using SvgText = std::variant<std::string_view, nb::bytes>;

/// Returns the bytes of an SVG document. A `str` is already decoded, so a byte order mark overrides its declaration.
std::string get_svg_bytes(const SvgText& text) {
  if (const auto* bytes = std::get_if<nb::bytes>(&text)) return std::string(get_chars(*bytes));
  const std::string_view utf8 = std::get<std::string_view>(text);
  return std::string(utf8.starts_with("<?xml") ? "\xEF\xBB\xBF" : "").append(utf8);
}

void bind_geometry(nb::module_& module) {
  nb::class_<Transform> transform_class(
      module, "Transform",
      "A 2D affine transform, as in SVG's `matrix(a b c d e f)`. `outer * inner` applies `inner` first.");
  bind_pickling(transform_class, &Transform::a, &Transform::b, &Transform::c, &Transform::d, &Transform::e,
                &Transform::f);
  transform_class
      .def(nb::init<double, double, double, double, double, double>(), "a"_a = 1, "b"_a = 0, "c"_a = 0, "d"_a = 1,
           "e"_a = 0, "f"_a = 0)
      .def_static("translation", &Transform::translation, "x"_a, "y"_a, "Returns a translation by (`x`, `y`).")
      .def_static("scaling", &Transform::scaling, "x"_a, "y"_a, "Returns a scaling by (`x`, `y`) about the origin.")
      .def_static("rotation", &Transform::rotation, "degrees"_a, "Returns a rotation by `degrees`, from +x toward +y.")
      .def("__mul__", &Transform::operator*, nb::is_operator())
      .def("__call__", &Transform::operator(), "point"_a);

  constexpr auto kReturnSelf = nb::rv_policy::none;
  nb::class_<Path> path_class(
      module, "Path",
      "Lines and Bezier curves, with +x right and +y down. Methods that add segments modify and return the path.");
  bind_serialized_pickling(path_class, serialize_path, deserialize_path);
  path_class.def(nb::init<>())
      .def_static("rectangle", &Path::rectangle, "sides"_a,
                  "Returns a rectangle. `sides` is (left, top, right, bottom).")
      .def_static("ellipse", &Path::ellipse, "centre"_a, "radii"_a,
                  "Returns an axis-aligned ellipse that starts at its rightmost point.")
      .def_static(
          "polyline",
          [](const MatrixLike<double, 2>& points) {
            Path path;
            for (const auto& [x, y] : get_rows<double, 2>(points))
              path.verbs().empty() ? path.move_to({x, y}) : path.line_to({x, y});
            return path;
          },
          "points"_a, "Returns an open path through `points`, an N x 2 array of x and y.")
      .def("move_to", &Path::move_to, "end"_a, kReturnSelf, "Starts a subpath at `end`.")
      .def("line_to", &Path::line_to, "end"_a, kReturnSelf, "Adds a line to `end`.")
      .def("quadratic_to", &Path::quadratic_to, "control"_a, "end"_a, kReturnSelf,
           "Adds a quadratic Bezier curve to `end`.")
      .def("cubic_to", &Path::cubic_to, "first"_a, "second"_a, "end"_a, kReturnSelf,
           "Adds a cubic Bezier curve to `end`, with control points `first` and `second`.")
      .def("arc_to", &Path::arc_to, "radii"_a, "rotation"_a, "large"_a, "sweep"_a, "end"_a, kReturnSelf,
           "Adds an elliptical arc to `end`, with the parameters of SVG's `A` command.")
      .def("close", &Path::close, kReturnSelf, "Closes the current subpath.")
      // `other` is copied because it may alias `path`.
      .def(
          "append",
          [](Path& path, const Path& other, const Transform& transform) -> Path& {
            return path.append(Path(other), transform);
          },
          "other"_a, "transform"_a.sig("Transform()") = Transform(), kReturnSelf,
          "Adds the subpaths of `other`, transformed by `transform`.");
}

void bind_paint(nb::class_<Paint>& paint) {
  const auto transform_argument = "transform"_a.sig("Transform()") = Transform();
  paint
      .def_static(
          "gradient",
          [](Point2 start, Point2 end, const GradientStops& stops, std::optional<std::pair<double, double>> radii,
             Gradient::Spread spread, const Transform& transform) {
            Gradient gradient{start, end, radii, {}, spread};
            for (const auto& [offset, color] : stops) gradient.stops.push_back({offset, to_color(color)});
            return Paint{std::make_shared<const Gradient>(std::move(gradient)), transform};
          },
          "start"_a, "end"_a, "stops"_a, nb::kw_only(), "radii"_a = nb::none(), "spread"_a = Gradient::Spread::kPad,
          transform_argument,
          "Returns a linear gradient from `start` to `end`, or with `radii` a radial gradient between circles centered "
          "on those points. `stops` are (offset, color) pairs with offsets in [0, 1].")
      .def_static(
          "pattern",
          [](const Drawing& content, const Rectangle& tile, const Transform& transform) {
            return Paint{std::make_shared<const Pattern>(Pattern{content, tile}), transform};
          },
          "content"_a, "cell"_a, nb::kw_only(), transform_argument,
          "Returns a pattern that tiles the plane with the part of `content` in `cell`: (left, top, right, bottom).")
      .def_static(
          "bitmap",
          [](const RgbaArray& pixels, bool pixelated, const Transform& transform) {
            const auto* first_pixel = reinterpret_cast<const Pixel*>(pixels.data());
            Bitmap bitmap{static_cast<int>(pixels.shape(1)),
                          static_cast<int>(pixels.shape(0)),
                          {first_pixel, first_pixel + pixels.size() / 4}};
            return Paint{std::make_shared<const Bitmap>(std::move(bitmap)), transform, 1, pixelated};
          },
          "pixels"_a, nb::kw_only(), "pixelated"_a = false, transform_argument,
          "Returns an image paint. `pixels` is premultiplied RGBA, like `Frame.color`. Each pixel covers a unit "
          "square, starting at the origin.");
}

std::optional<Rectangle> compute_content_bounds_or_none(const Drawing& drawing) {
  const Rectangle bounds = compute_content_bounds(drawing);
  return bounds.empty() ? std::nullopt : std::optional(bounds);
}

void bind_drawing(nb::class_<Drawing>& drawing) {
  const Stroke defaults;
  drawing.def(nb::init<>(), "Creates the empty drawing.")
      .def_static(
          "fill",
          [](const Path& path, const PaintLike& paint, FillRule rule, bool crisp) {
            return Drawing::fill(std::make_shared<const Path>(path), to_paint(paint), rule, to_edge_mode(crisp));
          },
          "path"_a, "paint"_a, nb::kw_only(), "rule"_a = FillRule::kNonZero, "crisp"_a = false,
          "Returns a drawing that fills `path` with `paint`.")
      .def_static(
          "stroke",
          [](const Path& path, const PaintLike& paint, double width, Stroke::Join join, Stroke::Cap cap,
             double miter_limit, std::vector<double> dashes, double dash_offset, bool in_pixels, bool crisp) {
            return Drawing::stroke(std::make_shared<const Path>(path), to_paint(paint),
                                   {width, join, cap, miter_limit, std::move(dashes), dash_offset, in_pixels},
                                   to_edge_mode(crisp));
          },
          "path"_a, "paint"_a, "width"_a = defaults.width, nb::kw_only(), "join"_a = defaults.join,
          "cap"_a = defaults.cap, "miter_limit"_a = defaults.miter_limit, "dashes"_a = nb::tuple(), "dash_offset"_a = 0,
          "in_pixels"_a = false, "crisp"_a = false,
          "Returns a drawing that strokes `path` with `paint`, as in SVG. With `in_pixels`, the stroke is measured in "
          "output pixels at any zoom.")
      .def_static(
          "group",
          [](const std::vector<Drawing>& children) {
            std::vector<Placed> instances(children.size());
            std::ranges::transform(children, instances.begin(), [](const Drawing& child) { return Placed{child}; });
            return Drawing::group(std::move(instances));
          },
          "children"_a, "Returns a group of `children`, in back-to-front order.")
      .def(
          "repeated",
          [](const Drawing& self, const MatrixLike<double, 2>& offsets) {
            const auto rows = get_rows<double, 2>(offsets);
            std::vector<Placed> instances(rows.size());
            std::ranges::transform(rows, instances.begin(), [&](const auto& row) {
              return Placed{self, Transform::translation(row[0], row[1])};
            });
            return Drawing::group(std::move(instances));
          },
          "offsets"_a, ReleaseGil(),
          "Returns an instance of this drawing at each row of `offsets`, an N x 2 array of x and y. The geometry is "
          "stored and flattened once.")
      .def("compute_content_bounds", compute_content_bounds_or_none, ReleaseGil(),
           "Returns (left, top, right, bottom) of what is painted, more tightly than `bounds`, or None if nothing is.")
      .def("transformed", &Drawing::transformed, "transform"_a, "Returns this drawing transformed by `transform`.")
      .def(
          "layered",
          [](const Drawing& self, std::optional<Drawing> clip, std::optional<Drawing> mask, float opacity,
             BlendMode blend) { return self.layered({nullptr, std::move(clip), std::move(mask), opacity, blend}); },
          nb::kw_only(), "clip"_a = nb::none(), "mask"_a = nb::none(), "opacity"_a = 1, "blend"_a = BlendMode::kNormal,
          "Returns this drawing as an isolated layer. The layer is multiplied by the alpha of `clip`, the luminance of "
          "`mask` and `opacity`, then composited with `blend`.")
      .def(
          "bounds",
          [](const Drawing& self) { return self.bounds().empty() ? std::nullopt : std::optional(self.bounds()); },
          "Returns a conservative bounding box as (left, top, right, bottom), or None if the drawing is empty.")
      .def("_repr_png_", render_png);
}

/// Defines a function that takes an `Input` and the members of `SvgOptions`, and calls `load(input, options)`.
template <class Input, class Load>
void define_svg_loader(nb::module_& module, const char* name, const char* input_name, const char* docstring,
                       Load load) {
  const SvgOptions defaults;
  module.def(
      name,
      [load](const Input& input, double dpi, double font_size, PathList allowed_directories,
             std::vector<std::string> languages, double timeout, std::string style_sheet, std::string element_id,
             const std::optional<std::filesystem::path>& resource_directory, std::string font_family,
             const std::map<std::string, std::string>& generic_families) {
        const SvgOptions options{.dpi = dpi,
                                 .font_size = font_size,
                                 .allowed_folders = std::move(allowed_directories),
                                 .languages = std::move(languages),
                                 .timeout = timeout,
                                 .style_sheet = std::move(style_sheet),
                                 .element_id = std::move(element_id),
                                 .resource_directory = resource_directory.value_or(""),
                                 .font_family = std::move(font_family),
                                 .generic_families = {generic_families.begin(), generic_families.end()}};
        return load(input, options);
      },
      nb::arg(input_name), nb::kw_only(), "dpi"_a = defaults.dpi, "font_size"_a = defaults.font_size,
      "allowed_folders"_a = nb::tuple(), "languages"_a = defaults.languages, "timeout"_a = 0, "style_sheet"_a = "",
      "element_id"_a = "", "resource_directory"_a = nb::none(), "font_family"_a = "", "generic_families"_a = nb::dict(),
      docstring);
}

void bind_svg(nb::module_& module) {
  nb::class_<Svg> svg(module, "Svg", "A loaded SVG document. Its page spans from the origin to (`width`, `height`).");
  bind_pickling(svg, &Svg::drawing, &Svg::width, &Svg::height, &Svg::warnings, &Svg::linked_files);
  svg.def_ro("drawing", &Svg::drawing)
      .def_ro("width", &Svg::width)
      .def_ro("height", &Svg::height)
      .def_ro("warnings", &Svg::warnings)
      .def_ro("dependencies", &Svg::linked_files,
              "The linked files that were read, or would have been if they existed.")
      .def("_repr_png_", render_png);
  define_svg_loader<std::filesystem::path>(
      module, "load_svg", "file",
      "Loads an SVG file, which may reference files in its own directory and in `allowed_folders`.",
      [](const std::filesystem::path& file, const SvgOptions& options) {
        const nb::gil_scoped_release gil_release;
        return load_svg(file, options);
      });
  define_svg_loader<SvgText>(
      module, "parse_svg", "text",
      "Parses the SVG document `text`. Bytes may be gzip-compressed, and are decoded by their declared encoding.",
      [](const SvgText& text, const SvgOptions& options) {
        const std::string bytes = get_svg_bytes(text);
        const nb::gil_scoped_release gil_release;
        return parse_svg(bytes, {}, options);
      });
  module.def(
      "set_font_sources",
      [](PathList paths, bool use_system_fonts) { set_font_sources({std::move(paths), use_system_fonts}); }, "paths"_a,
      nb::kw_only(), "use_system_fonts"_a = true,
      "Adds font files and directories for all drawings and models. Call it before any text is loaded.");
  module.def("is_drawing", is_drawing, "file"_a,
             "Returns whether `file` has the extension or the contents of an SVG drawing.");
}

}  // namespace

void bind_drawings(nb::module_& module) {
  bind_geometry(module);
  nb::class_<Paint> paint(module, "Paint", "A gradient, pattern or bitmap with which to fill or stroke a path.");
  nb::class_<Drawing> drawing(module, "Drawing", "An immutable tree of painted paths.");
  bind_serialized_pickling(paint, serialize_paint, deserialize_paint);
  bind_serialized_pickling(drawing, serialize_drawing, deserialize_drawing);
  bind_paint(paint);
  bind_drawing(drawing);
  bind_svg(module);
}

}  // namespace kerf::python
