#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "common/options.h"
#include "navigation.h"
#include "part_filter.h"

namespace kerf::viewer {

/// One loaded or evaluated version of the input. Each version has a renderer to itself, so that the previous version
/// can be rendered while the next is encoded, and after the next has failed to load.
class Document {
 public:
  /// The initial camera is fitted to an image of `image_size`. Throws `Error`.
  Document(std::shared_ptr<Renderer> renderer, const apps::Options& options, Model model, const PartFilter& filter,
           Size image_size);
  Document(std::shared_ptr<Renderer> renderer, const apps::Options& options, const Svg& svg);

  /// Returns the page of a drawing, or `std::nullopt` for a model.
  const std::optional<Rectangle>& get_page() const { return page_; }
  /// Returns the estimated bounding box of a model, or `std::nullopt` for a drawing or an empty model.
  const std::optional<Bounds>& get_bounds() const { return bounds_; }
  /// Returns the camera that the script or the command line specifies.
  const Camera& get_initial_camera() const { return initial_camera_; }
  const std::optional<Camera>& get_script_camera() const { return model_.camera; }
  const std::optional<Section>& get_initial_section() const { return initial_section_; }
  /// Returns the model's solid without its hidden parts.
  const Solid& get_solid() const { return filtered_.solid; }

  // These two use the shape ids of `get_solid`. They are thread-safe, may be slow, and throw `Error`.

  std::vector<SourceFrame> find_call_stack(int shape_id) const;
  std::vector<int> find_statement_shapes(const SourceFrame& statement) const;

  /// Returns the renderer, after encoding the solid again if `section` has changed. Not thread-safe. Throws `Error`.
  Renderer& prepare_renderer(const std::optional<Section>& section);

  /// The time that a parameter change took to produce this version, or `std::nullopt` if a file was loaded for it.
  std::optional<double> evaluation_ms;

 private:
  std::shared_ptr<Renderer> renderer_;
  Model model_;
  FilteredSolid filtered_;
  ColorScheme scheme_;
  std::optional<Rectangle> page_;
  std::optional<Bounds> bounds_;
  Camera initial_camera_;
  std::optional<Section> initial_section_;
  std::optional<Section> encoded_section_;
  bool is_encoded_ = true;  ///< False after encoding a section has failed.
};

}  // namespace kerf::viewer
