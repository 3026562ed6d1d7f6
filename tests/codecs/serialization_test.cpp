// The stored format of solids.
#include "kerf/serialization.h"

#include <string>

#include "codecs/codec_fixture.h"

namespace kerf::testing {
namespace {

class Serialization : public CodecFixture {
 protected:
  /// Returns the colors and the ids of a small frame.
  static std::vector<int> render_solid(const Solid& solid) {
    Renderer renderer(DeviceChoice::kCpu);
    renderer.set_solid(solid);
    renderer.draw(renderer.fitted({}, 1), {.width = 48, .height = 48, .samples = 1, .ids = true});
    const Frame frame = renderer.read();
    std::vector<int> values;
    for (int i = 0; i < 48 * 48; ++i) {
      const Pixel pixel = frame.color.at(i % 48, i / 48);
      values.insert(values.end(), {pixel.red, pixel.green, pixel.blue, static_cast<int>(frame.ids.at(i % 48, i / 48))});
    }
    return values;
  }

  /// Version 1: a smooth sphere, scaled by 2, minus a square prism of radius 1 and height 1.
  static std::string make_version_1_bytes() {
    using namespace std::string_literals;
    std::string bytes = "kerf-solid\1\0\0\0"s + "\0\x20\0\0\0\1"s + "\7";
    append_bytes(bytes, std::array<double, 12>{2, 0, 0, 0, 2, 0, 0, 0, 2, 0, 0, 0});
    return bytes + "\0\0\0\0"s + "\1\4\0\0\0\0"s + "\6\1\2\0\0\0\1\0\0\0\2\0\0\0"s;
  }
};

TEST_F(Serialization, EveryKindOfNodeKeepsItsImage) {
  std::string heights;
  for (int i = 0; i < 80 * 80; ++i) heights += std::to_string(i % 80 * (i / 80) / 100) + (i % 80 == 79 ? "\n" : " ");
  directory_.write("heights.dat", heights);
  const auto load_script = [&](std::string_view script) { return directory_.load("a.scad", script).solid; };
  for (const Solid& solid : {
           Solid(),
           Solid::sphere(5) - Solid::cylinder(9, 2),
           load_script("difference() { color([1, 0, 0, 0.5]) cube(9); #sphere(6, $fn = 7); } %cylinder(12, 3, 1);"),
           load_script("intersection() { sphere(5, $fn = 300); cylinder(9, r = 3); } color(alpha = 0.3) cube(2);"),
           load_script("difference() { union(); %cube(3); } render() rotate_extrude() translate([4, 0]) circle(1);"),
           load_script(
               "surface(\"heights.dat\"); hull() polyhedron([[0, 0, -9], [80, 0, -9], [0, 80, -9]], [[0, 1, 2]]);"),
           directory_.load("a.off", "COFF 3 1 0\n0 0 0 1 0 0\n9 0 0 0 1 0\n0 9 0 0 0 1\n3 0 1 2\n").solid,
       }) {
    EXPECT_EQ(render_solid(deserialize_solid(serialize_solid(solid))), render_solid(solid));
  }
}

TEST_F(Serialization, SharedAndDeepTreesTakeLinearSpace) {
  Solid solid = Solid::cube({1, 1, 1});
  for (int i = 0; i < 20; ++i) solid = solid | solid.translated({1, 0, 0});
  for (int i = 0; i < 20'000; ++i) solid = solid.colored({1, 0, 0});
  const std::string bytes = serialize_solid(solid);
  EXPECT_LT(bytes.size(), 450'000);
  EXPECT_EQ(deserialize_solid(bytes).node()->shape_count, 1 << 20);
}

TEST_F(Serialization, Version1IsRead) {
  const MeasuredSolid solid(deserialize_solid(make_version_1_bytes()).node());
  EXPECT_TRUE(solid.contains({0, 0, 1.5}));
  EXPECT_FALSE(solid.contains({0, 0, 0.5}));
  EXPECT_FALSE(solid.contains({0, 0, 2.1}));
}

TEST_F(Serialization, DamagedBytesAreErrors) {
  const auto get_error = [](std::size_t offset, std::string_view replacement) {
    return get_error_message([&] { deserialize_solid(make_version_1_bytes().replace(offset, 1, replacement)); });
  };
  const std::size_t size = make_version_1_bytes().size();
  EXPECT_THAT(get_error(0, "x"), HasSubstr("signature"));
  EXPECT_THAT(get_error(10, "\2"), HasSubstr("must be 1, got 2"));
  EXPECT_THAT(get_error(14, "\77"), HasSubstr("record type"));
  EXPECT_THAT(get_error(15, "\2"), HasSubstr("segment count"));
  EXPECT_THAT(get_error(size - 4, "\3"), HasSubstr("child index before byte"));
  EXPECT_THAT(get_error(size - 1, ""), HasSubstr("length"));
}

}  // namespace
}  // namespace kerf::testing
