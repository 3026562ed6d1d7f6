#include "support/process/process.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <format>
#include <memory>
#include <system_error>
#include <utility>

#include "kerf/error.h"
#include "support/deadline.h"
#include "support/io/source.h"
#include "support/process/cleanup_guard.h"

namespace kerf {
namespace {

constexpr std::size_t kMaxStandardErrorBytes = std::size_t{64} << 20;
constexpr int kPollIntervalMilliseconds = 20;

class Pipe {
 public:
  Pipe() {
    if (pipe2(descriptors_.data(), O_CLOEXEC) != 0) {
      throw Error("cannot open a pipe: " + std::generic_category().message(errno));
    }
  }
  Pipe(const Pipe&) = delete;
  Pipe& operator=(const Pipe&) = delete;
  ~Pipe() {
    close(get_read_end());
    close_write_end();
  }

  int get_read_end() const { return descriptors_[0]; }
  int get_write_end() const { return descriptors_[1]; }
  void close_write_end() {
    if (get_write_end() >= 0) close(std::exchange(descriptors_[1], -1));
  }

 private:
  std::array<int, 2> descriptors_{};
};

using File = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

/// Returns a temporary file that contains `bytes`. Unlike a pipe, it need not be written while the child runs.
File create_input_file(std::string_view bytes) {
  File file(std::tmpfile(), std::fclose);
  if (!file || std::fwrite(bytes.data(), 1, bytes.size(), file.get()) != bytes.size() || std::fflush(file.get()) != 0 ||
      lseek(fileno(file.get()), 0, SEEK_SET) != 0) {
    throw Error("cannot write a temporary file: " + std::generic_category().message(errno));
  }
  return file;
}

struct SpawnParams {
  char* const* argv;
  char* const* envp;
  const char* working_directory;
  std::array<int, 3> streams;  ///< Standard input, output and error. A negative descriptor inherits the parent's.
  bool is_group_leader;
};

/// Runs in the child after `vfork`, in the parent's address space. Returns only on failure, with `errno` set.
[[gnu::noinline]] void exec_child(const SpawnParams& params, pid_t parent) {
  if (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != parent) return;
  if (params.is_group_leader) setpgid(0, 0);
  if (*params.working_directory != '\0' && chdir(params.working_directory) != 0) return;
  for (int stream = 0; stream < 3; ++stream) {
    if (params.streams[stream] >= 0 && dup2(params.streams[stream], stream) < 0) return;
  }
  for (int signal_number = 1; signal_number < NSIG; ++signal_number) {
    // The parent's handlers must not run in the child. Ignored signals stay ignored, except SIGPIPE and SIGXFSZ.
    if (std::signal(signal_number, SIG_DFL) == SIG_IGN && signal_number != SIGPIPE && signal_number != SIGXFSZ)
      std::signal(signal_number, SIG_IGN);
  }
  sigset_t no_signals;
  sigemptyset(&no_signals);
  sigprocmask(SIG_SETMASK, &no_signals, nullptr);
  execve(params.argv[0], params.argv, params.envp);
}

/// Like `posix_spawn`, but the child is killed if the calling thread exits first, for any reason.
pid_t spawn_child(const SpawnParams& params) {
  sigset_t all_signals, previous_mask;
  sigfillset(&all_signals);
  pthread_sigmask(SIG_SETMASK, &all_signals, &previous_mask);
  const pid_t parent = getpid();
  volatile int error_number = 0;
  // NOLINTNEXTLINE(bugprone-unsafe-functions): `posix_spawn` cannot set the parent-death signal.
  const pid_t child = vfork();
  if (child == 0) {
    exec_child(params, parent);
    error_number = errno;
    _exit(127);
  }
  if (child < 0) error_number = errno;
  pthread_sigmask(SIG_SETMASK, &previous_mask, nullptr);
  if (error_number == 0) return child;
  if (child > 0) waitpid(child, nullptr, 0);
  throw Error(std::format("cannot start {}: {}", params.argv[0], std::generic_category().message(error_number)));
}

/// Reads both pipes concurrently until end of file, since the child blocks if either is full.
ProcessResult read_child_output(const Pipe& output_pipe, const Pipe& error_pipe) {
  std::array<pollfd, 2> streams{{{output_pipe.get_read_end(), POLLIN, 0}, {error_pipe.get_read_end(), POLLIN, 0}}};
  std::array buffers{StreamBuffer("the child process's standard output"),
                     StreamBuffer("the child process's standard error", kMaxStandardErrorBytes)};
  while (streams[0].fd >= 0 || streams[1].fd >= 0) {
    check_deadline();
    if (poll(streams.data(), streams.size(), kPollIntervalMilliseconds) <= 0) continue;
    for (std::size_t i = 0; i < streams.size(); ++i) {
      if (streams[i].revents != 0 && !buffers[i].read_chunk(streams[i].fd)) streams[i].fd = -1;
    }
  }
  return {.standard_output = buffers[0].to_string(), .standard_error = buffers[1].to_string()};
}

/// Returns the exit status of `child` without reaping it, so that its process id cannot be reused yet.
int wait_for_exit(pid_t child, bool has_deadline) {
  siginfo_t info{};
  while (waitid(P_PID, child, &info, WEXITED | WNOWAIT | (has_deadline ? WNOHANG : 0)) == 0 ? info.si_pid == 0
                                                                                            : errno == EINTR) {
    check_deadline();
    poll(nullptr, 0, 1);
  }
  return info.si_code == CLD_KILLED || info.si_code == CLD_DUMPED ? kSignalExitBase + info.si_status : info.si_status;
}

}  // namespace

ProcessResult run_process(std::vector<std::string> command, std::vector<std::string> variables,
                          const ProcessOptions& options) {
  const auto to_c_strings = [](std::vector<std::string>& texts) {
    std::vector<char*> pointers(texts.size() + 1);
    std::ranges::transform(texts, pointers.begin(), [](std::string& text) { return text.data(); });
    return pointers;
  };
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view name(*entry, std::string_view(*entry).find('=') + 1);
    if (std::ranges::none_of(variables, [&](const std::string& variable) { return variable.starts_with(name); }))
      variables.emplace_back(*entry);
  }
  const std::vector<char*> argv = to_c_strings(command);
  const std::vector<char*> environment = to_c_strings(variables);

  Pipe output_pipe;
  Pipe error_pipe;
  // A separate process group lets a wrapper script be killed with its descendants, but does not receive the terminal's
  // Ctrl-C. So it is used only under a deadline.
  const bool has_deadline = get_current_deadline().can_pass();
  const File input = options.standard_input ? create_input_file(*options.standard_input) : File(nullptr, std::fclose);
  const SpawnParams params{argv.data(),
                           environment.data(),
                           options.working_directory.c_str(),
                           {input ? fileno(input.get()) : -1, options.capture_output ? output_pipe.get_write_end() : -1,
                            options.capture_output ? error_pipe.get_write_end() : -1},
                           has_deadline};
  pid_t child = 0;
  const CleanupGuard child_guard([&] { child = spawn_child(params); },
                                 [&] {
                                   kill(params.is_group_leader ? -child : child, SIGKILL);
                                   while (waitpid(child, nullptr, 0) < 0 && errno == EINTR) continue;
                                 });
  output_pipe.close_write_end();
  error_pipe.close_write_end();
  ProcessResult result = read_child_output(output_pipe, error_pipe);
  result.exit_status = wait_for_exit(child, has_deadline);
  return result;
}

}  // namespace kerf
