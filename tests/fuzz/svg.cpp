#include "kerf/svg.h"

#include "kerf/serialization.h"
#include "support.h"

void kerf::fuzz::process_input(std::string_view bytes) {
  // Spans more than one tile on each axis.
  constexpr int kImageSize = 72;
  const Svg svg = bytes.starts_with("kerf-drawing") ? Svg{deserialize_drawing(bytes), 100, 100}
                                                    : load_svg(write_input_file("input.svg", bytes));
  get_renderer().set_drawing(svg.drawing);
  get_renderer().draw(Viewport{{}, {kImageSize / svg.width, kImageSize / svg.height}}, {kImageSize, kImageSize});
  // A model's `import` converts the same file through a different code path.
  if (bytes.size() % 8 == 0) render_csg(R"(import("input.svg");)");
}
