#include "solid/render/solid_scenes.h"

#include <algorithm>
#include <cmath>
#include <format>

#include "kerf/error.h"
#include "math/points.h"
#include "solid/render/format_point.h"

namespace kerf {
namespace {

Plane to_section_plane(const Section& section) {
  const Vec3 normal = glm::normalize(to_vec3(section.normal));
  if (!is_finite(normal) || !is_finite(to_vec3(section.point)) || normal == Vec3(0)) {
    throw Error(std::format(
        "section point must be finite and section normal must be finite and nonzero, got point {} and normal {}",
        format_point(section.point), format_point(section.normal)));
  }
  return {normal, glm::dot(normal, to_vec3(section.point))};
}

/// Returns the region around the camera's target that `rays` show, quantized so that it stays the same while the camera
/// orbits or moves a little.
CloseUp make_close_up(const CameraRays& rays, const Scene& scene) {
  // In a smaller region, the rounding of double-precision coordinates would exceed the tolerance.
  constexpr double kMinRelativeRadius = 1e-9;
  const double view_size = rays.is_perspective ? rays.focus_distance : rays.pixel_size * rays.get_full_height();
  const double min_radius = std::max(view_size, kMinRelativeRadius * (glm::length(scene.center) + scene.radius));
  const double radius = std::exp2(2 * std::ceil(std::log2(min_radius) / 2));
  return {glm::round((rays.eye + rays.forward * rays.focus_distance) / radius) * radius, radius};
}

}  // namespace

void SolidScenes::set_solid(const Solid& solid, const ColorScheme& scheme, const std::optional<Section>& section) {
  section_ = section ? std::optional(to_section_plane(*section)) : std::nullopt;
  solid_ = solid.node();
  scheme_ = scheme;
  for (Variant& variant : variants_) {
    variant.is_current = false;
    variant.close_up.reset();
  }
}

void SolidScenes::encode_and_upload(Device& device, int subgroup_width, const FormulaOptions& options,
                                    DeviceScene& scene) {
  scene.upload_scene(device, encode_scene(solid_, options, subgroup_width, shapes_));
}

const DeviceScene& SolidScenes::get_scene(Device& device, int subgroup_width, Content content, bool is_complemented) {
  const std::scoped_lock lock(mutex_);
  Variant& variant = get_variant(content, is_complemented);
  if (variant.is_current) return variant.scene;
  encode_and_upload(device, subgroup_width, {content, is_complemented, scheme_.solid, scheme_.cut, section_},
                    variant.scene);
  variant.is_current = true;
  return variant.scene;
}

std::shared_ptr<const DeviceScene> SolidScenes::get_scene_for_view(Device& device, int subgroup_width, Content content,
                                                                   bool is_complemented, const CameraRays& rays) {
  const DeviceScene& scene = get_scene(device, subgroup_width, content, is_complemented);
  const CloseUp close_up = make_close_up(rays, scene.host);
  // The aliasing constructor, with no owner.
  if (close_up.radius >= scene.host.max_close_up_radius) return {std::shared_ptr<void>(), &scene};

  const std::scoped_lock lock(mutex_);
  Variant& variant = get_variant(content, is_complemented);
  if (variant.close_up == close_up) return variant.close_up_scene;
  auto close_up_scene = std::make_shared<DeviceScene>();
  encode_and_upload(device, subgroup_width, {content, is_complemented, scheme_.solid, scheme_.cut, section_, close_up},
                    *close_up_scene);
  variant.close_up = close_up;
  return variant.close_up_scene = close_up_scene;
}

}  // namespace kerf
