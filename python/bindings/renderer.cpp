#include <array>
#include <format>
#include <mutex>
#include <optional>
#include <string>
#include <tuple>
#include <type_traits>
#include <variant>
#include <vector>

#include "frames.h"
#include "value_types.h"

namespace kerf::python {
namespace {

/// A camera, or a view name or rotation for which a camera is fitted to the solid.
using View = std::variant<Camera, std::string, Point>;
using Views = std::variant<Camera, Viewport, std::string, Point, std::vector<View>>;

/// Returns the width and height that the cameras in `views` were made for, or else the default size.
std::array<int, 2> get_default_size(const Views& views) {
  std::optional<std::array<int, 2>> size;
  const auto add_camera = [&](const Camera* camera) {
    if (camera == nullptr || !camera->image_size) return;
    if (size && size != camera->image_size) {
      throw Error(std::format("width and height are required for cameras of different image_size, got {}x{} and {}x{}",
                              (*size)[0], (*size)[1], (*camera->image_size)[0], (*camera->image_size)[1]));
    }
    size = camera->image_size;
  };
  add_camera(std::get_if<Camera>(&views));
  if (const auto* list = std::get_if<std::vector<View>>(&views)) {
    for (const View& view : *list) add_camera(std::get_if<Camera>(&view));
  }
  return size.value_or(std::array{FrameOptions().width, FrameOptions().height});
}

/// A `Renderer` that any Python thread may call. A mutex serializes the calls.
class SynchronizedRenderer {
 public:
  SynchronizedRenderer(DeviceChoice device, std::optional<int> gpu) : renderer_(device, {.gpu = gpu}) {}

  void set_solid(const Solid& solid, const std::string& scheme_name, const std::optional<ColorLike>& background,
                 const std::optional<Section>& section) {
    ColorScheme scheme = ColorScheme::load(scheme_name);
    if (background) scheme.set_background(to_color(*background));
    const std::scoped_lock lock(mutex_);
    renderer_.set_solid(solid, scheme, section);
    solid_has_alpha_ = scheme.background.alpha < 1;
  }

  void set_drawing(const Drawing& drawing, const ColorLike& background) {
    const Color color = to_color(background);
    const std::scoped_lock lock(mutex_);
    renderer_.set_drawing(drawing, color);
    drawing_has_alpha_ = color.alpha < 1;
  }

  template <Memory kMemory>
  PythonFrame<kMemory> render_views(const Views& views, std::optional<int> requested_width,
                                    std::optional<int> requested_height, int samples, bool depth, bool normals,
                                    bool ids, bool edges, bool wireframe, Look look, bool axes, bool scales,
                                    bool crosshairs, bool hatching, std::optional<Projection> projection) {
    const int width = requested_width ? *requested_width : get_default_size(views)[0];
    const int height = requested_height ? *requested_height : get_default_size(views)[1];
    const FrameOptions options{width, height, samples, depth,    {axes, scales, crosshairs, hatching}, normals, ids,
                               edges, look,   {},      wireframe};
    options.validate();
    const auto fit_camera = [&](const Point& rotation) {
      return renderer_.fitted({.rotation = rotation, .projection = projection.value_or(Projection::kPerspective)},
                              1.0 * width / height);
    };
    const auto resolve_view = [&]<class ViewType>(const ViewType& view) {
      if constexpr (std::is_same_v<ViewType, std::string>) {
        return fit_camera(view_rotation(view));
      } else if constexpr (std::is_same_v<ViewType, Point>) {
        return fit_camera(view);
      } else if constexpr (std::is_same_v<ViewType, Camera>) {
        Camera camera = view;
        camera.projection = projection.value_or(camera.projection);
        return camera;
      } else {
        return view;
      }
    };
    const std::scoped_lock lock(mutex_);
    std::vector<Camera> cameras;
    std::visit(
        [&]<class ViewType>(const ViewType& view) {
          if constexpr (std::is_same_v<ViewType, std::vector<View>>) {
            for (const View& list_item : view) cameras.push_back(std::visit(resolve_view, list_item));
            renderer_.draw(cameras, options);
          } else {
            renderer_.draw(resolve_view(view), options);
          }
        },
        views);
    return {renderer_.read(kMemory), static_cast<int>(cameras.size()),
            std::holds_alternative<Viewport>(views) ? drawing_has_alpha_ : solid_has_alpha_};
  }

  /// Returns a function that calls `member` of the wrapped `Renderer` with the mutex locked.
  template <class Result, class... Arguments>
  static auto make_locked_method(Result (Renderer::*member)(Arguments...)) {
    return [member](SynchronizedRenderer& self, Arguments... arguments) {
      const std::scoped_lock lock(self.mutex_);
      return (self.renderer_.*member)(arguments...);
    };
  }

  std::string get_device_name() {
    const std::scoped_lock lock(mutex_);
    return renderer_.device_name();
  }

