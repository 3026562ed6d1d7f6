#include <malloc.h>

#include "drawing_layout.h"
#include "frame_writer.h"
#include "kerf/svg.h"
#include "render_context.h"

namespace kerf::cli {

void render_drawing(const Task& task, RenderContext& context) {
  const apps::Options& options = context.options;
  const Svg svg = load_svg(task.input, options.svg);
  reject_overwritten_dependencies(options, task, svg.linked_files);
  context.dependencies.insert(svg.linked_files.begin(), svg.linked_files.end());
  context.report_warnings(svg.warnings);
  if (svg.drawing.empty()) context.report_warnings({{"the drawing is empty", {task.input.string()}}});
  context.timings.read_ms = context.timings.restart_stopwatch();

  const auto [page, drawing] = lay_out_drawing(svg, options);
  const Color background = options.background.value_or(Color{0, 0, 0, 0});
  context.renderer.set_drawing(drawing, background);
  // The source text and the XML tree have been freed. The frame reuses a few megabytes, and any more are released.
  constexpr std::size_t kMaxRetainedBytes = std::size_t{16} << 20;
  if (options.inputs.size() == 1 && options.inputs[0] == task.input && mallinfo2().fordblks > kMaxRetainedBytes)
    malloc_trim(0);
  context.timings.prepare_ms = context.timings.restart_stopwatch();
  FrameWriter(task, context, page.size, background.alpha < 1).write_frame([&](const FrameOptions& band) {
    context.renderer.draw(page.viewport, band);
  });
}

}  // namespace kerf::cli
