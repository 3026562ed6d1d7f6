#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "kerf/camera.h"
#include "kerf/color.h"
#include "kerf/drawing.h"
#include "kerf/export.h"
#include "kerf/image.h"
#include "kerf/solid.h"

namespace kerf {

/// The colors of the background, of the guides, and of faces to which a model assigns no color.
struct KERF_API ColorScheme {
  Color background = Color::from_rgb(0xFFFFE5);
  Color solid = Color::from_rgb(0xF9D72C);
  Color cut = Color::from_rgb(0x9DCB51);
  Color axes = Color::from_rgb(0x000000);
  Color crosshairs = Color::from_rgb(0x800000);
  /// If set, the background is a vertical gradient from `background` at the top to this color at the bottom.
  std::optional<Color> horizon;

  void set_background(const Color& color) {
    background = color;
    horizon.reset();
  }

  /// Returns one of OpenSCAD's schemes, such as "Tomorrow Night". Throws `Error` if `name` is unknown.
  static ColorScheme named(std::string_view name);
  /// Like `named`, but also accepts the path of a `.json` file in OpenSCAD's format, and the name of a scheme in the
  /// user's OpenSCAD configuration directory. A color that the file omits has its default value.
  static ColorScheme load(std::string_view name_or_file);
};

enum class DeviceChoice {
  kAuto,  ///< The CPU, until the time that a GPU would save on the expected frames exceeds its start-up time.
  kCpu,
  kCuda,
};

/// Performance parameters of the kernels. The defaults are the fastest.
struct Tuning {
  int stop_size = 8;            ///< The tile size in pixels at which culling stops: a power of two in [1, 128].
  int slots = 3;                ///< A tile with at most this many factors is resolved. In [1, 3].
  int splits_per_pass = 0;      ///< Quadtree levels per culling pass, in [1, 3]. 0 selects the device's default.
  int subgroup_width = 0;       ///< The subgroup width of traversal: 32 or 64. 0 selects the device's default.
  bool traversal = true;        ///< If false, every tile is seeded with every brush.
  bool erasure = true;          ///< Enables Goldfeather erasure within each product.
  bool occlusion = true;        ///< Enables occlusion culling between products.
  std::string instruction_set;  ///< "avx512", "avx2", "ssse3" or "baseline". Empty selects the fastest.
  /// The CUDA device index; by default, the current device. kerf leaves each thread's current device unchanged.
  std::optional<int> gpu;
};

/// Overlay lines, which opaque parts of the model occlude.
struct Guides {
  bool axes = false;
  bool scales = false;  ///< Scale ticks. They require `axes`.
  bool crosshairs = false;
  bool hatching = false;  ///< Diagonal lines on the opaque caps of a section.

  bool operator==(const Guides&) const = default;
};

/// A cutting plane. The half-space into which `normal` points is removed from the solid.
struct Section {
  Point normal{0, 0, 1};  ///< Must be nonzero; need not be normalized.
  Point point{0, 0, 0};   ///< Any point on the plane.

  bool operator==(const Section&) const = default;
};

/// The shading mode.
enum class Look {
  kPlain,   ///< OpenSCAD's preview.
  kStudio,  ///< Softer lights, highlights and ambient occlusion.
  kHeat,    ///< A heat map of the number of factors that remain in each tile after culling.
};

/// A range of full-width image rows.
struct Band {
  int top = 0;
  int height = 0;

  bool operator==(const Band&) const = default;
};

struct KERF_API FrameOptions {
  static constexpr int kMaxSize = 32768;
  static constexpr int kMaxSamples = 16;

  int width = 512;
  int height = 512;
  /// The image is as good as with this many samples in every pixel. 1 samples only the pixel center, and 0 is as good
  /// as a 3x3 grid.
  int samples = 0;
  bool depth = false;
  Guides guides;
  bool normals = false;
  bool ids = false;
  bool edges = false;  ///< Draws feature lines: the silhouettes, creases and depth steps of opaque surfaces.
  Look look = Look::kPlain;
  /// If set, only these rows are rendered, and the frame contains only them.
  std::optional<Band> band;
  /// Like `edges`, with lines also between all facets that are not coplanar, and between shapes.
  bool wireframe = false;

