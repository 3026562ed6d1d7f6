#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace kerf {

inline constexpr int kSignalExitBase = 128;

struct ProcessResult {
  /// The exit status, or `kSignalExitBase` plus the signal that ended the process.
  int exit_status = 0;
  std::string standard_output;
  std::string standard_error;
};

struct ProcessOptions {
  bool capture_output = true;                      ///< If false, standard output and error are inherited.
  std::optional<std::string_view> standard_input;  ///< If unset, standard input is inherited.
  std::filesystem::path working_directory;         ///< If empty, the current directory.
};

/// Runs the executable at the path `command[0]`, without a shell, and waits for it. `variables` are NAME=VALUE entries
/// that override the inherited environment. Throws `Error` on failure or when this thread's deadline expires, and then
/// kills the process.
ProcessResult run_process(std::vector<std::string> command, std::vector<std::string> variables,
                          const ProcessOptions& options);

}  // namespace kerf
