#include <gmock/gmock.h>

#include "viewer/animation.h"
#include "viewer/customizer.h"
#include "viewer/editor.h"
#include "viewer/messages.h"

namespace kerf::viewer {
namespace {

using ::testing::ElementsAre;

Customizer make_customizer(std::string_view source, const std::vector<std::string>& definitions = {}) {
  const Script script = Script::parse(source, "-", {.definitions = definitions});
  Customizer customizer;
  customizer.set_parameters(script.get_parameters(), script.get_preset_values());
  return customizer;
}

TEST(Viewer, DraggedNumbersAreShortDecimals) {
  const Customizer customizer = make_customizer("a = 3; // [1:9]\nb = 0.25;\nc = 1; // [-1:0.1:2]\nd = [1, 2.5];");
  std::vector<double> steps;
  for (const Parameter& parameter : customizer.get_parameters()) steps.push_back(NumberGrid(parameter).step);
  EXPECT_THAT(steps, ElementsAre(1, 0.01, 0.1, 0.1));
  EXPECT_EQ(NumberGrid(customizer.get_parameters()[2]).add_steps(-1, 13.4), 0.3);
  EXPECT_EQ(NumberGrid(customizer.get_parameters()[0]).add_steps(2.75, -1.2), 1.75);
}

TEST(Viewer, DefinitionsCombineTheCommandLineAndTheUsersValues) {
  const std::vector<std::string> definitions{"width=7", "depth = 2", "hidden=width*2"};
  Customizer customizer = make_customizer("width = 1;\ndepth = 1;\nlabel = \"\";\nsize = [1, 2];", definitions);
  const std::vector<Parameter>& parameters = customizer.get_parameters();
  EXPECT_EQ(customizer.get_value(parameters[0]), ParameterValue(7.0));
  customizer.set_value(parameters[0], 1.0);
  customizer.set_value(parameters[2], "it's $(x)");
  customizer.set_value(parameters[3], std::vector{3.0, 0.5});
  EXPECT_EQ(format_definition_options(customizer.make_definitions(definitions, 0.25)),
            R"x(-D 'hidden=width*2' -D '$t=0.25' -D depth=2 -D 'label="it'\''s $(x)"' -D 'size=[3, 0.5]')x");
  customizer.replace_values({});
  EXPECT_THAT(customizer.make_definitions(definitions, 0), ElementsAre("hidden=width*2"));
}

TEST(Viewer, ValueOfAParameterThatChangedTypeIsNotApplied) {
  Customizer customizer = make_customizer("size = 1;");
  customizer.set_value(customizer.get_parameters()[0], 5.0);
  customizer.set_parameters(Script::parse("size = [1, 2];").get_parameters(), {});
  EXPECT_EQ(customizer.get_value(customizer.get_parameters()[0]), ParameterValue(std::vector{1.0, 2.0}));
  EXPECT_TRUE(select_applicable_values(customizer.get_user_values(), customizer.get_parameters()).empty());
}

TEST(Viewer, ChoiceOfAnotherTypeIsApplied) {
  Customizer customizer = make_customizer("count = 1; // [1, 2, auto]");
  customizer.set_value(customizer.get_parameters()[0], "auto");
  EXPECT_THAT(customizer.make_definitions({}, 0), ElementsAre("count=\"auto\""));
}

TEST(Viewer, PlaybackSkipsMissedFramesAndLoops) {
  Animation animation;
  animation.frame_count = 4;
  animation.frames_per_second = 0.01;
  EXPECT_FALSE(animation.advance_frame(Animation::Clock::now() + std::chrono::hours(1)));
  animation.set_playing(true);
  const auto start_time = Animation::Clock::now();
  for (const auto& [seconds, time] : {std::pair{10, 0.0}, {110, 0.25}, {150, 0.25}, {310, 0.75}, {510, 0.25}}) {
    animation.advance_frame(start_time + std::chrono::seconds(seconds));
    EXPECT_EQ(animation.get_time(), time);
  }
}

TEST(Viewer, MessagesAreSortedCountedAndLocated) {
  MessageLog log;
  try {
    Script::parse("echo(\"see at a:1:2\");\ncube(missing);\nmodule m() assert(false);\nm();", "my part.scad",
                  {.on_openscad_message = [&](std::string_view line) { log.add_script_line(line); }})
        .evaluate();
  } catch (const Error& error) {
    log.add_error(error);
  }
  log.sort_by_severity();
  for (const auto severity : {Message::Severity::kError, Message::Severity::kWarning, Message::Severity::kInfo})
    EXPECT_EQ(log.get_count(severity), 1U);
  const std::vector<Message>& messages = log.get_messages();
  EXPECT_EQ(messages.front().location.file, "my part.scad");
  EXPECT_EQ(messages.front().location.line, 3);
  EXPECT_TRUE(messages.at(1).is_trace());
  EXPECT_EQ(messages.back().location.file, "");
  const std::vector<std::size_t> matches = log.find_matches({true, true, true}, "MISSING");
  ASSERT_EQ(matches.size(), 1U);
  EXPECT_EQ(messages[matches[0]].location.line, 2);
  EXPECT_THAT(log.find_matches({false, false, true}, ""), ElementsAre(messages.size() - 1));
}

TEST(Viewer, EqualWarningsAreListedOnce) {
  MessageLog log;
  for (const int line : {1, 2, 1, 1}) log.add_warning({"odd", {"part.scad", line}});
  EXPECT_EQ(log.get_count(Message::Severity::kWarning), 4U);
  ASSERT_EQ(log.get_messages().size(), 2U);
  EXPECT_EQ(log.get_messages()[0].repeat_count, 3U);
}

TEST(Viewer, EditorCommandsFollowEachEditorsConvention) {
  const Place location{"/parts/a b; $(c).scad", 12, 3};
  EXPECT_THAT(make_editor_command("vim", location), ElementsAre("vim", "+12", location.file));
  EXPECT_THAT(make_editor_command("'/opt/my code/code' -r", location),
              ElementsAre("/opt/my code/code", "-r", "--goto", location.file + ":12:3"));
  EXPECT_THAT(make_editor_command("subl", location), ElementsAre("subl", location.file + ":12:3"));
  for (const char* editor : {"vim | cat", "$(which vim)", "'vim", " "})
    EXPECT_THROW(make_editor_command(editor, location), Error);
}

}  // namespace
}  // namespace kerf::viewer