  Band rows() const { return band.value_or(Band{0, height}); }
  /// Throws `Error` if a member is out of range.
  void validate() const;
  /// Splits the image, from top to bottom, into the fewest bands that keep the memory of each frame bounded.
  std::vector<Band> bands() const;

  bool operator==(const FrameOptions&) const = default;
};

/// The mapping from a drawing's coordinates to pixels.
struct Viewport {
  Point2 origin;       ///< The point of the drawing at the image's top left corner.
  Point2 scale{1, 1};  ///< Pixels per drawing unit, along each axis.

  constexpr Transform to_pixels() const { return {scale.x, 0, 0, scale.y, -origin.x * scale.x, -origin.y * scale.y}; }
  bool operator==(const Viewport&) const = default;
};

enum class Memory { kHost, kDevice };

/// The images that a renderer produced. Each remains valid and unchanged while any copy of its view exists, and may be
/// read on any thread.
struct Frame {
  ImageView<Pixel> color;
  /// If requested: the distance from the eye to the solid along the view axis, or infinity on a miss. Background (`%`)
  /// and highlight (`#`) overlays are ignored.
  ImageView<float> depth;
  /// If requested: the normal at the hit in model coordinates, facing the camera, or zero on a miss.
  ImageView<Normal> normals;
  /// If requested: the 0-based index in source order of the shape that was hit, or -1 on a miss.
  ImageView<std::int32_t> ids;
  /// The CUDA device index if the images are in GPU memory, and unset if they are in host memory.
  std::optional<int> gpu;
};

/// Returns the number of GPUs that kerf can use.
KERF_API int gpu_count();

/// Renders a solid from any number of cameras and a drawing in any number of viewports, reusing its device and buffers.
/// It must be used by one thread at a time. Members throw `Error`.
class KERF_API Renderer {
 public:
  explicit Renderer(DeviceChoice device = DeviceChoice::kAuto, const Tuning& tuning = {});
  Renderer(Renderer&&) noexcept;
  Renderer& operator=(Renderer&&) noexcept;
  ~Renderer();

  /// Shapes that `solid` shares with the previous solid are not encoded again. `section` caps each part in that part's
  /// color, and also cuts background and highlight geometry.
  void set_solid(const Solid& solid, const ColorScheme& scheme = {}, const std::optional<Section>& section = {});

  /// Subtrees that `drawing` shares with the previous drawing, such as a translated group, are not encoded again.
  void set_drawing(const Drawing& drawing, const Color& background = {0, 0, 0, 0});

  /// Returns the tight bounds of the visible geometry, including background and highlight geometry, or nullopt if there
  /// is none.
  std::optional<Bounds> bounds();

  /// Returns `camera`, moved so that `bounds()` is in view. `aspect` is the image's width divided by its height.
  Camera fitted(Camera camera = {}, double aspect = 1);

  /// Tells `DeviceChoice::kAuto` how many more frames will be rendered. The default estimate is the count so far.
  void expect_frames(int frame_count);

  /// Renders the solid. Returns when the frame is complete in device memory.
  void draw(const Camera& camera, const FrameOptions& options = {});

  /// Renders the solid from each camera, which for small images is faster than separate calls. The frame contains the
  /// views stacked vertically, without gaps.
  void draw(std::span<const Camera> cameras, const FrameOptions& options = {});

  /// Renders the drawing. Only `width`, `height` and `band` of `options` apply.
  void draw(const Viewport& viewport, const FrameOptions& options = {});

  /// Returns the last frame, which `bounds` and `fitted` invalidate. Pixels are copied only from a GPU to the host.
  Frame read(Memory memory = Memory::kHost);

  /// Returns the device in use: "cpu" or "cuda".
  std::string device_name() const;

 private:
  class KERF_HIDDEN State;
  std::unique_ptr<State> state_;
};

}  // namespace kerf
