#include "support/threading/core_affinity.h"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <array>

namespace kerf {
namespace {

/// Linux has at most 8,192 processors, and a `cpu_set_t` holds 1,024.
using CoreSet = std::array<cpu_set_t, 8>;

constexpr pid_t kCallingThread = 0;

CoreSet get_affinity(pid_t thread) {
  CoreSet cores{};
  sched_getaffinity(thread, sizeof cores, cores.data());
  return cores;
}

}  // namespace

int get_current_core() {
  return sched_getcpu();
}

void leave_core(int core) {
  if (core < 0 || core != get_current_core()) return;
  const CoreSet allowed_cores = get_affinity(kCallingThread);
  CoreSet other_cores = allowed_cores;
  CPU_CLR_S(core, sizeof other_cores, other_cores.data());
  if (sched_setaffinity(kCallingThread, sizeof other_cores, other_cores.data()) == 0)
    sched_setaffinity(kCallingThread, sizeof allowed_cores, allowed_cores.data());
}

int count_cores() {
  const CoreSet cores = get_affinity(getpid());
  return std::max(CPU_COUNT_S(sizeof cores, cores.data()), 1);
}

}  // namespace kerf
