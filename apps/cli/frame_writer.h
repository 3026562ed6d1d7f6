#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "render_context.h"

namespace kerf::cli {

/// Renders the frames of one task band by band, and writes each band to the task's output files.
class FrameWriter {
 public:
  /// A `frame_count` of 0 gives a single unnumbered image.
  FrameWriter(const Task& task, RenderContext& context, const FrameOptions& frame_options, bool with_alpha,
              int frame_count = 0);

  /// Writes the next frame. Calls `render_band` for each band, and takes the pixels from `read_band`, or from the
  /// renderer if `read_band` is empty. Returns false if this is the first frame and each band has a uniform color.
  bool write_frame(const std::function<void(const FrameOptions&)>& render_band,
                   const std::function<Frame()>& read_band = {});

  /// Sets the number of the next frame, for numbered outputs.
  void skip_to_frame(int frame_index) { frame_index_ = frame_index; }

 private:
  const Task& task_;
  RenderContext& context_;
  FrameOptions frame_options_;
  bool with_alpha_;
  int frame_count_;
  int frame_index_ = 0;
  std::vector<std::optional<PictureWriter>> image_writers_;  ///< One for each of `task_.image_outputs`.
};

}  // namespace kerf::cli
