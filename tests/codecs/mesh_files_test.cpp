#include <cstring>
#include <string>

#include "codecs/codec_fixture.h"
#include "support/io/source.h"

namespace kerf::testing {
namespace {

class MeshFiles : public CodecFixture {};

const std::string kBracket = "linear_extrude(2) polygon([[0, 0], [4, 0], [4, 1], [1, 1], [1, 3], [0, 3]]);";

TEST_F(MeshFiles, LoadsOpenScadExports) {
  for (const char* name : {"a.stl", "a.off", "a.amf", "a.3mf"}) {
    const Model model = load_model(directory_.export_with_openscad(name, kBracket));
    EXPECT_NEAR(MeasuredSolid(model).compute_volume(), 12, 1e-9) << name;
    EXPECT_TRUE(has_bounds(MeasuredSolid(model).get_bounds(), Vec3(0), {4, 3, 2})) << name;
    EXPECT_EQ(format_warnings(model), "") << name;
  }
}

TEST_F(MeshFiles, TruncatedFileLoadsOrErrorNamesIt) {
  for (const std::string name : {"a.stl", "a.off", "a.amf", "a.3mf", "a.dxf"}) {
    const std::string bytes =
        read_file(directory_.export_with_openscad(name, name == "a.dxf" ? "circle(3);" : kBracket));
    for (std::size_t length = 0; length < bytes.size(); length += 1 + bytes.size() / 50) {
      EXPECT_THAT(get_load_error(name, bytes.substr(0, length)), ::testing::AnyOf("no error", HasSubstr(name)))
          << length;
    }
  }
}

TEST_F(MeshFiles, BinaryStlMayBeginWithSolid) {
  const float faces[4][12] = {{0, 0, 0, 0, 0, 0, 0, 2, 0, 3, 0, 0},
                              {0, 0, 0, 0, 0, 0, 3, 0, 0, 0, 0, 1},
                              {0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 2, 0},
                              {0, 0, 0, 3, 0, 0, 0, 2, 0, 0, 0, 1}};
  std::string bytes = "solid part";
  bytes.resize(84 + 4 * 50);
  bytes[80] = 4;
  for (int i = 0; i < 4; ++i) std::memcpy(&bytes[84 + 50 * i], faces[i], sizeof faces[i]);
  EXPECT_NEAR(MeasuredSolid(directory_.load("PART.STL", bytes)).compute_volume(), 1, 1e-9);
  EXPECT_THAT(get_load_error("cut.stl", bytes.substr(0, 100)), HasSubstr("contains 0 of its 4 triangles"));
}

TEST_F(MeshFiles, OffMayHaveCommentsAndColors) {
  const char* off =
      "COFF\n# a pyramid\n5 5 0\n0 0 0 9 9 9\n3 0 0 9 9 9\n3 1 0 9 9 9\n0 1 0 9 9 9\n0 0 2 9 9 9\n"
      "4 3 2 1 0 255 0 0\n3 0 1 4\n3 1 2 4\n3 2 3 4\n3 3 0 4\n";
  EXPECT_NEAR(MeasuredSolid(directory_.load("a.off", off)).compute_volume(), 2, 1e-9);
}

TEST_F(MeshFiles, ObjMayHaveSlashesAndRelativeIndices) {
  const char* obj =
      "mtllib a.mtl\r\no pyramid\r\nv 0 0 0\r\nv 3 0 0\r\nv 3 1 0\r\nv 0 1 0\r\nv 0 0 2 1\r\nvn 0 0 1\r\n"
      "f 4/1/1 3/1/1 \\\r\n 2/1/1 1/1/1\r\nf 1//1 2//1 5//1\r\nf -4 -3 -1 # side\r\nf 3 4 5\r\nf 4 1 5";
  EXPECT_NEAR(MeasuredSolid(directory_.load("a.obj", obj)).compute_volume(), 2, 1e-9);
}

const std::string kTetrahedronObject = R"(<object id="1"><mesh><vertices><vertex x="0" y="0" z="0"/>
    <vertex x="3" y="0" z="0"/><vertex x="0" y="2" z="0"/><vertex x="0" y="0" z="1"/></vertices><triangles>
    <triangle v1="0" v2="2" v3="1"/><triangle v1="0" v2="1" v3="3"/><triangle v1="0" v2="3" v3="2"/>
    <triangle v1="1" v2="2" v3="3"/></triangles></mesh></object>)";

TEST_F(MeshFiles, ThreeMfInstancesComponentsFromOtherParts) {
  const std::string root = R"(<model><resources><object id="2"><components>
      <component p:path="/3D/part.model" objectid="1" transform="-2 0 0 0 1 0 0 0 1 0 0 0"/></components></object>
      </resources><build><item objectid="2"/><item objectid="2" transform="1 0 0 0 1 0 0 0 1 0 0 5"/></build></model>)";
  const std::string part = "<model><resources>" + kTetrahedronObject + "</resources></model>";
  const MeasuredSolid solid(load_model(write_zip("a.3mf", {{"3D/3dmodel.model", root}, {"3D/part.model", part}})));
  EXPECT_NEAR(solid.compute_volume(), 4, 1e-9);
  EXPECT_TRUE(has_bounds(solid.get_bounds(), {-6, 0, 0}, {0, 2, 6}));
}

