#pragma once

#include <cstdint>
#include <filesystem>
#include <future>
#include <map>
#include <memory>
#include <optional>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "svg/convert/inherited_state.h"
#include "svg/convert/transforms.h"
#include "svg/memo_cache.h"
#include "svg/work_budget.h"

namespace kerf::svg {

class Typesetter;

/// A converted element, with its bounding box in the coordinate system that `placed.transform` maps to.
struct Instance {
  Placed placed;
  Rectangle bbox;
};

/// The cache key of a referenced element: every input that its conversion depends on.
struct InstanceKey {
  enum Kind : std::uint32_t { kElement, kChildren, kMarker, kPattern, kClip, kMask };

  const Element* element;
  const Style* style;
  Point2 viewport;
  Rectangle bbox;  ///< The referring element's, if the result depends on it.
  Color context_fill, context_stroke;
  Kind kind;
  std::uint32_t flags;

  bool operator==(const InstanceKey&) const = default;
};

/// A converted gradient or pattern. `paint` is in user space, or in the unit square if `uses_bbox_units` is set.
struct PaintServer {
  std::optional<Paint> paint;
  bool uses_bbox_units = false;
  bool is_valid = true;  ///< If false, the fallback paint applies.
};

/// A raster image (`bitmap`) or a vector image (`drawing`), with its intrinsic size in pixels.
struct DecodedImage {
  std::shared_ptr<const Bitmap> bitmap;
  Drawing drawing;
  Point2 size;
};

/// The state shared by the conversion of one SVG document to a `Drawing`: its linked documents, styles and caches.
struct ConversionContext {
  ConversionContext(ResourceLoader& loader, WorkBudget& budget, const SvgOptions& options, int image_depth);
  ~ConversionContext();

  /// Parses `resource`, applies the cascade and parses its path data. The first document becomes `main_document`.
  Document& open(Resource resource);

  /// Reads `url`, relative to the document of `referrer`. Throws `Error`.
  Resource fetch(std::string_view url, const Element& referrer);
  Typesetter& get_typesetter();

  /// Returns the target of `link`, such as `#id` or `icons.svg#id`. Warns and returns null if it does not exist.
  const Element* resolve_link(std::string_view link, const Element& referrer);
  /// Also warns and returns null if the target is not an `expected_tag` element, or if the reference is circular.
  const Element* resolve_link(std::string_view link, const Element& referrer, Name expected_tag);
  /// Warns and returns true if `target` is already being converted.
  bool detect_cycle(const Element& target, const Element& referrer);

  /// Returns whether `element` is converted only as an ancestor of `exported_element`, or not at all.
  bool is_outside_export(const Element& element) const {
    return exported_element && &element != exported_element && !exported_element->is_being_converted;
  }

  /// Returns the attribute `name`, or the CSS geometry property that overrides it.
  std::string_view get_geometry_text(const Element& element, const InheritedState& state, Name name);
  /// Returns the length `name` in user units, or `nullopt` if it is absent, `auto` or invalid.
  std::optional<double> get_length(const Element& element, const InheritedState& state, Name name, Axis axis);
  /// Returns the lengths `x` and `y` in user units. Each defaults to 0.
  Point2 get_point(const Element& element, const InheritedState& state, Name x, Name y);

  /// Returns whether a viewport or marker clips its content, which it does unless `overflow` is declared as `visible`
  /// or `auto`.
  bool clips_overflow(const Element& element, const Style& style) {
    return style["overflow"].keyword_index >= 2 || !styles.find_declared_value(element, style, "overflow");
  }

  /// Returns the state for the content of `definition`, which inherits style from its ancestors, not from the referrer.
  InheritedState make_definition_state(const Element& definition, const InheritedState& referrer_state) {
    return {.style = &styles.get_definition_style(definition),
            .viewport = referrer_state.viewport,
            .to_page = referrer_state.to_page};
  }

  /// Returns the cached instance of `element`, or calls `convert`. The result is not cached if it depends on its
  /// position, or if it contains a cycle, since it then depends on where the cycle was entered.
  template <class Convert>
  Instance get_instance(InstanceKey::Kind kind, const Element& element, const InheritedState& state,
                        const Rectangle& bbox, Convert convert) {
    const std::optional<InstanceKey> key = make_instance_key(kind, element, state, bbox);
    if (const Instance* cached = key ? instances.find(*key) : nullptr) return *cached;
    const std::size_t initial_cycle_count = cycle_count_;
    Instance instance = convert();
    if (key && cycle_count_ == initial_cycle_count) instances.get_or_compute(*key, [&] { return instance; });
    return instance;
  }
  /// Returns `nullopt` if a context paint is not a solid color, because the instance then depends on its position.
  static std::optional<InstanceKey> make_instance_key(InstanceKey::Kind kind, const Element& element,
                                                      const InheritedState& state, const Rectangle& bbox);

  ResourceLoader& loader;
  WorkBudget& budget;
  const SvgOptions& options;
  /// The number of enclosing `image` elements. If it is positive, links to files are rejected.
  int image_depth;
  UnitSizes units;
  Cascade cascade{loader, budget};
  StyleResolver styles{loader, budget, cascade, units};
  Document* main_document = nullptr;
  bool is_text_enabled = true;
  bool has_geometry_properties = false;
  /// For polygon import, the element whose shapes are collected. Each shape is emitted once, ignoring its paint.
  const Element* import_root = nullptr;
  /// The element of `SvgOptions::element_id`, or null.
  const Element* exported_element = nullptr;

  /// The paths of `path`, `polygon` and `polyline` elements, indexed by `Element::path_index`.
  std::vector<std::shared_ptr<const Path>> parsed_paths{1};
  MemoCache<InstanceKey, Instance> instances;
  MemoCache<InstanceKey, PaintServer> paint_servers;
  std::unordered_map<std::string_view, DecodedImage> images_by_source;
  /// Avoids hashing the `data:` URL of an embedded image again.
  MemoCache<const Element*, const DecodedImage*> images_by_element;

 private:
  /// Warns and returns null if `url` cannot be loaded.
  Document* open_linked_document(std::string_view url, const Element& referrer);

  std::map<std::pair<const Document*, std::string_view>, Document*> documents_by_link_;
  std::map<std::filesystem::path, Document*> documents_by_file_;
  std::size_t cycle_count_ = 0;
  std::unique_ptr<Typesetter> typesetter_;
  std::future<void> font_loader_;
};

}  // namespace kerf::svg
