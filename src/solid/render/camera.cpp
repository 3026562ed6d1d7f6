#include "kerf/camera.h"

#include <algorithm>
#include <cmath>
#include <format>
#include <string>

#include <glm/geometric.hpp>
#include <glm/matrix.hpp>
#include <glm/trigonometric.hpp>

#include "kerf/error.h"
#include "solid/render/camera_rays.h"
#include "solid/render/format_point.h"

namespace kerf {
namespace {

/// Admits a rotation matrix that was stored with four decimals.
constexpr double kOrthonormalityTolerance = 1e-3;

void validate_image_size(int width, int height) {
  if (width < 1 || height < 1)
    throw Error(std::format("width and height must be at least 1, got {}x{}", width, height));
}

CameraRays make_image_rays(const Camera& camera, int width, int height) {
  validate_image_size(width, height);
  return CameraRays::from_camera(camera, width, height);
}

/// Returns `Camera::rotation` for the orthonormal image axes `right` and `down`.
Point compute_euler_angles(const Vec3& right, const Vec3& down) {
  const double z = std::atan2(right.y, right.x);
  // x is derived from the chosen z, which keeps the rotation exact at gimbal lock, where z is arbitrary.
  const Vec3 rotated_y_axis(-std::sin(z), std::cos(z), 0);
  const double x = std::atan2(glm::dot(rotated_y_axis, glm::cross(right, down)), -glm::dot(rotated_y_axis, down));
  return to_point(glm::degrees(Vec3(x, std::atan2(-right.z, std::hypot(right.x, right.y)), z)));
}

void validate_intrinsics(const IntrinsicMatrix& intrinsics) {
  const double fx = intrinsics[0][0];
  const double fy = intrinsics[1][1];
  if (!(fx > 0 && fy > 0 && std::isfinite(fx + fy)))
    throw Error(std::format("the focal lengths of intrinsics must be positive and finite, got {:g} and {:g}", fx, fy));
  if (!(std::abs(intrinsics[0][1]) <= 1e-9 * fx && std::abs(intrinsics[1][0]) <= 1e-9 * fy)) {
    throw Error(std::format("intrinsics must have no skew: entries [0][1] and [1][0] must be 0, got {:g} and {:g}",
                            intrinsics[0][1], intrinsics[1][0]));
  }
  if (!(glm::distance(to_vec3(intrinsics[2]), Vec3(0, 0, 1)) <= 1e-6))
    throw Error(std::format("the third row of intrinsics must be [0, 0, 1], got {}", format_point(intrinsics[2])));
}

/// Returns the linear part of `extrinsics`, transposed, so that its columns are the camera's axes. Throws `Error`
/// unless `extrinsics` is a rigid transform.
glm::dmat3 get_camera_axes(const ExtrinsicMatrix& extrinsics) {
  if (const auto& [a, b, c, d] = extrinsics[3]; !(std::hypot(a, b, c) + std::abs(d - 1) <= 1e-6)) {
    throw Error(
        std::format("the fourth row of extrinsics must be [0, 0, 0, 1], got [{:g}, {:g}, {:g}, {:g}]", a, b, c, d));
  }
  glm::dmat3 axes;
  for (int row = 0; row < 3; ++row) axes[row] = {extrinsics[row][0], extrinsics[row][1], extrinsics[row][2]};
  const glm::dmat3 residual = glm::transpose(axes) * axes - glm::dmat3(1);
  const double error = std::hypot(glm::length(residual[0]), glm::length(residual[1]), glm::length(residual[2]));
  if (!(error <= kOrthonormalityTolerance && glm::determinant(axes) > 0)) {
    throw Error(
        std::format("the upper left 3x3 block of extrinsics must be a rotation, with determinant 1 and orthonormal "
                    "within {:g}, got "
                    "determinant {:g} and error {:g}",
                    kOrthonormalityTolerance, glm::determinant(axes), error));
  }
  return axes;
}

}  // namespace

Camera Camera::looking(const Point& eye, const Point& target, const std::optional<Point>& up) {
  const Vec3 to_eye = to_vec3(eye) - to_vec3(target);
  if (up) {
    const Vec3 forward = -glm::normalize(to_eye);
    const Vec3 right = glm::cross(forward, glm::normalize(to_vec3(*up)));
    if (!(glm::length(right) > 1e-9)) {
      throw Error(std::format("up and target - eye must be nonzero and not parallel, got {} and {}", format_point(*up),
                              format_point(to_point(to_vec3(target) - to_vec3(eye)))));
    }
    return {target, compute_euler_angles(glm::normalize(right), glm::normalize(glm::cross(forward, right))),
            glm::length(to_eye)};
  }
  const double horizontal_distance = std::hypot(to_eye.x, to_eye.y);
  const double azimuth_degrees = horizontal_distance > 0 ? glm::degrees(std::atan2(to_eye.x, -to_eye.y))
                                 : to_eye.z < 0          ? 180
                                                         : 0;
  return {target, {glm::degrees(std::atan2(horizontal_distance, to_eye.z)), 0, azimuth_degrees}, glm::length(to_eye)};
}

Camera Camera::from_matrices(const IntrinsicMatrix& intrinsics, const ExtrinsicMatrix& extrinsics, int width,
                             int height, Projection projection) {
  validate_image_size(width, height);
  validate_intrinsics(intrinsics);
  const glm::dmat3 given_axes = get_camera_axes(extrinsics);
  const Vec3 eye =
      glm::inverse(glm::transpose(given_axes)) * -Vec3(extrinsics[0][3], extrinsics[1][3], extrinsics[2][3]);
  // One Newton step of the polar decomposition removes the rounding error of a stored matrix.
  const glm::dmat3 axes = (given_axes + glm::inverse(glm::transpose(given_axes))) * 0.5;
  const double half_height = height / 2.0 / intrinsics[1][1];
  const double distance = glm::length(eye) > 1e-6 * half_height ? glm::length(eye) : half_height;
  Camera camera{
      .rotation = compute_euler_angles(glm::normalize(axes[0]), glm::normalize(axes[1])),
      .distance = distance,
      .field_of_view = 2 * glm::degrees(std::atan2(half_height, projection == Projection::kPerspective ? 1 : distance)),
      .projection = projection,
      .shift = {(intrinsics[0][2] + 0.5) / width - 0.5, (intrinsics[1][2] + 0.5) / height - 0.5},
      .pixel_aspect = intrinsics[1][1] / intrinsics[0][0],
      .image_size = std::array{width, height}};
  camera.target = to_point(eye + to_vec3(camera.compute_basis().forward) * distance);
  return camera;
}

void Camera::view_all(const Bounds& bounds, double aspect, bool centre) {
  // The distance from the principal point to the nearest border, in half heights of the image.
  const double border_distance =
      std::min(aspect * pixel_aspect * (1 - 2 * std::abs(shift.x)), 1 - 2 * std::abs(shift.y));
  if (std::max(std::abs(shift.x), std::abs(shift.y)) >= 0.5) {
    throw Error(std::format("to fit a camera, its shift must be in (-0.5, 0.5), got ({:g}, {:g})", shift.x, shift.y));
  }
  const Box box{to_vec3(bounds.low), to_vec3(bounds.high)};
  if (centre) target = to_point(box.get_center());
  const double radius = glm::length(box.size()) / 2 + glm::distance(box.get_center(), to_vec3(target));
  const double min_half_angle = std::atan(std::tan(glm::radians(field_of_view / 2)) * border_distance);
  distance = radius / std::sin(min_half_angle);
}

CameraBasis Camera::compute_basis() const {
  const CameraRays rays = make_image_rays(*this, 1, 1);
  return {to_point(rays.eye), to_point(rays.right), to_point(rays.down), to_point(rays.forward)};
}

PixelRay Camera::compute_pixel_ray(Point2 pixel, int width, int height) const {
  const CameraRays rays = make_image_rays(*this, width, height);
  const Vec2 screen_offset = (Vec2(pixel.x, pixel.y) - rays.get_principal_point()) * rays.get_pixel_extent();
  const Vec3 offset = rays.right * screen_offset.x + rays.down * screen_offset.y;
  if (rays.is_perspective) return {to_point(rays.eye), to_point(rays.forward + offset)};
  return {to_point(rays.eye + offset), to_point(rays.forward)};
}

std::optional<Point2> Camera::project_point(const Point& point, int width, int height) const {
  const CameraRays rays = make_image_rays(*this, width, height);
  const Vec3 from_eye = to_vec3(point) - rays.eye;
  const Vec2 pixel_extent = rays.get_pixel_extent() * (rays.is_perspective ? glm::dot(from_eye, rays.forward) : 1);
  if (pixel_extent.y <= 0) return std::nullopt;
  const Vec2 pixel =
      rays.get_principal_point() + Vec2(glm::dot(from_eye, rays.right), glm::dot(from_eye, rays.down)) / pixel_extent;
  return Point2{pixel.x, pixel.y};
}

IntrinsicMatrix Camera::compute_intrinsics(int width, int height) const {
  const CameraRays rays = make_image_rays(*this, width, height);
  const Vec2 focal_lengths = 1.0 / rays.get_pixel_extent();
  const Vec2 principal_point = rays.get_principal_point() - 0.5;
  return {{{focal_lengths.x, 0, principal_point.x}, {0, focal_lengths.y, principal_point.y}, {0, 0, 1}}};
}

ExtrinsicMatrix Camera::compute_extrinsics() const {
  const CameraRays rays = make_image_rays(*this, 1, 1);
  const auto make_row = [&](const Vec3& axis) { return std::array{axis.x, axis.y, axis.z, -glm::dot(axis, rays.eye)}; };
  return {make_row(rays.right), make_row(rays.down), make_row(rays.forward), {0, 0, 0, 1}};
}

Point view_rotation(std::string_view name) {
  const auto* match = std::ranges::find(kNamedViews, name, &NamedView::name);
  if (match != kNamedViews.end()) return match->rotation;
  std::string valid_names;
  for (const NamedView& view : kNamedViews) (valid_names += valid_names.empty() ? "" : ", ") += view.name;
  throw Error(std::format("the view name must be one of {}, got '{}'", valid_names, name));
}

}  // namespace kerf
