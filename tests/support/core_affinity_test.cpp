#include "support/threading/core_affinity.h"

#include <sched.h>

#include <thread>

#include <gtest/gtest.h>

namespace kerf {
namespace {

cpu_set_t get_thread_affinity() {
  cpu_set_t cores{};
  EXPECT_EQ(sched_getaffinity(0, sizeof cores, &cores), 0);
  return cores;
}

TEST(LeaveCore, RestoresTheAffinity) {
  const cpu_set_t expected = get_thread_affinity();
  leave_core(get_current_core());
  const cpu_set_t actual = get_thread_affinity();
  EXPECT_TRUE(CPU_EQUAL(&actual, &expected));
}

TEST(LeaveCore, KeepsAPinnedThreadOnItsCore) {
  std::thread([] {
    const int core = get_current_core();
    cpu_set_t cores{};
    CPU_SET(core, &cores);
    ASSERT_EQ(sched_setaffinity(0, sizeof cores, &cores), 0);
    leave_core(core);
    EXPECT_EQ(get_current_core(), core);
  }).join();
}

}  // namespace
}  // namespace kerf
