#include <algorithm>
#include <array>
#include <cstring>
#include <format>

#include <hwy/detect_targets.h>

#include "compute/device.h"
#include "kerf/error.h"
#include "support/memory/huge_page_allocator.h"
#include "support/parallel.h"

namespace kerf {
namespace {

constexpr std::size_t kMaxSmallBufferBytes = 8192;

/// Uses the compiler's CPU detection, because loading Highway's library spends 4 ms calibrating a timer.
bool is_instruction_set_supported(std::size_t instruction_set) {
#ifdef __x86_64__
  const bool avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && __builtin_cpu_supports("bmi2");
  const bool avx512 =
      __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512bw");
  const std::array supported{avx2 && avx512, avx2, __builtin_cpu_supports("ssse3") != 0, true};
  if (!supported.at(instruction_set)) return false;
#endif
  constexpr std::array<std::int64_t, kInstructionSets.size()> kTargets{HWY_AVX3, HWY_AVX2, HWY_SSSE3,
                                                                       HWY_STATIC_TARGET};
  return (HWY_TARGETS & kTargets.at(instruction_set)) != 0;
}

class CpuDevice final : public Device {
 public:
  explicit CpuDevice(std::size_t instruction_set, bool is_secondary_queue = false)
      : instruction_set_(instruction_set), is_secondary_queue_(is_secondary_queue) {}

  DeviceTraits get_traits() const override {
    // Wide strips give the best memory throughput, but many threads need narrow strips for load balance.
    const bool has_many_threads = get_thread_count() > 4;
    return {.name = "cpu",
            .subgroup_width = 64,
            .splits_per_pass = 3,
            .log2_root_tile_size = 8,
            .max_root_workgroup_size = 1,
            .root_band_count = has_many_threads ? 4 : 1,
            .work_partition = {32, has_many_threads ? 64 : 256},
            .items_per_work_item = 512,
            .items_per_range = 1024,
            .scratch_bytes = std::size_t{128} << 20,
            .drawing = {.tile = kThreadTile,
                        .chunks_per_run = 16,
                        .runs_per_work_item = 32,
                        .min_flatten_item_count = 8,
                        .min_long_list_size = get_thread_count() == 1 ? 0U : 8192U,
                        .list_part_size = 8192,
                        .line_block_words = 8192,
                        .initial_line_word_count = 1U << 25,
                        .initial_scratch_bytes = 256U << 20,
                        .line_budget = static_cast<std::uint32_t>(get_thread_count()) << 18,
                        .max_range_count = static_cast<std::uint32_t>(get_thread_count()),
                        .bins_per_work_item = 4096,
                        .tiles_per_work_item = 2,
                        .min_batch_size = 4096,
                        .filter_work_item_width = 512},
            .queue_count = static_cast<int>(get_thread_count())};
  }

  DeviceMemory allocate(std::size_t byte_count, bool use_huge_pages) override {
    // A small buffer counts as fully used, which puts it on the heap and saves a mapping.
    return allocate_pages(byte_count, use_huge_pages || byte_count <= kMaxSmallBufferBytes);
  }
  std::unique_ptr<Device> create_queue() const override { return std::make_unique<CpuDevice>(instruction_set_, true); }
  void upload(void* memory, const void* host, std::size_t byte_count) override {
    std::copy_n(static_cast<const std::byte*>(host), byte_count, static_cast<std::byte*>(memory));
  }
  void clear(void* memory, std::size_t byte_count) override { std::memset(memory, 0, byte_count); }
  void copy_rows(void* target, const void* source, std::size_t source_pitch, std::size_t row_bytes,
                 int row_count) override {
    for (int y = 0; y < row_count; ++y)
      upload(static_cast<std::byte*>(target) + y * row_bytes, static_cast<const std::byte*>(source) + y * source_pitch,
             row_bytes);
  }
  void wait() override {}
  void wait_for_all_users() override {}
  const std::byte* fetch(const DeviceMemory& memory, std::size_t /*byte_count*/) override { return memory.get(); }

 private:
  std::size_t get_thread_count() const { return is_secondary_queue_ ? 1 : kerf::get_thread_count(); }

  void enqueue(const KernelCall& call) override {
    const auto worker_count = static_cast<int>(std::min<std::size_t>(call.work_item_count, get_thread_count()));
    const auto run_worker = [&](int worker_index) { call.run_on_cpu(call.job, instruction_set_, worker_index); };
    if (worker_count == 1) return run_worker(0);
    parallel_for_index(worker_count, [&](std::size_t worker_index) { run_worker(static_cast<int>(worker_index)); });
  }

  std::size_t instruction_set_;
  bool is_secondary_queue_;  ///< A secondary queue runs its jobs on the calling thread only.
};

}  // namespace

std::vector<std::string> get_cpu_instruction_sets() {
  std::vector<std::string> names;
  for (std::size_t index = 0; index < kInstructionSets.size(); ++index) {
    if (is_instruction_set_supported(index)) names.emplace_back(kInstructionSets[index]);
  }
  return names;
}

std::unique_ptr<Device> open_cpu(std::string_view instruction_set) {
  for (std::size_t index = 0; index < kInstructionSets.size(); ++index) {
    if (is_instruction_set_supported(index) && (instruction_set.empty() || instruction_set == kInstructionSets[index]))
      return std::make_unique<CpuDevice>(index);
  }
  std::string supported;
  for (const std::string& name : get_cpu_instruction_sets()) supported += (supported.empty() ? "" : ", ") + name;
  throw Error(
      std::format("instruction_set must be one that this CPU supports ({}), got \"{}\"", supported, instruction_set));
}

}  // namespace kerf