TEST_F(MeshFiles, ThreeMfMayNotContainItself) {
  const std::string root = R"(<model><resources><object id="1"><components><component objectid="1"/></components>
      </object></resources><build><item objectid="1"/></build></model>)";
  EXPECT_THAT(get_error_message([&] { load_model(write_zip("a.3mf", {{"3D/3dmodel.model", root}})); }),
              HasSubstr("65 levels, over the limit of 64"));
}

TEST_F(MeshFiles, AmfMayBeZipped) {
  const std::string xml = read_file(directory_.export_with_openscad("uncompressed.amf", kBracket));
  EXPECT_NEAR(MeasuredSolid(load_model(write_zip("a.amf", {{"a.amf", xml}}))).compute_volume(), 12, 1e-9);
}

TEST_F(MeshFiles, ErrorsIncludeSourceLocation) {
  EXPECT_THAT(get_load_error("a.csg", "import(\"missing.stl\");"), HasSubstr("missing.stl: cannot read the file"));
  EXPECT_THAT(get_load_error("a.csg", "import(\"a.step\");"), HasSubstr("a.step: not an STL"));
  EXPECT_THAT(get_load_error("a.stl", "solid\nfacet\nouter loop\n vertex 1 x 3"),
              HasSubstr("a.stl:4:11: expected a number, found 'x'"));
  EXPECT_THAT(get_load_error("a.off", "OFF 1 1 0\n0 0 0\n3 0 0 1\n"),
              HasSubstr("a.off:3:7: expected an integer in [0, 0]"));
  EXPECT_THAT(get_load_error("a.obj", "v 0 0 0\nf 1 2 3\n"),
              HasSubstr("a.obj:2:5: expected a vertex index of magnitude in [1, 1]"));
  EXPECT_THAT(get_load_error("a.amf", "<amf>\n<object></amf>"), HasSubstr("a.amf:2:"));
  EXPECT_THAT(get_load_error("a.3mf", "hello"), HasSubstr("a.3mf: the file is not a ZIP archive"));
  EXPECT_THAT(get_load_error("a.dxf", "0\nLINE\n10\nleft\n"), HasSubstr("a.dxf:4:1: expected a number"));
  EXPECT_THAT(get_load_error("a.svg", "<svg>\n<g></svg>"), HasSubstr("a.svg:2:4: expected </g>"));
}

TEST_F(MeshFiles, ImportsAreRelativeToTheModelAndMayBeCentered) {
  directory_.export_with_openscad("a.stl", kBracket);
  const MeasuredSolid solid(directory_.load("inner/a.csg", "import(file = \"../a.stl\", center = true);"));
  EXPECT_TRUE(has_bounds(solid.get_bounds(), {-2, -1.5, -1}, {2, 1.5, 1}));
}

}  // namespace
}  // namespace kerf::testing
