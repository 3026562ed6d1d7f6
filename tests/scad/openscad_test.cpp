// Scripts, with the meshes of the installed OpenSCAD as the reference.
#include "common/model_support.h"

namespace kerf::testing {
namespace {

/// Whether kerf's solid has the box and the volume of the mesh that OpenSCAD makes, within the fraction `tolerance` of
/// each.
::testing::AssertionResult matches_render(const std::string& script, double tolerance) {
  const TestDirectory directory;
  const MeasuredSolid expected(load_model(directory.export_with_openscad("mesh.off", script)));
  const MeasuredSolid actual(directory.load("model.scad", script));
  const Box box = expected.get_bounds();
  if (auto same = has_bounds(actual.get_bounds(), box.low, box.high, tolerance * glm::length(box.size())); !same)
    return same;
  if (std::abs(actual.compute_volume() / expected.compute_volume() - 1) <= tolerance)
    return ::testing::AssertionSuccess();
  return ::testing::AssertionFailure() << "the volume is " << actual.compute_volume() << ", not "
                                       << expected.compute_volume();
}

TEST(OpenScad, AgreesOnFacetedShapes) {
  for (const char* script : {
           "sphere(7);",
           "linear_extrude(9, twist = 200) translate([2, 1]) square([3, 2]);",
           "linear_extrude(9, twist = -70, scale = 0.4, slices = 3) difference() { circle(5); square(3, true); }",
           "rotate_extrude($fn = 7) translate([4, 0]) circle(2);",
           "rotate_extrude(angle = 100) translate([6, 0]) circle(2);",
           "linear_extrude(1) offset(r = 3) offset(delta = -0.5) polygon([[0, 0], [9, 1], [3, 3], [2, 8]]);",
           "hull() { sphere(3); translate([5, 2, 1]) rotate(30) cube(2); }",
           "minkowski() { rotate([10, 20, 30]) cube(4); sphere(2, $fn = 9); }",
       }) {
    EXPECT_TRUE(matches_render(script, 1e-4)) << script;
  }
}

TEST(OpenScad, AgreesOnText) {
  for (const char* arguments :
       {R"("Kerf, AV")", R"("Kerf gy", halign = "center", valign = "center")",
        R"("Kerf", halign = "right", valign = "top", spacing = 1.4, $fn = 40)",
        R"("gy", valign = "bottom", font = "Liberation Serif:style=Italic")", R"x("5\" \\n\");")x"}) {
    EXPECT_TRUE(matches_render(std::format("linear_extrude(1) text({});", arguments), 0.01)) << arguments;
  }
}

TEST(OpenScad, AppliesDefinitionsAndForwardsMessages) {
  const TestDirectory directory;
  std::string messages;
  const LoadOptions options{{"size=3", "name=\"a b; $c\""}, [&](std::string_view line) { messages += line; }};
  const Model model = load_model(directory.write("a.scad", "size = 1; name = 0; echo(name); cube(size);"), options);
  EXPECT_DOUBLE_EQ(MeasuredSolid(model).compute_volume(), 27);
  EXPECT_EQ(messages, "ECHO: \"a b; $c\"");
}

TEST(OpenScad, FindsFilesBesideTheScriptThatNamesThem) {
  const TestDirectory directory;
  directory.write("library/heights.dat", "2 2\n2 2\n");
  directory.write("library/part.scad", "module part() surface(\"heights.dat\");");
  const auto script = directory.write("models/deep/a.scad", "use <../../library/part.scad>\npart();");
  std::filesystem::create_directory_symlink(script.parent_path(), directory / "link");
  for (const auto& path : {script, std::filesystem::relative(script), directory / "link/a.scad"}) {
    EXPECT_NEAR(MeasuredSolid(load_model(path)).compute_volume(), 2, 1e-9) << path;
  }
}

TEST(OpenScad, AcceptsUnknownEscapes) {
  EXPECT_DOUBLE_EQ(MeasuredSolid(TestDirectory().load("a.scad", R"(name = "\q"; cube(2);)")).compute_volume(), 8);
}

TEST(OpenScad, ErrorsKeepTheirSourceLocation) {
  const TestDirectory directory;
  EXPECT_THAT(get_error_message([&] { directory.load("a.scad", "cube(1);\ncube(;"); }),
              HasSubstr("a.scad:2:6: Parser error"));
  EXPECT_THAT(get_error_message([&] { directory.load("a.scad", "\n\nassert(false);"); }),
              HasSubstr("a.scad:3:1: Assertion"));
  EXPECT_THAT(get_error_message([&] { directory.load("a.scad", "\n import(\"b.stl\");"); }),
              ::testing::ContainsRegex("a.scad:2:2: import: .*b.stl"));
  EXPECT_THAT(get_error_message([&] { load_model(directory / "gone.scad"); }),
              HasSubstr("gone.scad: cannot read the file"));
}

}  // namespace
}  // namespace kerf::testing
