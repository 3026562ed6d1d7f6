#include "editor.h"

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>
#include <wordexp.h>

#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <string_view>
#include <system_error>
#include <thread>

namespace kerf::viewer {
namespace {

// Other editors take `+LINE FILE`.
constexpr std::string_view kGotoOptionEditors[] = {"code", "code-insiders", "code-oss", "codium", "cursor"};
constexpr std::string_view kSuffixEditors[] = {"hx", "helix", "subl", "sublime_text", "zed", "zeditor"};
constexpr std::string_view kLineOptionEditors[] = {"clion", "idea", "kate", "kwrite", "pycharm"};

std::vector<std::string> split_command(const std::string& command) {
  wordexp_t expansion{};
  const bool is_valid = wordexp(command.c_str(), &expansion, WRDE_NOCMD) == 0;
  std::vector<std::string> arguments(expansion.we_wordv, expansion.we_wordv + (is_valid ? expansion.we_wordc : 0));
  if (is_valid) wordfree(&expansion);
  if (arguments.empty())
    throw Error("the editor must be a program with optional arguments, and no shell syntax, got '" + command + "'");
  return arguments;
}

void spawn_detached(std::vector<std::string> arguments) {
  std::vector<char*> argv(arguments.size() + 1);
  std::ranges::transform(arguments, argv.begin(), [](std::string& argument) { return argument.data(); });
  // The watchdog has blocked or ignored several signals, which the child must not inherit.
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t signals;
  sigemptyset(&signals);
  posix_spawnattr_setsigmask(&attributes, &signals);
  for (const int signal_number : {SIGPIPE, SIGXFSZ}) sigaddset(&signals, signal_number);
  posix_spawnattr_setsigdefault(&attributes, &signals);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
  pid_t child = 0;
  const int error_number = posix_spawnp(&child, argv[0], nullptr, &attributes, argv.data(), environ);
  posix_spawnattr_destroy(&attributes);
  if (error_number != 0)
    throw Error("cannot start the editor '" + arguments[0] + "': " + std::generic_category().message(error_number));
  std::thread([child] { waitpid(child, nullptr, 0); }).detach();
}

}  // namespace

std::vector<std::string> make_editor_command(const std::string& editor, const Place& location) {
  std::vector<std::string> arguments = split_command(editor);
  const std::string program = std::filesystem::path(arguments[0]).filename();
  // An absolute path cannot be mistaken for an option.
  const std::string file = std::filesystem::absolute(location.file);
  const std::string line = std::to_string(std::max(location.line, 1));
  const std::string position = file + ':' + line + ':' + std::to_string(std::max(location.column, 1));
  if (std::ranges::count(kGotoOptionEditors, program) > 0) {
    arguments.insert(arguments.end(), {"--goto", position});
  } else if (std::ranges::count(kSuffixEditors, program) > 0) {
    arguments.push_back(position);
  } else if (std::ranges::count(kLineOptionEditors, program) > 0) {
    arguments.insert(arguments.end(), {"--line", line, file});
  } else {
    arguments.insert(arguments.end(), {'+' + line, file});
  }
  return arguments;
}

void open_in_editor(const Place& location) {
  for (const char* variable : {"VISUAL", "EDITOR"}) {
    if (const char* editor = std::getenv(variable); editor != nullptr && *editor != '\0')
      return spawn_detached(make_editor_command(editor, location));
  }
  throw Error("set VISUAL or EDITOR to open a file in an editor");
}

}  // namespace kerf::viewer
