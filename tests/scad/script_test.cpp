// The `Script` API, and the limits on scripts.
#include "kerf/script.h"

#include <atomic>
#include <future>
#include <set>
#include <thread>

#include "common/model_support.h"
#include "kerf/limits.h"
#include "kerf/memory.h"
#include "kerf/renderer.h"

namespace kerf::testing {
namespace {

constexpr const char* kEndlessScript = "function f(k) = k > 1e15 ? 1 : f(2 * k) + f(2 * k + 1); echo(f(1));";

std::string get_script_error(const std::string& source, const LoadOptions& options = {}) {
  return get_error_message([&] { Script::parse(source, "a.scad", options).evaluate(); });
}

std::string repeat_text(std::string_view text, int count) {
  std::string repeated;
  for (int i = 0; i < count; ++i) repeated += text;
  return repeated;
}

/// A file is cached only once a further write would change its time stamp.
void wait_until_files_are_cacheable() {
  std::this_thread::sleep_for(std::chrono::milliseconds(30));
}

std::string format_call_stack(const std::vector<SourceFrame>& frames) {
  std::string text;
  for (const SourceFrame& frame : frames) text += std::format("{}:{} ", frame.module_name, frame.place.line);
  return text;
}

TEST(Script, ListsCustomizerParameters) {
  const std::vector<Parameter> parameters = Script::parse(R"(// Outer width
width = 20; // [10:0.5:40]
/* [Text] */
label = "a{"; // 8
shape = 10; // [10:Small, 20:Large]
side = "left"; // [left, right]
offset = [1, -2]; // [5]
solid = true;
derived = width * 2;
/* [Hidden] */
secret = 1;
/* [Late] */
module part() {}
late = 1;
)")
                                                .get_parameters();
  ASSERT_EQ(parameters.size(), 6);
  EXPECT_EQ(std::tie(parameters[0].name, parameters[0].group, parameters[0].description),
            std::tuple("width", "Parameters", "Outer width"));
  EXPECT_EQ(std::tie(parameters[0].minimum, parameters[0].step, parameters[0].maximum), std::tuple(10.0, 0.5, 40.0));
  EXPECT_EQ(std::tie(parameters[1].group, parameters[1].max_length), std::tuple("Text", 8));
  ASSERT_EQ(parameters[2].choices.size(), 2);
  EXPECT_EQ(std::tie(parameters[2].choices[1].value, parameters[2].choices[1].label),
            std::tuple(ParameterValue(20.0), "Large"));
  EXPECT_EQ(parameters[3].choices.at(1).value, ParameterValue(std::string("right")));
  EXPECT_EQ(parameters[4].default_value, ParameterValue(std::vector{1.0, -2.0}));
  EXPECT_EQ(std::tie(parameters[4].minimum, parameters[4].maximum), std::tuple(-2.0, 5.0));
  EXPECT_EQ(parameters[5].default_value, ParameterValue(true));
}

TEST(Script, EvaluatesWithExactNewValues) {
  const Script script = Script::parse("side = 1; height = 2 * side; cube([side, 1 + $t, height]);");
  EXPECT_TRUE(has_bounds(MeasuredSolid(script.evaluate()).get_bounds(), Vec3(0), {1, 1, 2}, 0));
  const double side = 1234567.890123;
  const Model model = script.evaluate({{{"side", side}, {"typo", true}}, 0.5});
  EXPECT_TRUE(has_bounds(MeasuredSolid(model).get_bounds(), Vec3(0), {side, 1.5, 2 * side}, 0));
  EXPECT_EQ(format_warnings(model), "-: 'typo' is given a value, but the script never reads it\n");
  EXPECT_THAT(get_error_message([&] { script.evaluate({{{"a; cube()", 1.0}}}); }), HasSubstr("must be an identifier"));
}

TEST(Script, ReusesUnchangedGeometry) {
  const Script script = Script::parse("r = 1; hull() { cube(1); sphere(2); } hull() { cube(3); sphere(r); }");
  const std::vector<Leaf> first = collect_leaves(script.evaluate());
  const std::vector<Leaf> second = collect_leaves(script.evaluate({{{"r", 5.0}}}));
  ASSERT_EQ(second.size(), 2);
  EXPECT_EQ(first[0].shape, second[0].shape);
  EXPECT_NE(first[1].shape, second[1].shape);
}

TEST(Script, RepeatsWarningsAndRereadsFiles) {
  const TestDirectory directory;
  const auto file =
      directory.write("a.scad", "include <b.scad>\nhull() { surface(\"c.dat\"); } hull() { cube(0); cube(side); }");
  for (const int size : {2, 3, 4}) {
    directory.write("b.scad", std::format("side = {};", size));
    directory.write("c.dat", std::format("{0} {0}\n{0} {0}", 2 * size));
    for (int repetition = 0; repetition < 2; ++repetition) {
      const Model model = load_model(file);
      EXPECT_TRUE(has_bounds(MeasuredSolid(model).get_bounds(), Vec3(0), {size, size, 2 * size}));
      EXPECT_THAT(format_warnings(model), HasSubstr("a.scad:2:39: cube: skipped"));
      EXPECT_EQ(model.dependencies.size(), 3);
    }
  }
}

TEST(Script, ReusesImportedGeometryUntilItsFileChanges) {
  const TestDirectory directory;
  const auto write_tetrahedron = [&](int size) {
    directory.write("b.off", std::format("OFF 4 4 0\n0 0 0\n{0} 0 0\n0 {0} 0\n0 0 {0}\n"
                                         "3 0 2 1\n3 0 1 3\n3 1 2 3\n3 0 3 2\n",
                                         size));
    wait_until_files_are_cacheable();
  };
  const auto file =
      directory.write("a.scad", R"(import("b.off"); hull() { import("b.off", convexity = 2); surface("c.dat"); })");
  const auto table = directory.write("c.dat", "1 1\n1 1");
  write_tetrahedron(2);
  const Model first = load_model(file);
  const Model second = load_model(file);
  ASSERT_EQ(collect_leaves(second).size(), 2);
  for (const int index : {0, 1}) EXPECT_EQ(collect_leaves(first)[index].shape, collect_leaves(second)[index].shape);
  EXPECT_EQ(second.dependencies, (std::vector{file, directory / "b.off", table}));

  write_tetrahedron(3);
  for (const Leaf& leaf : collect_leaves(load_model(file))) EXPECT_EQ(leaf.shape->bounds.high, Vec3(3));
  std::filesystem::remove(table);
  EXPECT_THAT(get_error_message([&] { load_model(file); }), HasSubstr("c.dat"));
}

TEST(Script, CachedImportsRepeatTheirWarningsAndObeyConfinement) {
  const TestDirectory directory;
  const auto mesh = directory.write("open.off", "OFF 4 3 0\n0 0 0\n1 0 0\n0 1 0\n0 0 1\n3 0 2 1\n3 0 1 3\n3 1 2 3\n");
  wait_until_files_are_cacheable();
  const std::string source = std::format(R"(import("{}");)", mesh.string());
  const Model first = parse_script(source);
  const Model second = parse_script(source);
  EXPECT_EQ(collect_leaves(first).at(0).shape, collect_leaves(second).at(0).shape);
  EXPECT_THAT(format_warnings(second), HasSubstr("is not closed"));
  EXPECT_THAT(get_error_message([&] { parse_script(source, {.confine = true}); }),
              HasSubstr("outside the allowed directories"));
}

TEST(Script, RereadsTheFilesThatAnImportedDrawingLinks) {
  const TestDirectory directory;
  const auto file = directory.write("a.scad", R"(import("b.svg");)");
  directory.write("b.svg", R"(<svg xmlns="http://www.w3.org/2000/svg" width="9mm" height="9mm" viewBox="0 0 9 9">)"
                           R"(<use href="c.svg#part"/></svg>)");
  for (const int width : {2, 3}) {
    directory.write(
        "c.svg",
        std::format(R"(<svg xmlns="http://www.w3.org/2000/svg"><rect id="part" width="{}" height="1"/></svg>)", width));
    wait_until_files_are_cacheable();
    EXPECT_NEAR(MeasuredSolid(load_model(file)).get_bounds().high.x, width, 1e-6);
  }
}

TEST(Script, EvaluatesOnSeveralThreadsAtOnce) {
  const Script script = Script::parse("n = 1; cube(len([for (i = [1:n * 20000]) [i]]) / 20000);");
  std::vector<std::future<double>> volumes;
  for (int n = 1; n <= 4; ++n) {
    volumes.push_back(std::async(
        std::launch::async, [&, n] { return MeasuredSolid(script.evaluate({{{"n", 1.0 * n}}})).compute_volume(); }));
  }
  for (int n = 1; n <= 4; ++n) EXPECT_DOUBLE_EQ(volumes[n - 1].get(), n * n * n);
}

TEST(Script, MapsRenderedShapeIdsToCallStacks) {
  const Model model = parse_script(R"(module post(x)
  translate([x, 0, 0]) cube(4, center = true);
#post(-20);
%post(-10);
post(0);
difference() {
  post(10);
  translate([10, 0, 2]) sphere(1.5);
}
translate([20, 0, 0]) hull() { cube(4, center = true); }
)");
  Renderer renderer(DeviceChoice::kCpu);
  renderer.set_solid(model.solid);
  renderer.draw(
      {.rotation = {}, .distance = 50 / (2 * std::tan(std::numbers::pi / 16)), .projection = Projection::kOrthographic},
      {.width = 50, .height = 50, .ids = true});
  const Frame frame = renderer.read();
  const auto get_stack_at = [&](int x) { return format_call_stack(model.find_call_stack(frame.ids.at(25 + x, 25))); };
  EXPECT_EQ(get_stack_at(-20), "cube:2 translate:2 post:3 ");
  EXPECT_EQ(get_stack_at(0), "cube:2 translate:2 post:5 ");
  EXPECT_EQ(get_stack_at(10), "sphere:8 translate:8 difference:6 ");
  EXPECT_EQ(get_stack_at(20), "hull:10 translate:10 ");
  EXPECT_EQ(get_stack_at(-24), "");
}

TEST(Script, RejectsOtherFormatsAndWarnsOfASetWithoutAFile) {
  const TestDirectory directory;
  EXPECT_THAT(get_error_message([&] { Script::load(directory.write("a.stl", "solid a\nendsolid")); }),
              HasSubstr("a.stl: the file is a mesh or a drawing"));
  EXPECT_THAT(format_warnings(parse_script("cube(1);", {.openscad_arguments = {"-P", "wide"}})),
              HasSubstr("the parameter set 'wide' is ignored"));
}

TEST(Script, SelectsItsDialect) {
  EXPECT_EQ(Script::parse("cube(1);").get_dialect(), Dialect::k2021);
  for (const char* source : {"cube(1,);", "x = 1 << 2;", "x = 0xff;"})
    EXPECT_EQ(Script::parse(source).get_dialect(), Dialect::kDevelopment);
  EXPECT_THAT(get_script_error("\ncube(1,);", {.dialect = Dialect::k2021}), HasSubstr("a.scad:2:8: Parser error"));
  for (const auto& [dialect, side_count] : {std::pair(Dialect::k2021, 4), std::pair(Dialect::kDevelopment, 5)}) {
    const MeasuredSolid prism(parse_script("hull() cylinder($fn = 4.5);", {.dialect = dialect}));
    EXPECT_NEAR(prism.compute_volume(), side_count / 2.0 * std::sin(2 * std::numbers::pi / side_count), 1e-9);
  }
}

TEST(Script, TheDevelopmentDialectRepairsInvalidPointsAndIndices) {
  std::string csg;
  Script::parse(R"(polyhedron([[1, 2], [1, "a", 3], [4, 5, 6]], [[0, 1.7, -1, 2], [0, 1], 5]);)", "a.scad",
                {.dialect = Dialect::kDevelopment})
      .export_csg([&](std::string_view text) { csg += text; });
  EXPECT_THAT(csg, HasSubstr("points = [[1, 2, 0], [0, 0, 0], [4, 5, 6]], faces = [[0, 1, 2]]"));
}

TEST(Script, ImportsSvgAsItsDialectDoes) {
  const TestDirectory directory;
  directory.write("a.svg", R"(<svg xmlns="http://www.w3.org/2000/svg" width="100%" height="100%" viewBox="0 0 100 100">
                              <path d="M10 50 H40" stroke="black" stroke-width="4"/></svg>)");
  const auto script = directory.write("a.scad", R"(import("a.svg", dpi = 12.7);)");
  EXPECT_TRUE(has_bounds(MeasuredSolid(load_model(script, {.dialect = Dialect::k2021})).get_bounds(), {8, 48, -0.5},
                         {42, 52, 0.5}, 1e-6));
  EXPECT_TRUE(has_bounds(MeasuredSolid(load_model(script, {.dialect = Dialect::kDevelopment})).get_bounds(),
                         {20, 96, -0.5}, {80, 104, 0.5}, 1e-6));
}

TEST(Script, WarnsOfAMissingFontFamily) {
  EXPECT_THAT(format_warnings(parse_script("\ntext(\"a\", font = \"No Such Font\");")),
              HasSubstr("-:2:1: text: the font family 'No Such Font' is not installed"));
  EXPECT_EQ(format_warnings(parse_script("text(\"a\", font = \"liberation mono:style=Bold\");")), "");
}

TEST(ScriptLimits, EndlessRecursionAndLoopsAreErrors) {
  EXPECT_THAT(get_script_error("function f(n) =\n 1 + f(n + 1); echo(f(0));"),
              HasSubstr("a.scad:2:6: Recursion detected calling function 'f'"));
  EXPECT_THAT(get_script_error("function f(n) =\n f(n + 1); echo(f(0));"), HasSubstr("a.scad:2:2: Recursion detected"));
  EXPECT_THAT(get_script_error("module m() translate([1, 0])\n m(); m();"),
              HasSubstr("a.scad:2:2: Recursion detected calling module 'm'"));
  EXPECT_THAT(get_script_error("\nx = [for (i = 0; true; i = i + 1) i];"),
              HasSubstr("a.scad:2:6: For loop counter exceeded"));
}

TEST(ScriptLimits, RunawayMemoryIsAnError) {
  for (const char* source :
       {"function f(v) = f(concat(v, v));\nx = f([1]);", "function f(s) = f(str(s, s));\nx = f(\"a\");",
        "\nx = [for (i = [1:9e5], j = [1:9e5]) [i, j]];", "\nx = rands(0, 1, 1e15);",
        "\nfor (i = [1:9000], j = [1:9000]) cube([i, j, 1]);"}) {
    const MemoryLimit limit(get_memory_usage() + (std::size_t{16} << 20));
    EXPECT_THAT(get_script_error(source), ::testing::ContainsRegex("a.scad:2:[0-9]+: over the memory limit of .* MiB"))
        << source;
  }
}

TEST(ScriptLimits, GarbageIsCollected) {
  const char* source = R"(
    numbers = [for (i = [1:3000]) i];
    function sum(n, total = [0]) = n == 0 ? total : sum(n - 1, let (f = function() [for (i = [1:99]) [i, str(n)]]) total + f()[0] * concat(numbers, n)[0]);
    cube(sum(5000)[0] / 1000);)";
  const MemoryLimit limit(get_memory_usage() + (std::size_t{64} << 20));
  EXPECT_DOUBLE_EQ(MeasuredSolid(parse_script(source)).compute_volume(), 125);
}

TEST(ScriptLimits, DeepNestingWorks) {
  constexpr int kDepth = 20'000;
  for (const std::string& size :
       {repeat_text("(", kDepth) + "2" + repeat_text(")", kDepth), "2" + repeat_text("+0", kDepth),
        repeat_text("[", kDepth) + "2" + repeat_text("]", kDepth) + repeat_text("[0]", kDepth)}) {
    EXPECT_DOUBLE_EQ(
        MeasuredSolid(parse_script(repeat_text("if (true) ", kDepth) + "cube(" + size + ");")).compute_volume(), 8);
  }
}

TEST(ScriptLimits, TimeoutAndCancellationNameTheLocation) {
  EXPECT_THAT(get_script_error(kEndlessScript, {.timeout = 0.5}),
              ::testing::ContainsRegex("a.scad:1:[0-9]+: exceeded the time limit"));
  std::atomic<bool> is_cancelled = false;
  const TimeLimit limit({.is_cancelled = &is_cancelled});
  const LoadOptions options{.on_openscad_message = [&](std::string_view /*line*/) { is_cancelled = true; }};
  EXPECT_THAT(get_script_error(std::string("echo(); ") + kEndlessScript, options), HasSubstr("canceled"));
}

TEST(ScriptLimits, ACanceledScriptReportsOnceAndMayBeDestroyedAtOnce) {
  for (int repetition = 0; repetition < 3; ++repetition) {
    std::atomic<bool> is_cancelled = false;
    const TimeLimit limit({.is_cancelled = &is_cancelled});
    int error_count = 0;
    const LoadOptions options{.on_openscad_message = [&](std::string_view line) {
      is_cancelled = true;
      error_count += line.starts_with("ERROR") ? 1 : 0;
    }};
    const std::string source = R"(function descend(n) = n > 0 ? 1 + descend(n - 1) : echo() f(1);
function f(k) = k > 1e15 ? 1 : f(2 * k) + f(2 * k + 1);
sum = descend(20000);)";
    EXPECT_THAT(get_script_error(source, options), ::testing::ContainsRegex("a.scad:[12]:[0-9]+: .*canceled"));
    EXPECT_EQ(error_count, 1);
  }
}

TEST(ScriptLimits, LongListsAndStringsAreCopiedWhole) {
  // The string's characters have three bytes, so some straddle two chunks.
  EXPECT_EQ(get_script_error(R"(function repeat(s, n) = n == 0 ? s : repeat(str(s, s), n - 1);
s = str("a", repeat("\u20ac", 18), repeat("b", 19));
assert(len(s) == 1 + 3 * 2 ^ 18 && s[2 ^ 18] == "\u20ac" && s[len(s) - 1] == "b");
a = [for (i = [0:299999]) i];
b = [each a, each concat(a, a)];
assert(len(b) == 900000 && b[262144] == 262144 && b[899999] == 299999);)"),
            "no error");
}

}  // namespace
}  // namespace kerf::testing
