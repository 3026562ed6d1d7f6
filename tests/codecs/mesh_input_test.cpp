// STL, OFF, OBJ and PLY files as direct inputs.
#include <algorithm>
#include <array>
#include <string>

#include "codecs/codec_fixture.h"

namespace kerf::testing {
namespace {

class MeshInput : public CodecFixture {};

std::string make_binary_stl(std::uint32_t declared_count, int triangle_count) {
  std::string bytes(80, ' ');
  append_bytes(bytes, declared_count);
  for (int i = 0; i < triangle_count; ++i) {
    const auto z = static_cast<float>(i);
    append_bytes(bytes, std::array<float, 12>{0, 0, 1, 0, 0, z, 1, 0, z, 0, 1, z});
    append_bytes(bytes, std::uint16_t{0});
  }
  return bytes;
}

std::size_t count_triangles(const Model& model) {
  std::size_t count = 0;
  for (const Leaf& leaf : collect_leaves(model)) count += leaf.shape->mesh.triangles.size();
  return count;
}

TEST_F(MeshInput, StlWithWrongCountOrEndingIsDrawnWithAWarning) {
  const std::string facet =
      "facet normal 0 0 1\nouter loop\nvertex 0 0 0\nvertex 1 0 0\nvertex 0 1 0\nendloop\nendfacet\n";
  const std::string text = "solid a\n" + facet + facet + facet;
  const std::pair<std::string, const char*> files[] = {
      {make_binary_stl(0, 3), "declares 0 triangles, but the file contains 3"},
      {make_binary_stl(2, 3), "declares 2 triangles, but the file contains 3"},
      {make_binary_stl(4, 4).substr(0, 270), "contains 3 of its 4 triangles"},
      {make_binary_stl(~0U, 3), "contains 3 of its 4294967295 triangles"},
      {make_binary_stl(3, 3) + std::string(120, 'x'), "120 bytes after the last triangle"},
      {text, "without 'endsolid'"},
      {text + facet.substr(0, 38), "without 'endsolid'"},
      {text + "endsolid a\nmade by hand\n", "line 24"}};
  for (const auto& [bytes, warning] : files) {
    const Model model = directory_.load("a.stl", bytes);
    EXPECT_EQ(count_triangles(model), 3) << warning;
    EXPECT_THAT(format_warnings(model), HasSubstr(warning));
  }
  const Model padded = directory_.load("a.stl", make_binary_stl(3, 3) + std::string(128, '\0'));
  EXPECT_EQ(count_triangles(padded), 3);
  EXPECT_EQ(format_warnings(padded), "");
}

TEST_F(MeshInput, NonFiniteTrianglesAreDroppedWithAWarning) {
  std::string bytes = make_binary_stl(3, 3);
  bytes.replace(84 + 12, 4, "\xff\xff\xff\x7f");
  const Model model = directory_.load("a.stl", bytes);
  EXPECT_EQ(count_triangles(model), 2);
  EXPECT_THAT(format_warnings(model), HasSubstr("1 triangles have a vertex that is not finite"));
}

const std::string kTwoSquares = "0 0 0\n1 0 0\n1 1 0\n0 1 0\n2 0 0\n2 1 0\n";

TEST_F(MeshInput, OffHasJoinedHeaderAndFaceColors) {
  const Model model =
      directory_.load("a.off", "OFF6 2 0\n" + kTwoSquares + "4 0 1 2 3 200 100 0\n4 1 4 5 2 0.0 0.4 1.0 1.0\n");
  EXPECT_TRUE(has_color_at(model, 0.5, 0.4, {200, 100, 0}));
  EXPECT_TRUE(has_color_at(model, 1.5, 0.4, {0, 102, 255}));
  EXPECT_EQ(format_warnings(model), "");
}

TEST_F(MeshInput, VertexColorsAreInterpolated) {
  const std::pair<const char*, const char*> files[] = {
      {"a.off", "CNOFF\n3 1 0\n0 0 0 0 0 1 255 0 0 255\n1 0 0 0 0 1 0 255 0 255\n0 1 0 0 0 1 0 0 255 255\n3 0 1 2\n"},
      {"a.obj", "v 0 0 0 1 0 0\nv 1 0 0 0 1 0\nv 0 1 0 0 0 1\nf 1 3 2\n"},
      {"a.ply",
       "ply\nformat ascii 1.0\nelement face 1\nproperty list uchar int vertex_index\nelement vertex 3\n"
       "property float x\nproperty float y\nproperty float z\nproperty float red\nproperty float green\n"
       "property float blue\nend_header\n3 0 1 2\n0 0 0 1 0 0\n1 0 0 0 1 0\n0 1 0 0 0 1\n"}};
  for (const auto& [name, text] : files) {
    Model model = directory_.load(name, text);
    EXPECT_TRUE(has_color_at(model, 0.2, 0.5, 255.0 * Vec3(0.3, 0.2, 0.5))) << name;
    model.solid = model.solid.colored(Color::from_rgb(0x102030));
    EXPECT_TRUE(has_color_at(model, 0.2, 0.5, {16, 32, 48})) << name;
  }
}

TEST_F(MeshInput, ColorsSurviveTheRepairForABoolean) {
  Model model = directory_.load(
      "a.off",
      "OFF 4 4 0\n0 0 0\n4 0 0\n0 4 0\n0 0 -4\n3 0 1 2 250 0 0\n3 0 3 1 0 250 0\n3 1 3 2 0 250 0\n3 0 2 3 0 250 0\n");
  EXPECT_TRUE(has_color_at(model, 1, 1, {250, 0, 0}, Section{{1, 0, 0}, {3, 0, 0}}));
  model.solid = model.solid - Solid::cube({1, 1, 1}, true).colored(Color::from_rgb(0x0000fa));
  EXPECT_TRUE(has_color_at(model, 1, 1, {250, 0, 0}));
  EXPECT_TRUE(has_color_at(model, 0.2, 0.2, {0, 0, 250}));
}

TEST_F(MeshInput, ObjReadsItsMaterialLibraries) {
  directory_.write("my colors.mtl", "newmtl light red\nKd 1 0.2 0.2\n");
  directory_.write("more.mtl", "newmtl glass\nKd 0 0 1\nd 0.4\nmap_Kd glass.png\n");
  const Model model =
      directory_.load("a.obj",
                      "mtllib my colors.mtl more.mtl absent.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nv -1 0 0\nv 0 -1 0\n"
                      "f 1 4 5\nusemtl light red\nf 1 2 3\nusemtl glass\nf 1 3 4\n");
  EXPECT_TRUE(has_color_at(model, 0.2, 0.2, {255, 51, 51}));
  EXPECT_TRUE(has_color_at(model, -0.2, -0.2, {249, 215, 44}));
  EXPECT_EQ(collect_leaves(model).front().color, (Color{0, 0, 1, 0.4F}));
  EXPECT_THAT(format_warnings(model), HasSubstr("the texture 'glass.png' is not drawn"));
  EXPECT_THAT(format_warnings(model), HasSubstr("'absent.mtl' is not read"));
  EXPECT_THAT(model.dependencies,
              ::testing::ElementsAre(directory_ / "a.obj", directory_ / "my colors.mtl", directory_ / "more.mtl"));
  EXPECT_THAT(model.missing_files, ::testing::ElementsAre(directory_ / "absent.mtl"));
}

TEST_F(MeshInput, ConfinementAppliesToLinkedFiles) {
  directory_.write("a.mtl", "newmtl red\nKd 1 0 0\n");
  const auto file =
      directory_.write("upload/a.obj", "mtllib ../a.mtl\nusemtl red\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
  EXPECT_TRUE(collect_leaves(load_model(file, {.allowed_folders = {file.parent_path().parent_path()}})).at(0).color);
  for (const bool is_confined : {false, true}) {
    const Model model = load_model(file, {.confine = is_confined});
    EXPECT_FALSE(collect_leaves(model).at(0).color);
    EXPECT_THAT(format_warnings(model), HasSubstr("outside the allowed directories"));
  }
}

TEST_F(MeshInput, BinaryPlyMayHaveEitherByteOrder) {
  for (const bool is_big_endian : {false, true}) {
    std::string bytes = std::format(
        "ply\r\nformat binary_{}_endian 1.0\r\ncomment TextureFile a.png\r\nelement vertex 4\r\nproperty double x\r\n"
        "property short y\r\nproperty list uchar uchar unused\r\nproperty float z\r\nelement face 1\r\n"
        "property list uchar uint vertex_indices\r\nproperty uchar red\r\nproperty uchar green\r\n"
        "property uchar blue\r\nend_header\r\n",
        is_big_endian ? "big" : "little");
    const auto append_number = [&](auto value) {
      append_bytes(bytes, value);
      if (is_big_endian) std::reverse(bytes.end() - sizeof value, bytes.end());
    };
    for (const auto& [x, y] : {std::pair{0.0, -300}, {2.5, -300}, {2.5, 1}, {0.0, 1}}) {
      append_number(x);
      append_number(static_cast<std::int16_t>(y));
      bytes += "\2ab";
      append_number(0.5F);
    }
    bytes += '\4';
    for (std::uint32_t index = 0; index < 4; ++index) append_number(index);
    bytes += "\x10\x20\x30";
    const Model model = directory_.load("a.ply", bytes);
    EXPECT_TRUE(has_bounds(MeasuredSolid(model).get_bounds(), {0, -300, 0.5}, {2.5, 1, 0.5}));
    EXPECT_EQ(collect_leaves(model).at(0).color, Color::from_rgb(0x102030));
    EXPECT_THAT(format_warnings(model), HasSubstr("the texture 'a.png'"));
    EXPECT_THAT(get_load_error("a.ply", bytes.substr(0, bytes.size() - 1)), HasSubstr("a.ply: the file is truncated"));
  }
}

TEST_F(MeshInput, PlyStripsPointCloudsAndBadIndices) {
  const auto make_ply = [](const std::string& element, const std::string& data) {
    return "ply\nformat ascii 1.0\nelement vertex 6\nproperty float x\nproperty float y\nproperty float z\nelement " +
           element + "\nproperty list int int vertex_indices\nend_header\n" + kTwoSquares + data;
  };
  EXPECT_EQ(count_triangles(directory_.load("a.ply", make_ply("tristrips 1", "8 3 0 2 1 -1 1 4 5"))), 3);
  EXPECT_THAT(get_load_error("a.ply", make_ply("face 0", "")), HasSubstr("point clouds are not supported"));
  EXPECT_THAT(get_load_error("a.ply", make_ply("face 1", "3 0 1 6")), HasSubstr("must be in [0, 6), got 6"));
}

TEST_F(MeshInput, ObjPointCloudIsNamed) {
  EXPECT_THAT(format_warnings(directory_.load("a.obj", "v 0 0 0\nv 1 0 0\n")), HasSubstr("2 vertices and no faces"));
}

TEST_F(MeshInput, IsDrawnAsGivenWhereAnExportRepairs) {
  const Model model = directory_.load("a.off",
                                      "OFF 8 5 0\n0 0 0\n1 0 0\n0 1 0\n1 1 0\n0 0 1\n1 0 1\n0 1 1\n1 1 1\n"
                                      "4 0 2 3 1\n4 0 1 5 4\n4 2 6 7 3\n4 0 4 6 2\n4 1 3 7 5\n");
  EXPECT_EQ(count_triangles(model), 10);
  EXPECT_EQ(format_warnings(model), "");
  EXPECT_EQ(count_triangles(import_file("a.off")), 10);
  EXPECT_EQ(count_triangles(load_model(directory_ / "import.csg", {.openscad_arguments = {"--render"}})), 12);
}

TEST_F(MeshInput, UnsupportedFormatIsNamedWithTheSupportedOnes) {
  EXPECT_THAT(get_load_error("a.STEP", "ISO-10303-21;"),
              ::testing::AllOf(HasSubstr("'.step' is not supported"), HasSubstr(".stl"), HasSubstr(".glb")));
}

}  // namespace
}  // namespace kerf::testing
