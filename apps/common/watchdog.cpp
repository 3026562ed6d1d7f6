#include "common/watchdog.h"

#include <csignal>
#include <cstdlib>
#include <ctime>
#include <thread>

#include "kerf/limits.h"

namespace kerf::apps {
namespace {

constexpr timespec kCheckInterval{0, 50'000'000};

void run_watchdog(sigset_t signals, void (*periodic_check)()) {
  int signal_number = 0;
  while ((signal_number = sigtimedwait(&signals, nullptr, periodic_check != nullptr ? &kCheckInterval : nullptr)) < 0) {
    if (periodic_check != nullptr) periodic_check();
  }
  abandon_work();
  // Termination by the signal makes a calling shell or make stop too. PID 1 of a container survives it, and exits.
  pthread_sigmask(SIG_UNBLOCK, &signals, nullptr);
  std::raise(signal_number);
  std::_Exit(128 + signal_number);
}

}  // namespace

void start_watchdog(void (*periodic_check)()) {
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  sigset_t signals;
  sigemptyset(&signals);
  for (const int signal_number : {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGALRM, SIGUSR1, SIGUSR2, SIGXCPU}) {
    struct sigaction action{};
    sigaction(signal_number, nullptr, &action);
    if (action.sa_handler != SIG_IGN) sigaddset(&signals, signal_number);
  }
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  std::thread(run_watchdog, signals, periodic_check).detach();
}

}  // namespace kerf::apps
