// The stored format of drawings.
#include "kerf/serialization.h"

#include <filesystem>
#include <string>
#include <vector>

#include "kerf/files.h"
#include "svg/svg_support.h"

namespace kerf::testing {
namespace {

/// `effects.svg` has every kind of paint, layer and filter effect, and `effects.drawing` holds it in version 1.
std::filesystem::path get_sample_path(const char* name) {
  return std::filesystem::path(KERF_SAMPLE_DIRECTORY) / name;
}

Svg replace_drawing(Svg svg, std::string_view bytes) {
  svg.drawing = deserialize_drawing(bytes);
  return svg;
}

TEST(DrawingSerialization, KeepsEveryKindOfNode) {
  const Svg svg = load_svg(get_sample_path("effects.svg"));
  const std::string bytes = serialize_drawing(svg.drawing);
  EXPECT_TRUE(RenderedSvg(replace_drawing(svg, bytes)).matches(RenderedSvg(svg)));
  EXPECT_EQ(serialize_drawing(deserialize_drawing(bytes)), bytes);
  EXPECT_TRUE(deserialize_drawing(serialize_drawing({})).empty());
}

TEST(DrawingSerialization, ReadsVersion1) {
  const Svg svg = load_svg(get_sample_path("effects.svg"));
  EXPECT_TRUE(
      RenderedSvg(replace_drawing(svg, read_input(get_sample_path("effects.drawing")))).matches(RenderedSvg(svg)));
}

TEST(DrawingSerialization, StoresSharedSubtreesOnce) {
  Drawing drawing = Drawing::fill(std::make_shared<const Path>(Path::ellipse({}, {1, 2})), {});
  for (int level = 0; level < 20; ++level)
    drawing = Drawing::group({{drawing}, {drawing, Transform::translation(3, 0)}});
  const std::string bytes = serialize_drawing(drawing);
  EXPECT_LT(bytes.size(), 4000);
  EXPECT_EQ(deserialize_drawing(bytes).node()->leaf_count, 1 << 20);
}

TEST(DrawingSerialization, KeepsTheDeepestDrawing) {
  Drawing drawing = Drawing::fill(std::make_shared<const Path>(Path::rectangle({0, 0, 1, 1})), {});
  while (drawing.node()->depth < Drawing::kMaxDepth) drawing = drawing.layered({.opacity = 0.5});
  EXPECT_EQ(deserialize_drawing(serialize_drawing(drawing)).node()->depth, Drawing::kMaxDepth);
}

TEST(DrawingSerialization, KeepsTheFinerLevelsOfAReducedImage) {
  const TestDirectory directory;
  constexpr int kSize = 1000;
  std::vector<Pixel> stripes(std::size_t{kSize} * kSize, {255, 255, 255, 255});
  for (std::size_t index = 0; index < stripes.size(); index += 2) stripes[index] = {255, 0, 0, 255};
  write_png(directory / "stripes.png", {stripes.data(), kSize, kSize, kSize}, false);
  Svg svg = parse_svg(make_svg_page(R"(<image href="stripes.png" width="10" height="10"/>)"), directory / "a.svg");
  svg.drawing = svg.drawing.transformed(Transform::scaling(2000, 2000));
  const RenderedSvg restored(replace_drawing(svg, serialize_drawing(svg.drawing)));
  EXPECT_TRUE(restored.has_color(50, 50, "red", 40));
  EXPECT_TRUE(restored.has_color(70, 50, "white", 40));
}

TEST(DrawingSerialization, DamagedBytesAreErrors) {
  const std::string bytes = read_input(get_sample_path("effects.drawing"));
  for (std::size_t size = 0; size < bytes.size(); size += 37)
    EXPECT_THAT(get_error_message([&] { deserialize_drawing(bytes.substr(0, size)); }), HasSubstr("invalid length"));
  const auto get_error = [&](std::size_t offset, std::string_view replacement) {
    return get_error_message([&] { deserialize_drawing(std::string(bytes).replace(offset, 1, replacement)); });
  };
  EXPECT_THAT(get_error(12, "\2"), HasSubstr("must be 1, got 2"));
  EXPECT_THAT(get_error(16, "\2"), HasSubstr("reference"));
  EXPECT_THAT(get_error(20, "\3"), HasSubstr("type"));
  EXPECT_THAT(get_error_message([&] { deserialize_paint(bytes); }), HasSubstr("signature"));
}

}  // namespace
}  // namespace kerf::testing
