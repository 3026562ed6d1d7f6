// 3MF and AMF files as direct inputs, and how `import` differs.
#include <format>
#include <string>

#include "codecs/codec_fixture.h"

namespace kerf::testing {
namespace {

/// Unit cubes at each of `x_offsets`, in the syntax of `vertex_format` and `triangle_format`.
struct CubeXml {
  std::string vertices;
  std::vector<std::string> triangles;

  CubeXml(const std::vector<double>& x_offsets, std::string_view vertex_format, std::string_view triangle_format) {
    const int faces[6][4] = {{0, 2, 3, 1}, {4, 5, 7, 6}, {0, 1, 5, 4}, {2, 6, 7, 3}, {0, 4, 6, 2}, {1, 3, 7, 5}};
    const auto format_triple = [](std::string_view format, double a, double b, double c) {
      return std::vformat(format, std::make_format_args(a, b, c));
    };
    for (const double x : x_offsets) {
      for (int i = 0; i < 8; ++i) vertices += format_triple(vertex_format, x + (i & 1), i >> 1 & 1, i >> 2);
      const int first = 8 * static_cast<int>(triangles.size());
      triangles.emplace_back();
      for (const auto& [a, b, c, d] : faces) {
        triangles.back() += format_triple(triangle_format, first + a, first + b, first + c) +
                            format_triple(triangle_format, first + a, first + c, first + d);
      }
    }
  }
};

std::string make_3mf_cubes(const std::string& attributes, const std::vector<double>& x_offsets = {0}) {
  const CubeXml xml(x_offsets, R"(<vertex x="{}" y="{}" z="{}"/>)", R"(<triangle v1="{}" v2="{}" v3="{}"/>)");
  std::string triangles;
  for (const std::string& cube : xml.triangles) triangles += cube;
  return std::format("<object {}><mesh><vertices>{}</vertices><triangles>{}</triangles></mesh></object>", attributes,
                     xml.vertices, triangles);
}

std::string make_3mf_model(const std::string& attributes, const std::string& resources,
                           const std::string& items = R"(<item objectid="1"/>)") {
  return std::format("<model {}><resources>{}</resources><build>{}</build></model>", attributes, resources, items);
}

class XmlInput : public CodecFixture {
 protected:
  Model load_3mf(const std::string& model, std::map<std::string, std::string> entries = {}) const {
    entries["3D/3dmodel.model"] = model;
    return load_model(write_zip("a.3mf", entries));
  }
};

TEST_F(XmlInput, ThreeMfUnitScalesMeshesAndTranslations) {
  const Model model = load_3mf(make_3mf_model(R"(unit="inch")", make_3mf_cubes(R"(id="1")"),
                                              R"(<item objectid="1" transform="1 0 0 0 1 0 0 0 1 1 0 0"/>)"));
  EXPECT_TRUE(has_bounds(MeasuredSolid(model).get_bounds(), {25.4, 0, 0}, {50.8, 25.4, 25.4}));
  const Model imported = import_file("a.3mf");
  EXPECT_TRUE(has_bounds(MeasuredSolid(imported).get_bounds(), {1, 0, 0}, {2, 1, 1}));
  EXPECT_THAT(format_warnings(imported), HasSubstr("the unit 'inch' is ignored"));
}

TEST_F(XmlInput, ThreeMfItemsShareOneShapeUnlessFlattened) {
  const Model model =
      load_3mf(make_3mf_model("", make_3mf_cubes(R"(id="1")"),
                              R"(<item objectid="1"/><item objectid="1" transform="-1 0 0 0 1 0 0 0 1 -1 0 0"/>
         <item objectid="1" transform="1 0 0 0 1 0 0 0 0 0 0 7"/>)"));
  const std::vector<Leaf> leaves = collect_leaves(model);
  ASSERT_EQ(leaves.size(), 3);
  EXPECT_EQ(leaves[0].shape, leaves[1].shape);
  EXPECT_TRUE(has_bounds(leaves[2].bounds, {0, 0, 7}, {1, 1, 7}));
  const std::vector<Leaf> imported_leaves = collect_leaves(import_file("a.3mf"));
  EXPECT_EQ(imported_leaves.at(0).shape, imported_leaves.at(1).shape);
}

TEST_F(XmlInput, ThreeMfRootPartMayHaveAnyName) {
  const auto file = write_zip(
      "a.3mf",
      {{"_rels/.rels", R"(<Relationships><Relationship Target="/Parts/my%20part" Type="x/3dmodel"/></Relationships>)"},
       {"parts/My Part", make_3mf_model("", make_3mf_cubes(R"(id="1")"))}});
  EXPECT_NEAR(MeasuredSolid(load_model(file)).compute_volume(), 1, 1e-9);
}

TEST_F(XmlInput, ThreeMfRequiredExtensionIsNamed) {
  const auto load_with_extension = [&](const std::string& uri) {
    return get_error_message([&] {
      load_3mf(make_3mf_model(std::format(R"(xmlns:e="{}" requiredextensions="e")", uri), make_3mf_cubes(R"(id="1")")));
    });
  };
  EXPECT_THAT(load_with_extension("urn:3mf/beamlattice/2017"),
              HasSubstr("'urn:3mf/beamlattice/2017' is not supported"));
  EXPECT_EQ(load_with_extension("urn:3mf/production/2015"), "no error");
}

TEST_F(XmlInput, ThreeMfPropertyGroupsGiveColors) {
  const std::string groups = R"(
      <basematerials id="2"><base displaycolor="#FF0000"/><base displaycolor="#0000FFFF"/></basematerials>
      <m:colorgroup id="3"><m:color color="#00FF0080"/><m:color color="#000000"/></m:colorgroup>
      <m:compositematerials id="4" matid="2" matindices="0 1"><m:composite values="0.6 0.2"/></m:compositematerials>
      <m:multiproperties id="5" pids="2 3"><m:multi pindices="1 0"/></m:multiproperties>)";
  const std::pair<const char*, Vec3> cases[] = {{"", {0, 0, 255}},
                                                {R"(p1="0")", {255, 0, 0}},
                                                {R"(pid="3" p1="0" p2="1" p3="1")", {0, 153, 0}},
                                                {R"(pid="4" p1="0")", {191, 0, 64}},
                                                {R"(pid="5" p1="0")", {0, 128, 127}}};
  for (const auto& [attributes, expected] : cases) {
    const Model model = load_3mf(make_3mf_model(
        "",
        groups +
            std::format(
                R"(<object id="1" pid="2" pindex="1"><mesh><vertices><vertex x="0" y="0" z="0"/><vertex x="1" y="0" z="0"/>
        <vertex x="0" y="1" z="0"/></vertices><triangles><triangle v1="0" v2="1" v3="2" {}/></triangles></mesh></object>)",
                attributes)));
    EXPECT_TRUE(has_color_at(model, 0.2, 0.2, expected)) << attributes;
    EXPECT_EQ(format_warnings(model), "");
  }
}

/// Checks a unit cube, minus one at x = 0.5, without a modifier at x = 3.
void expect_half_cube(const Model& model) {
  EXPECT_TRUE(contains_same_points(MeasuredSolid(model), {Vec3(0), {4, 1, 1}}, [](const Vec3& point) {
    return Box{Vec3(0), {0.5, 1, 1}}.overlaps({point, point});
  }));
  EXPECT_EQ(format_warnings(model), "");
}

TEST_F(XmlInput, PrusaSlicerVolumesAreSubtractedOrOmitted) {
  expect_half_cube(load_3mf(make_3mf_model("", make_3mf_cubes(R"(id="1")", {3, 0, 0.5})),
                            {{"Metadata/Slic3r_PE_model.config", R"(<config><object id="1">
          <volume firstid="0" lastid="11"><metadata key="modifier" value="1"/></volume>
          <volume firstid="12" lastid="23"><metadata key="volume_type" value="ModelPart"/></volume>
          <volume firstid="24" lastid="35"><metadata key="volume_type" value="NegativeVolume"/></volume>
          </object></config>)"}}));
  const Model imported = import_file("a.3mf");
  EXPECT_TRUE(MeasuredSolid(imported).contains({3.5, 0.5, 0.5}));
  EXPECT_THAT(format_warnings(imported), HasSubstr("'NegativeVolume' is imported as material"));
}

TEST_F(XmlInput, PrusaSlicer3VolumesAreNamed) {
  const Model model = load_3mf(make_3mf_model("", make_3mf_cubes(R"(id="1")")),
                               {{"Metadata/PrusaSlicer3_project.json", R"({"type": "SupportBlocker"})"}});
  EXPECT_THAT(format_warnings(model), HasSubstr("'SupportBlocker' may be drawn as material"));
}

TEST_F(XmlInput, BambuStudioPartsAreSubtractedOrOmitted) {
  std::string components;
  for (const double x : {0.0, 0.5, 3.0})
    components +=
        std::format(R"(<component p:path="/3D/a.model" objectid="7" transform="1 0 0 0 1 0 0 0 1 {} 0 0"/>)", x);
  expect_half_cube(
      load_3mf(make_3mf_model("", R"(<object id="1"><components>)" + components + "</components></object>"),
               {{"3D/a.model", make_3mf_model("", make_3mf_cubes(R"(id="7")"), "")},
                {"Metadata/model_settings.config", R"(<config><object id="1"><part id="7" subtype="normal_part"/>
          <part id="7" subtype="negative_part"/><part id="7" subtype="modifier_part"/></object></config>)"}}));
}

CubeXml make_amf_cubes(const std::vector<double>& x_offsets) {
  return {x_offsets, "<vertex><coordinates><x>{}</x><y>{}</y><z>{}</z></coordinates></vertex>",
          "<triangle><v1>{}</v1><v2>{}</v2><v3>{}</v3></triangle>"};
}

TEST_F(XmlInput, AmfConstellationsPlaceObjects) {
  const CubeXml cube = make_amf_cubes({0});
  const Model model = directory_.load("a.amf", std::format(R"(<amf unit="meter">
      <material id="9"><color><r>0</r><g>0.4</g><b>1</b></color></material>
      <object id="1"><mesh><vertices>{}</vertices><volume materialid="9">{}</volume></mesh></object>
      <constellation id="2"><instance objectid="1"><deltax>5</deltax><rz>90</rz></instance></constellation>
      <constellation id="3"><instance objectid="2"/><instance objectid="2"><deltaz>2</deltaz></instance></constellation>
      </amf>)",
                                                           cube.vertices, cube.triangles[0]));
  const std::vector<Leaf> leaves = collect_leaves(model);
  ASSERT_EQ(leaves.size(), 2);
  EXPECT_TRUE(has_bounds(leaves[1].bounds, {4000, 0, 2000}, {5000, 1000, 3000}));
  EXPECT_EQ(leaves[0].color, Color::from_rgb(0x0066ff));
  const Model imported = import_file("a.amf");
  EXPECT_TRUE(has_bounds(MeasuredSolid(imported).get_bounds(), Vec3(0), Vec3(1)));
  EXPECT_THAT(format_warnings(imported), HasSubstr("constellations are ignored"));
  EXPECT_THAT(get_load_error("a.amf", R"(<amf><constellation id="1"><instance objectid="1"/></constellation></amf>)"),
              HasSubstr("contain one another"));
}

TEST_F(XmlInput, AmfVolumesAreSubtractedOrOmitted) {
  const CubeXml cubes = make_amf_cubes({0, 0.5, 3});
  expect_half_cube(directory_.load(
      "a.amf", std::format(R"(<amf><object id="1"><mesh><vertices>{}</vertices>
      <volume>{}</volume><volume><metadata type="slic3r.volume_type">NegativeVolume</metadata>{}</volume>
      <volume><metadata type="slic3r.volume_type">SupportBlocker</metadata>{}</volume></mesh></object></amf>)",
                           cubes.vertices, cubes.triangles[0], cubes.triangles[1], cubes.triangles[2])));
}

}  // namespace
}  // namespace kerf::testing
