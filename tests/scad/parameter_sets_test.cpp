#include "kerf/parameter_sets.h"

#include <set>

#include "common/model_support.h"
#include "support/io/source.h"

namespace kerf::testing {
namespace {

using ParameterMap = std::map<std::string, ParameterValue>;

constexpr std::string_view kParameterScript =
    "width = 1; label = \"a\"; is_open = false; size = [1, 2];\necho(width, label, is_open, size);";

TEST(ParameterSets, RoundTripAndPreserveOtherContent) {
  const TestDirectory directory;
  const auto file =
      directory.write("box.json", R"({"parameterSets": {"z": {"width": "7"}, "a": {"removed": "1"}}, "note": "kept"})");
  const ParameterMap values{
      {"width", 0.1 + 0.2}, {"label", "\"x\" \\ é"}, {"is_open", true}, {"size", std::vector{-1.5, 1e-7}}};
  write_parameter_set(file, "new \"set\"", values);
  write_parameter_set(file, "a", {{"width", 3.0}});

  const Script script = Script::parse(kParameterScript);
  std::vector<Warning> warnings;
  EXPECT_THAT(list_parameter_sets(file), ::testing::ElementsAre("z", "a", "new \"set\""));
  EXPECT_EQ(script.read_parameter_set(file, "new \"set\"", warnings), values);
  EXPECT_EQ(script.read_parameter_set(file, "z", warnings), (ParameterMap{{"width", 7.0}}));
  EXPECT_TRUE(warnings.empty());
  EXPECT_THAT(read_file(file), ::testing::AllOf(HasSubstr(R"("note": "kept")"), HasSubstr(R"("removed": "1")")));
}

TEST(ParameterSets, InvalidFileIsLeftUnchanged) {
  const TestDirectory directory;
  for (const std::string_view text : {"{\"parameterSets\": {", "[1]", "{\"parameterSets\": 3}"}) {
    const auto file = directory.write("box.json", text);
    EXPECT_THAT(get_error_message([&] { write_parameter_set(file, "a", {}); }), HasSubstr("box.json"));
    EXPECT_EQ(read_file(file), text);
  }
  EXPECT_TRUE(list_parameter_sets(directory / "missing.json").empty());
}

TEST(ParameterSets, PresetsComeFromDefinitionsAndTheSet) {
  const TestDirectory directory;
  write_parameter_set(directory / "box.json", "wide", {{"width", 9.0}});
  const ParameterValue label = "say \"hi\"\n";
  const Script script = Script::parse(
      kParameterScript, "-",
      {.definitions = {"width=2", "label=" + format_parameter_value(label), "size=[3,4]", "size=[width,1]"},
       .openscad_arguments = {"-p", directory / "box.json", "-P", "wide"}});
  EXPECT_EQ(script.get_preset_values(), (ParameterMap{{"width", 9.0}, {"label", label}}));
}

TEST(LibraryLookup, ReportsFilesOfAScriptThatFailsToParse) {
  const TestDirectory directory;
  const auto included_file = directory.write("sizes.scad", "include <missing.scad>\nmodule open() {");
  std::set<std::filesystem::path> files;
  const LoadOptions options{.on_library_lookup = [&](const std::filesystem::path& file) { files.insert(file); }};
  EXPECT_THROW(Script::load(directory.write("main.scad", "include <sizes.scad>\ncube(1);"), options), Error);
  EXPECT_TRUE(files.contains(included_file));
  EXPECT_TRUE(files.contains(std::filesystem::canonical(included_file).replace_filename("missing.scad")));
}

}  // namespace
}  // namespace kerf::testing
