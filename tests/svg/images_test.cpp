#include <filesystem>
#include <format>
#include <string>
#include <string_view>
#include <vector>

#include "kerf/image.h"
#include "svg/sample_images.h"
#include "svg/svg_support.h"

namespace kerf::testing {
namespace {

std::string make_image_element(std::string_view link, std::string_view attributes = "width='80' height='80'") {
  return std::format("<image href='{}' {}/>", link, attributes);
}

std::string make_data_url(std::string_view base64) {
  return std::format("data:;base64,{}", base64);
}

TEST(Images, DetectsAndDecodesEachFormat) {
  for (const char* data : {kPng, kJpeg, kRotatedJpeg, kCmykJpeg, kGif, kWebP}) {
    const RenderedSvg rendered(make_image_element(make_data_url(data)));
    EXPECT_TRUE(rendered.has_color(20, 20, "red", 8)) << data;
    EXPECT_TRUE(rendered.has_color(60, 20, "lime", 8)) << data;
    EXPECT_TRUE(rendered.has_color(20, 60, "blue", 8)) << data;
    const std::string_view truncated = std::string_view(data).substr(0, 40);
    EXPECT_THAT(format_warnings(parse_svg_body(make_image_element(make_data_url(truncated)))),
                HasSubstr("cannot load the image"))
        << data;
  }
}

TEST(Images, WarnsAboutTruncatedJpeg) {
  const std::string_view complete = kJpeg;
  EXPECT_THAT(
      format_warnings(parse_svg_body(make_image_element(make_data_url(complete.substr(0, complete.size() - 16))))),
      HasSubstr("is corrupt"));
}

TEST(Images, UsesIntrinsicSizeAndAspectRatio) {
  EXPECT_EQ(RenderedSvg(make_image_element(make_data_url(kPng), "x='4'")).compute_painted_bounds(),
            (Rectangle{4, 0, 20, 16}));
  EXPECT_EQ(RenderedSvg(make_image_element(make_data_url(kPng), "height='50'")).compute_painted_bounds(),
            (Rectangle{0, 0, 50, 50}));
  EXPECT_EQ(RenderedSvg(make_image_element(make_data_url(kPng), "width='60' height='20'")).compute_painted_bounds(),
            (Rectangle{20, 0, 40, 20}));
  EXPECT_TRUE(RenderedSvg(make_image_element(make_data_url(kPng), "width='96' image-rendering='pixelated'"))
                  .has_color(47, 47, "red"));
}

TEST(Images, IsolatesStylesAndRejectsLinksInSvgImage) {
  const TestDirectory directory;
  directory.write("inner.svg",
                  "<svg viewBox='0 0 2 2'><rect width='9' height='1'/>" + make_image_element("inner.svg") + "</svg>");
  const Svg svg = load_svg(
      directory.write("a.svg", make_svg_page("<style>* { fill: red }</style>" + make_image_element("inner.svg"))));
  EXPECT_TRUE(RenderedSvg(svg).matches(RenderedSvg("<rect width='80' height='40'/>")));
  EXPECT_THAT(format_warnings(svg), HasSubstr("an SVG image may not link to files"));
  EXPECT_TRUE(renders_same(
      make_image_element(
          "data:image/svg+xml,%3Csvg viewBox=\"0 0 2 2\"%3E%3Crect width=\"2\" height=\"1\"/%3E%3C/svg%3E"),
      "<rect width='80' height='40'/>"));
}

TEST(Images, ConfinesLinksToAllowedDirectories) {
  const TestDirectory directory;
  const Pixel lime{0, 255, 0, 255};
  for (const char* name : {"home/sub/in.png", "home2/out.png"})
    write_png(directory.write(name, ""), {&lime, 1, 1, 1}, true);
  std::filesystem::create_symlink(directory / "home2/out.png", directory / "home/link.png");
  const auto load_with_image = [&](std::string_view link, const SvgOptions& options = {}) {
    return load_svg(directory.write("home/a.svg", make_svg_page(make_image_element(link))), options);
  };
  EXPECT_TRUE(RenderedSvg(load_with_image("sub/in.png")).has_color(5, 5, "lime"));
  const std::string absolute = (directory / "home2/out.png").string();
  for (const std::string& link : std::vector<std::string>{"../home2/out.png", "sub/%2E%2E/../home2/out.png", "link.png",
                                                          absolute, "file://" + absolute}) {
    EXPECT_TRUE(load_with_image(link).drawing.empty()) << link;
    EXPECT_THAT(format_warnings(load_with_image(link)), HasSubstr("outside the allowed directories")) << link;
    EXPECT_TRUE(RenderedSvg(load_with_image(link, {.allowed_folders = {directory / "home2"}})).has_color(5, 5, "lime"))
        << link;
  }
  EXPECT_TRUE(load_with_image("gone/../link.png").drawing.empty());
  EXPECT_THAT(format_warnings(load_with_image("gone.png")), HasSubstr("there is no such file"));
  EXPECT_THAT(format_warnings(load_with_image("https://kerf.invalid/a.png")), HasSubstr("does not use the network"));
  EXPECT_TRUE(parse_svg_body(make_image_element(absolute)).drawing.empty());
}

}  // namespace
}  // namespace kerf::testing
