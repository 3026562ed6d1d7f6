#include "support/parallel.h"

#include <atomic>
#include <functional>
#include <latch>
#include <mutex>
#include <stdexcept>
#include <thread>
#include <vector>

#include <gmock/gmock.h>

#include "kerf/memory.h"
#include "support/memory/memory_budget.h"

namespace kerf {
namespace {

/// Calls `task` once on each thread that kerf may use. Hangs if there are fewer.
void run_on_all_threads(const std::function<void()>& task) {
  std::latch all_started(get_thread_count());
  parallel_for_index(get_thread_count(), [&](std::size_t) {
    all_started.arrive_and_wait();
    task();
  });
}

int count_leaves(int depth) {
  if (depth == 0) return 1;
  std::atomic<int> count = 0;
  parallel_for_index(3, [&](std::size_t) { count += count_leaves(depth - 1); });
  return count;
}

TEST(Parallel, VisitsEachIndexOnce) {
  for (const std::size_t count : {0, 1, 2, 63, 64, 65, 10'007}) {
    for (const std::size_t grain_size : {1, 7, 1000}) {
      std::vector<int> visit_counts(count);
      parallel_for_index(count, [&](std::size_t index) { ++visit_counts.at(index); }, grain_size);
      EXPECT_THAT(visit_counts, testing::Each(1));
    }
  }
}

TEST(Parallel, NestsLoopsOnSeveralUserThreads) {
  std::vector<std::jthread> threads(4);
  for (std::jthread& thread : threads) thread = std::jthread([] { EXPECT_EQ(count_leaves(8), 6561); });
}

TEST(Parallel, WaitingThreadRunsNoUnrelatedTask) {
  std::recursive_mutex mutex;
  int lock_depth = 0;
  parallel_for_index(200, [&](std::size_t) {
    const std::scoped_lock lock(mutex);
    EXPECT_EQ(++lock_depth, 1);
    EXPECT_EQ(count_leaves(3), 27);
    --lock_depth;
  });
}

TEST(Parallel, TasksAddTasksToTheirGroup) {
  std::atomic<int> count = 0;
  TaskGroup group;
  const std::function<void(int)> add_subtree = [&](int depth) {
    ++count;
    for (int child = 0; child < 2 && depth > 0; ++child) group.add_task([&, depth] { add_subtree(depth - 1); });
  };
  add_subtree(10);
  group.wait();
  EXPECT_EQ(count, 2047);
}

TEST(Parallel, RethrowsExceptionOfNestedTask) {
  const auto throw_in_loop = [] {
    parallel_for_index(100, [](std::size_t index) {
      if (index == 37) throw std::out_of_range("37");
    });
  };
  EXPECT_THROW(parallel_invoke([] {}, throw_in_loop), std::out_of_range);
  EXPECT_EQ(count_leaves(3), 27);
}

TEST(Parallel, WorkersCheckMemoryAfterAnException) {
  EXPECT_THROW(run_on_all_threads([] { throw Error("failure"); }), Error);
  run_on_all_threads([] { EXPECT_THROW(check_memory(1e18, "a test"), MemoryLimitError); });
}

TEST(Parallel, WorkersHaveTheCallersDeadline) {
  {
    const TimeLimit limit(Deadline::after(1000));
    run_on_all_threads([] { EXPECT_EQ(get_current_deadline().seconds, 1000); });
  }
  run_on_all_threads([] { EXPECT_FALSE(get_current_deadline().can_pass()); });
  std::atomic<bool> is_cancelled = false;
  const TimeLimit limit({.is_cancelled = &is_cancelled});
  EXPECT_THROW(parallel_for_index(10'000, [&](std::size_t) { is_cancelled = true; }), Error);
}

TEST(Parallel, SmallestThreadLimitApplies) {
  const int core_count = get_thread_count();
  {
    const ThreadLimit outer_limit(1);
    const ThreadLimit inner_limit(2);
    EXPECT_EQ(get_thread_count(), 1);
    const std::thread::id caller = std::this_thread::get_id();
    run_in_parallel(10'000, [&](std::size_t) { ASSERT_EQ(std::this_thread::get_id(), caller); });
  }
  EXPECT_EQ(get_thread_count(), core_count);
}

}  // namespace
}  // namespace kerf
