#pragma once

#include <array>
#include <optional>
#include <string_view>

#include "kerf/export.h"
#include "kerf/path.h"

namespace kerf {

/// A 3D point or vector: x, y and z.
using Point = std::array<double, 3>;

/// An axis-aligned bounding box.
struct Bounds {
  Point low{};
  Point high{};
};

/// The rows of OpenCV's camera matrix, [[fx, 0, cx], [0, fy, cy], [0, 0, 1]]. Pixel centers have integer coordinates.
/// It maps a camera-space point (x, y, z) to (x / z, y / z) times the focal lengths plus (cx, cy); without the division
/// if the projection is orthographic.
using IntrinsicMatrix = std::array<std::array<double, 3>, 3>;

/// The rows of a rigid transform from model space to OpenCV's camera space, which has x right, y down and z forward.
using ExtrinsicMatrix = std::array<std::array<double, 4>, 4>;

enum class Projection { kPerspective, kOrthographic };

/// A camera's position and orthonormal axes, in model coordinates.
struct CameraBasis {
  Point eye{};
  Point right{};    ///< The direction of increasing pixel x.
  Point down{};     ///< The direction of increasing pixel y.
  Point forward{};  ///< The view axis, along which depth is measured.
};

/// The ray through one image position, in model coordinates.
struct PixelRay {
  Point origin{};     ///< The point at depth 0: in perspective, the eye.
  Point direction{};  ///< Scaled so that its component along the view axis is 1.

  /// Returns the point of the ray at `depth`, as `Frame::depth` measures it.
  constexpr Point get_point(double depth) const {
    return {origin[0] + direction[0] * depth, origin[1] + direction[1] * depth, origin[2] + direction[2] * depth};
  }
};

/// OpenSCAD's camera, with its defaults. Angles are in degrees.
struct KERF_API Camera {
  Point target{0, 0, 0};
  /// Euler angles about x, then y, then z. At zero the camera looks along -z, with +y up.
  Point rotation{55, 0, 25};
  double distance = 140;        ///< From the eye to `target`.
  double field_of_view = 22.5;  ///< Vertical.
  Projection projection = Projection::kPerspective;
  /// The offset of the principal point from the image's center, to the right and downward, as fractions of the image's
  /// width and height. Each is in [-16, 16].
  Point2 shift{0, 0};
  /// A pixel's width divided by its height, which is fy / fx. In [1 / 64, 64].
  double pixel_aspect = 1;
  /// The `width` and `height` of `from_matrices`. At any other size, the vertical field of view is the same.
  std::optional<std::array<int, 2>> image_size{};

  /// Returns a camera at `eye` that looks at `target`. `up` points upward in the image, and by default is +z. Throws
  /// `Error` if `up` is given and is parallel to the view axis.
  static Camera looking(const Point& eye, const Point& target, const std::optional<Point>& up = {});

  /// Returns the camera that has these matrices in an image of `width` by `height` pixels. Its target is as far from
  /// the eye as the origin is. Throws `Error` if `intrinsics` has skew or `extrinsics` is not rigid.
  static Camera from_matrices(const IntrinsicMatrix& intrinsics, const ExtrinsicMatrix& extrinsics, int width,
                              int height, Projection projection = Projection::kPerspective);

  /// Sets `distance` so that the bounding sphere of `bounds` fits in an image whose width / height is `aspect`.
  /// If `centre` is true, first moves `target` to the center of `bounds`. Throws `Error` if `shift` moves the principal
  /// point out of the image.
  void view_all(const Bounds& bounds, double aspect, bool centre);

  // The remaining functions use the renderer's own rays, and throw `Error` for a camera that it would reject.
  // Pixel coordinates start at the top left corner of an image of `width` by `height` pixels, both at least 1. The
  // center of the pixel in column x and row y is (x + 0.5, y + 0.5).

  CameraBasis compute_basis() const;

  /// Returns the ray through the pixel coordinates `pixel`.
  PixelRay compute_pixel_ray(Point2 pixel, int width, int height) const;

  /// Returns the pixel coordinates of `point`, which may be outside the image. In perspective, returns `std::nullopt`
  /// for a point whose depth is not positive.
  std::optional<Point2> project_point(const Point& point, int width, int height) const;

  /// Unlike the pixel coordinates above, those of the result are integers at pixel centers.
  IntrinsicMatrix compute_intrinsics(int width, int height) const;

  ExtrinsicMatrix compute_extrinsics() const;

  bool operator==(const Camera&) const = default;
};

/// A camera rotation from OpenSCAD's View menu.
struct NamedView {
  std::string_view name;
  Point rotation;
};

inline constexpr std::array<NamedView, 7> kNamedViews{{{"diagonal", {55, 0, 25}},
                                                       {"front", {90, 0, 0}},
                                                       {"right", {90, 0, 90}},
                                                       {"back", {90, 0, 180}},
                                                       {"left", {90, 0, 270}},
                                                       {"top", {0, 0, 0}},
                                                       {"bottom", {180, 0, 0}}}};

/// Returns the rotation of the entry of `kNamedViews` with this `name`. Throws `Error` if there is none.
KERF_API Point view_rotation(std::string_view name);

}  // namespace kerf
