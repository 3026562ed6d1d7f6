#include <array>
#include <cstddef>
#include <format>
#include <optional>
#include <utility>

#include "conversions.h"

namespace kerf::python {
namespace {

using ImageSize = std::array<int, 2>;

template <std::size_t kSize>
auto to_numpy(std::array<std::array<double, kSize>, kSize> matrix) {
  return nb::ndarray<nb::numpy, double, nb::shape<kSize, kSize>>(matrix.data()).cast();
}

Camera make_camera_from_matrices(const MatrixLike<double, 3>& intrinsics, const MatrixLike<double, 4>& extrinsics,
                                 int width, int height, Projection projection) {
  const auto k = get_rows(intrinsics);
  const auto e = get_rows(extrinsics);
  if (k.size() != 3 || (e.size() != 3 && e.size() != 4)) {
    throw Error(std::format("intrinsics must be 3x3 and extrinsics 3x4 or 4x4, got {}x3 and {}x4", k.size(), e.size()));
  }
  return Camera::from_matrices({k[0], k[1], k[2]},
                               {e[0], e[1], e[2], e.size() == 4 ? e[3] : std::array{0., 0., 0., 1.}}, width, height,
                               projection);
}

nb::tuple get_constructor_arguments(const Camera& camera) {
  return nb::make_tuple(camera.target, camera.rotation, camera.distance, camera.field_of_view, camera.projection,
                        camera.shift, camera.pixel_aspect, camera.image_size);
}

}  // namespace

void bind_cameras(nb::module_& module) {
  const Camera defaults;
  nb::class_<Camera>(module, "Camera", "OpenSCAD's camera, with its defaults. Angles are in degrees.")
      .def(nb::init<Point, Point, double, double, Projection, Point2, double, std::optional<ImageSize>>(),
           "target"_a = defaults.target, "rotation"_a = defaults.rotation, "distance"_a = defaults.distance,
           "field_of_view"_a = defaults.field_of_view, "projection"_a = defaults.projection, "shift"_a = defaults.shift,
           "pixel_aspect"_a = defaults.pixel_aspect, "image_size"_a = nb::none())
      .def_static("looking", &Camera::looking, "eye"_a, "target"_a, "up"_a = nb::none(),
                  "Returns a camera at `eye` that looks at `target`. `up` points upward in the image; by default, +z.")
      .def_static("from_matrices", make_camera_from_matrices, "intrinsics"_a, "extrinsics"_a, "width"_a, "height"_a,
                  nb::kw_only(), "projection"_a = defaults.projection,
                  "Returns the camera that has these matrices in an image of `width` by `height` pixels.\n\n"
                  "The convention is OpenCV's. `intrinsics` is [[fx, 0, cx], [0, fy, cy], [0, 0, 1]] in pixels, with "
                  "integer coordinates at pixel centers. `extrinsics` is a rigid 4x4 or 3x4 world-to-camera matrix, "
                  "with x right, y down and z forward.")
      .def(
          "compute_intrinsics",
          [](const Camera& camera, int width, int height) {
            return to_numpy(camera.compute_intrinsics(width, height));
          },
          "width"_a, "height"_a,
          "Returns the 3x3 camera matrix for an image of `width` by `height` pixels, as in `from_matrices`. The focal "
          "lengths of an orthographic camera are pixels per model unit.")
      .def(
          "compute_extrinsics", [](const Camera& camera) { return to_numpy(camera.compute_extrinsics()); },
          "Returns the 4x4 world-to-camera matrix, as in `from_matrices`.")
      .def_rw("target", &Camera::target)
      .def_rw("rotation", &Camera::rotation,
              "Rotation angles about x, then y, then z. At (0, 0, 0) the camera looks along -z, with +y up.")
      .def_rw("distance", &Camera::distance)
      .def_rw("field_of_view", &Camera::field_of_view, "The vertical field of view, in degrees.")
      .def_rw("projection", &Camera::projection)
      .def_rw("shift", &Camera::shift,
              "The principal point's offset from the image's center, as fractions of the image's width and height.")
      .def_rw("pixel_aspect", &Camera::pixel_aspect, "A pixel's width divided by its height, which is fy / fx.")
      .def_rw("image_size", &Camera::image_size, "The default `width` and `height` of `draw`, or None.")
      .def(
          "__reduce__",
          [](const Camera& camera) { return nb::make_tuple(nb::type<Camera>(), get_constructor_arguments(camera)); },
          nb::sig("def __reduce__(self) -> tuple[typing.Any, ...]"))
      .def("__repr__",
           [](const Camera& camera) { return nb::str("Camera{}").format(get_constructor_arguments(camera)); });
  module.def("view_rotation", view_rotation, "name"_a,
             "Returns the rotation of the view `name`: diagonal, front, right, back, left, top or bottom.");
}

}  // namespace kerf::python
