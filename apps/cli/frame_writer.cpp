#include "frame_writer.h"

#include <algorithm>
#include <cstdint>
#include <filesystem>

namespace kerf::cli {
namespace {

bool is_filled_with(const ImageView<Pixel>& image, Pixel color) {
  for (int y = 0; y < image.height; ++y) {
    if (std::count(image.row(y), image.row(y) + image.width, color) < image.width) return false;
  }
  return true;
}

}  // namespace

FrameWriter::FrameWriter(const Task& task, RenderContext& context, const FrameOptions& frame_options, bool with_alpha,
                         int frame_count)
    : task_(task),
      context_(context),
      frame_options_(frame_options),
      with_alpha_(with_alpha),
      frame_count_(frame_count),
      image_writers_(task.image_outputs.size()) {
  context.renderer.expect_frames(std::max(frame_count, 1) * static_cast<int>(frame_options.bands().size()));
}

bool FrameWriter::write_frame(const std::function<void(const FrameOptions&)>& render_band,
                              const std::function<Frame()>& read_band) {
  for (std::size_t i = 0; i < image_writers_.size(); ++i) {
    const std::filesystem::path& file = task_.image_outputs[i];
    if (is_animation(file) && frame_index_ > 0) continue;
    PictureFormat format = context_.options.picture;
    format.width = frame_options_.width;
    format.height = frame_options_.height;
    format.with_alpha = with_alpha_;
    format.frames = is_animation(file) ? std::max(frame_count_, 1) : 1;
    const std::string& export_format = context_.options.export_format;
    image_writers_[i].emplace(get_frame_path(file, frame_count_, frame_index_), format,
                              export_format.empty() ? "" : "." + export_format);
  }
  std::optional<ArrayWriter<float>> depth_writer;
  std::optional<ArrayWriter<Normal>> normals_writer;
  std::optional<ArrayWriter<std::int32_t>> ids_writer;
  const auto add_rows = [&](auto& writer, const std::filesystem::path& file, const auto& rows) {
    if (file.empty()) return;
    if (!writer)
      writer.emplace(get_frame_path(file, frame_count_, frame_index_), frame_options_.width, frame_options_.height);
    writer->add(rows);
  };

  Timings& timings = context_.timings;
  timings.encode_ms += timings.restart_stopwatch();
  timings.frame_ms.push_back(0);
  bool is_blank = true;
  for (const Band& band : frame_options_.bands()) {
    const double frame_fraction = static_cast<double>(band.top) / frame_options_.height;
    context_.progress.set_task_fraction((frame_index_ + frame_fraction) / std::max(frame_count_, 1));
    frame_options_.band = band;
    render_band(frame_options_);
    timings.frame_ms.back() += timings.restart_stopwatch();
    const Frame frame = read_band ? read_band() : context_.renderer.read();
    for (std::optional<PictureWriter>& writer : image_writers_) writer->add(frame.color);
    add_rows(depth_writer, task_.depth_output, frame.depth);
    add_rows(normals_writer, task_.normals_output, frame.normals);
    add_rows(ids_writer, task_.ids_output, frame.ids);
    is_blank = is_blank && frame_index_ == 0 && is_filled_with(frame.color, frame.color.at(0, 0));
    timings.encode_ms += timings.restart_stopwatch();
  }
  context_.transaction.commit();
  ++frame_index_;
  return !is_blank;
}

}  // namespace kerf::cli
