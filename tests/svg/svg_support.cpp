#include "svg/svg_support.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <format>
#include <iterator>
#include <variant>

#include "kerf/renderer.h"

namespace kerf::testing {
namespace {

int compute_max_channel_difference(const Pixel& a, const Pixel& b) {
  return std::max({std::abs(a.red - b.red), std::abs(a.green - b.green), std::abs(a.blue - b.blue)});
}

}  // namespace

std::string make_svg_page(std::string_view body) {
  return std::format("<svg xmlns='http://www.w3.org/2000/svg' width='100' height='100'>{}</svg>", body);
}

Svg parse_svg_body(std::string_view body) {
  return parse_svg(make_svg_page(body));
}

std::string format_warnings(const Svg& svg) {
  std::string lines;
  for (const Warning& warning : svg.warnings) lines += warning.text() + "\n";
  return lines;
}

std::string repeat_text(std::string_view text, int count) {
  std::string result;
  for (int i = 0; i < count; ++i) result += text;
  return result;
}

RenderedSvg::RenderedSvg(const Svg& svg) {
  Renderer renderer(DeviceChoice::kCpu);
  renderer.set_drawing(svg.drawing, {1, 1, 1});
  renderer.draw(Viewport{}, {.width = kSizePixels, .height = kSizePixels});
  const ImageView<Pixel> image = renderer.read().color;
  for (int y = 0; y < kSizePixels; ++y) pixels_.insert(pixels_.end(), image.row(y), image.row(y) + kSizePixels);
}

::testing::AssertionResult RenderedSvg::has_color(int x, int y, std::string_view color, int tolerance) const {
  const Color expected = Color::parse(color);
  const auto to_byte = [](float channel) { return static_cast<std::uint8_t>(std::lround(channel * 255)); };
  const Pixel& actual = pixels_[y * kSizePixels + x];
  return ::testing::AssertionResult(
             compute_max_channel_difference(
                 actual, {to_byte(expected.red), to_byte(expected.green), to_byte(expected.blue)}) <= tolerance)
         << std::format("the pixel is rgb({} {} {})", actual.red, actual.green, actual.blue);
}

Rectangle RenderedSvg::compute_painted_bounds() const {
  Rectangle box;
  for (int y = 0; y < kSizePixels; ++y) {
    for (int x = 0; x < kSizePixels; ++x) {
      if (compute_max_channel_difference(pixels_[y * kSizePixels + x], {255, 255, 255}) > 16)
        box.add(Rectangle::at(x, y, 1, 1));
    }
  }
  return box;
}

::testing::AssertionResult RenderedSvg::matches(const RenderedSvg& other) const {
  constexpr int kTolerance = 24;
  if (compute_painted_bounds().empty()) return ::testing::AssertionFailure() << "the image is entirely white";
  for (std::size_t i = 0; i < pixels_.size(); ++i) {
    if (compute_max_channel_difference(pixels_[i], other.pixels_[i]) > kTolerance) {
      return ::testing::AssertionFailure()
             << std::format("the images differ at pixel ({}, {})", i % kSizePixels, i / kSizePixels);
    }
  }
  return ::testing::AssertionSuccess();
}

std::vector<const PaintedPath*> collect_paths(const Drawing& drawing) {
  if (drawing.empty()) return {};
  const auto& kind = drawing.node()->kind;
  if (const auto* path = std::get_if<PaintedPath>(&kind)) return {path};
  if (const auto* layered = std::get_if<LayeredDrawing>(&kind)) return collect_paths(layered->content);
  std::vector<const PaintedPath*> paths;
  for (const Placed& child : std::get<std::vector<Placed>>(kind)) {
    std::ranges::copy(collect_paths(child.drawing), std::back_inserter(paths));
  }
  return paths;
}

}  // namespace kerf::testing
