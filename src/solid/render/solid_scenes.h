#pragma once

#include <array>
#include <memory>
#include <mutex>
#include <optional>

#include "kerf/renderer.h"
#include "solid/render/camera_rays.h"
#include "solid/render/device_scene.h"

namespace kerf {

/// A solid and its lazily encoded scenes, which all the queues of one device share.
class SolidScenes {
 public:
  using Content = FormulaOptions::Content;

  /// Invalidates the encoded scenes. Throws `Error` if `section` is invalid.
  void set_solid(const Solid& solid, const ColorScheme& scheme, const std::optional<Section>& section);
  void release_device() { variants_ = {}; }

  const std::optional<Plane>& get_section() const { return section_; }
  const ColorScheme& get_color_scheme() const { return scheme_; }

  /// Returns the scene for `content` and `is_complemented`, encoding and uploading it on first use. Thread-safe. Throws
  /// `Error`.
  const DeviceScene& get_scene(Device& device, int subgroup_width, Content content, bool is_complemented);

  /// Returns the same scene as `get_scene`, unless `rays` magnify a small part of a large brush. That needs a scene of
  /// its own, which nearby cameras share.
  std::shared_ptr<const DeviceScene> get_scene_for_view(Device& device, int subgroup_width, Content content,
                                                        bool is_complemented, const CameraRays& rays);

 private:
  struct Variant {
    DeviceScene scene;
    bool is_current = false;
    std::optional<CloseUp> close_up;
    /// The scene of `close_up`. Another queue may still be rendering the one that it replaced.
    std::shared_ptr<DeviceScene> close_up_scene;
  };

  Variant& get_variant(Content content, bool is_complemented) {
    return variants_[static_cast<int>(content) * 2 + (is_complemented ? 1 : 0)];
  }
  /// `mutex_` must be locked.
  void encode_and_upload(Device& device, int subgroup_width, const FormulaOptions& options, DeviceScene& scene);

  SolidPtr solid_;
  ColorScheme scheme_;
  std::optional<Plane> section_;
  std::mutex mutex_;
  ShapeTable shapes_;
  std::array<Variant, 6> variants_;
};

}  // namespace kerf