 private:
  std::mutex mutex_;
  Renderer renderer_;
  bool solid_has_alpha_ = false;
  bool drawing_has_alpha_ = true;
};

template <Memory kMemory>
void bind_draw(nb::class_<SynchronizedRenderer>& renderer, const char* name, const char* docstring) {
  const FrameOptions defaults;
  renderer.def(name, &SynchronizedRenderer::render_views<kMemory>, "view"_a = "diagonal", nb::kw_only(),
               "width"_a = nb::none(), "height"_a = nb::none(), "samples"_a = defaults.samples, "depth"_a = false,
               "normals"_a = false, "ids"_a = false, "edges"_a = false, "wireframe"_a = false, "look"_a = defaults.look,
               "axes"_a = false, "scales"_a = false, "crosshairs"_a = false, "hatching"_a = false,
               "projection"_a = nb::none(), ReleaseGil(), docstring);
}

std::vector<std::array<float, 4>> load_scheme_colors(const std::string& name_or_file) {
  const ColorScheme scheme = ColorScheme::load(name_or_file);
  std::vector<std::array<float, 4>> colors;
  for (const Color& color : {scheme.background, scheme.horizon.value_or(scheme.background), scheme.solid, scheme.cut,
                             scheme.axes, scheme.crosshairs})
    colors.push_back({color.red, color.green, color.blue, color.alpha});
  return colors;
}

void bind_value_types(nb::module_& module) {
  nb::class_<Bounds> bounds(module, "Bounds", "An axis-aligned bounding box.");
  bind_pickling(bounds, &Bounds::low, &Bounds::high);
  bounds.def_ro("low", &Bounds::low).def_ro("high", &Bounds::high);
  nb::class_<Section> section(module, "Section",
                              "A clipping plane through `point`. The half-space that `normal` points into is removed.");
  bind_pickling(section, &Section::normal, &Section::point);
  section.def(nb::init<Point, Point>(), "normal"_a = Section().normal, "point"_a = Section().point)
      .def_ro("normal", &Section::normal)
      .def_ro("point", &Section::point);
  nb::class_<Viewport> viewport(module, "Viewport", "The mapping from a drawing's coordinates to an image's pixels.");
  bind_pickling(viewport, &Viewport::origin, &Viewport::scale);
  viewport.def(nb::init<Point2, Point2>(), "origin"_a = Viewport().origin, "scale"_a = Viewport().scale)
      .def_rw("origin", &Viewport::origin, "The point of the drawing at the image's top left corner.")
      .def_rw("scale", &Viewport::scale, "Pixels per drawing unit, along each axis.");
  nb::class_<Page>(module, "Page", "The image size and viewport that show one rectangle of a drawing.")
      .def(
          "__init__",
          [](Page* page, const Rectangle& area, int width, int height, double zoom) {
            new (page) Page(Page::of(area, {width, height, zoom}));
          },
          "area"_a, nb::kw_only(), "width"_a = 0, "height"_a = 0, "zoom"_a = 1,
          "`area` is (left, top, right, bottom). If one of `width` and `height` is 0, it follows from the other; if "
          "both are, they follow from `zoom`. If neither is, the image fits within them.")
      .def_prop_ro("width", [](const Page& page) { return page.size.width; })
      .def_prop_ro("height", [](const Page& page) { return page.size.height; })
      .def_ro("viewport", &Page::viewport)
      .def("__getstate__",
           [](const Page& page) { return std::tuple{page.size.width, page.size.height, page.viewport}; })
      .def("__setstate__", [](Page& page, const std::tuple<int, int, Viewport>& state) {
        new (&page) Page{{std::get<0>(state), std::get<1>(state)}, std::get<2>(state)};
      });
}

}  // namespace

void bind_renderer(nb::module_& module) {
  bind_value_types(module);
  module.def(
      "load_scheme_colors", load_scheme_colors, "scheme"_a,
      "Returns the RGBA channels of each color of `scheme`, with which a dataset detects a changed scheme file.");
  nb::class_<SynchronizedRenderer> renderer(
      module, "Renderer", "Renders a solid and a drawing any number of times, reusing its device and buffers.");
  renderer
      .def(nb::init<DeviceChoice, std::optional<int>>(), "device"_a = DeviceChoice::kAuto, nb::kw_only(),
           "gpu"_a = nb::none(),
           "`device='auto'` uses the CPU until the expected work outweighs the GPU's start-up time. `gpu` is a CUDA "
           "device index.")
      .def_prop_ro("device", &SynchronizedRenderer::get_device_name, ReleaseGil(),
                   "'cpu' or 'cuda': the device in use.")
      .def("set_solid", &SynchronizedRenderer::set_solid, "solid"_a, nb::kw_only(), "scheme"_a = "Cornfield",
           "background"_a = nb::none(), "section"_a = nb::none(), ReleaseGil(),
           "Sets the solid to render. Shapes that `solid` shares with the previous solid are not encoded again.\n\n"
           "`scheme` is the name of an OpenSCAD color scheme, or the path of its .json file.")
      .def(
          "set_drawing", &SynchronizedRenderer::set_drawing, "drawing"_a, nb::kw_only(), "background"_a = "transparent",
          ReleaseGil(),
          "Sets the drawing to render. Subtrees that `drawing` shares with the previous drawing are not encoded again.")
      .def("bounds", SynchronizedRenderer::make_locked_method(&Renderer::bounds), ReleaseGil(),
           "Returns a tight bounding box of the solid, or None if the solid is empty.")
      .def("fitted", SynchronizedRenderer::make_locked_method(&Renderer::fitted), "camera"_a.sig("Camera()") = Camera(),
           "aspect"_a = 1, ReleaseGil(),
           "Returns `camera`, moved so that the solid fits in an image whose width / height is `aspect`.")
      .def("expect_frames", SynchronizedRenderer::make_locked_method(&Renderer::expect_frames), "count"_a, ReleaseGil(),
           "Tells `device='auto'` that `count` more frames will be rendered.");
  bind_draw<Memory::kHost>(renderer, "draw",
                           "Renders the solid from a view or a list of views, or the drawing in a `Viewport`.\n\n"
                           "A view is a `Camera`, a name such as 'front', or three rotation angles. For a name or "
                           "angles, a camera is fitted to the solid. `projection` overrides that of each camera.\n"
                           "`width` and `height` default to the camera's `image_size`, or else to 512.\n"
                           "`samples=1` disables antialiasing. A drawing uses only `width` and `height`.");
  bind_draw<Memory::kDevice>(renderer, "draw_on_device", "Renders like `draw`, but leaves a GPU frame in GPU memory.");
}

}  // namespace kerf::python
