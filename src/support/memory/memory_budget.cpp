#include "support/memory/memory_budget.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <cmath>
#include <cstdint>
#include <ctime>
#include <exception>
#include <format>
#include <mutex>
#include <set>

#include "kerf/error.h"
#include "support/memory/system_memory.h"
#include "support/size_limits.h"
#include "support/strings/ascii.h"
#include "support/strings/numbers.h"

namespace kerf {
namespace {

constexpr std::int64_t kMemoryPollNanoseconds = 5'000'000;

std::mutex limits_mutex;
/// The arguments of each `MemoryLimit`.
std::multiset<std::size_t>& get_active_limits() {
  // Never destroyed, since other threads may still use it while the program exits.
  static auto* const limits = new std::multiset<std::size_t>;
  return *limits;
}

constinit std::atomic<std::size_t> device_byte_count = 0;
constinit std::atomic<int> memory_scope_count = 0;
/// The usage at the first measurement within the current `MemoryScope`, or 0 before that.
constinit std::atomic<std::size_t> baseline_byte_count = 0;
constinit std::atomic<std::int64_t> next_poll_nanoseconds = 0;
constinit thread_local int unchecked_scope_count = 0;

std::size_t compute_budget(std::size_t usage) {
  const std::scoped_lock lock(limits_mutex);
  if (get_active_limits().empty()) {
    if (memory_scope_count == 0 || baseline_byte_count == 0) baseline_byte_count = usage;
    return std::max<std::size_t>(baseline_byte_count, (get_usable_bytes() + baseline_byte_count) / 2);
  }
  std::size_t budget = SIZE_MAX;
  for (const std::size_t limit : get_active_limits())
    budget = std::min(budget, limit > 0 ? limit : get_usable_bytes() / 2);
  return budget;
}

std::string format_byte_count(double byte_count) {
  constexpr std::array kUnits{"bytes", "KiB", "MiB", "GiB", "TiB"};
  std::size_t unit = 0;
  for (; byte_count >= 1024 && unit + 1 < kUnits.size(); ++unit) byte_count /= 1024;
  return std::format("{:.4g} {}", byte_count, kUnits[unit]);
}

/// `describe_request` returns the purpose of the bytes.
template <class DescribeRequest>
void check_request(double byte_count, DescribeRequest describe_request) {
  if (unchecked_scope_count > 0 || std::uncaught_exceptions() > 0) return;
  std::size_t usage = get_memory_usage();
  const std::size_t budget = compute_budget(usage);
  const auto fits = [&] { return static_cast<double>(usage) + byte_count <= static_cast<double>(budget); };
  if (fits()) return;
  release_free_pages();
  usage = get_memory_usage();
  if (fits()) return;
  const std::string request =
      byte_count > 0 ? std::format("{} for {}, with ", format_byte_count(byte_count), describe_request()) : "";
  throw MemoryLimitError(std::format("over the memory limit of {}: {}{} in use",
                                     format_byte_count(static_cast<double>(budget)), request,
                                     format_byte_count(static_cast<double>(usage))));
}

}  // namespace

MemoryLimit::MemoryLimit(std::size_t max_byte_count) : max_byte_count_(max_byte_count) {
  const std::scoped_lock lock(limits_mutex);
  get_active_limits().insert(max_byte_count);
}

MemoryLimit::~MemoryLimit() {
  const std::scoped_lock lock(limits_mutex);
  get_active_limits().extract(max_byte_count_);
}

std::size_t get_memory_usage() {
  return measure_resident_bytes() + device_byte_count;
}

std::size_t parse_memory_size(std::string_view text) {
  double number = 0;
  const char* const text_end = text.data() + text.size();
  const char* const number_end = read_number(text.data(), text_end, number);
  const std::string suffix = number_end != nullptr ? to_lower_case(trim_whitespace({number_end, text_end})) : "";
  const std::size_t prefix_index = std::string_view("kmgt").find(suffix.empty() ? ' ' : suffix[0]);
  const bool has_prefix = prefix_index != std::string_view::npos;
  const std::string unit = suffix.substr(has_prefix ? 1 : 0);
  const double byte_count = has_prefix ? std::ldexp(number, 10 * static_cast<int>(prefix_index + 1)) : number;
  if (!(byte_count >= 1 && byte_count < 1e18) || !(unit.empty() || unit == "b" || (has_prefix && unit == "ib")))
    throw Error(std::format("a memory size must be a positive number such as 500M or 4G, got '{}'", text));
  return static_cast<std::size_t>(byte_count);
}

void check_memory(double byte_count, std::string_view purpose) {
  if (byte_count >= kMinCheckedBytes) check_request(byte_count, [&] { return purpose; });
}

int check_element_count(double count, std::size_t element_bytes, std::string_view plural_noun) {
  // Each element may have several indices, as a vertex has in its triangles.
  constexpr int kMaxElementCount = 1 << 28;
  const double byte_count = count * static_cast<double>(element_bytes);
  if (byte_count >= kMinCheckedBytes)
    check_request(byte_count, [&] { return std::format("{:.15g} {}", std::round(count), plural_noun); });
  return check_limit(count, kMaxElementCount, plural_noun);
}

void poll_memory_usage() {
  timespec time{};
  clock_gettime(CLOCK_MONOTONIC_COARSE, &time);
  const std::int64_t now = time.tv_sec * std::int64_t{1'000'000'000} + time.tv_nsec;
  std::int64_t due = next_poll_nanoseconds.load(std::memory_order_relaxed);
  if (now < due || !next_poll_nanoseconds.compare_exchange_strong(due, now + kMemoryPollNanoseconds)) return;
  // The first call only starts the interval, so that a short command never measures.
  if (due != 0) check_request(0, [] { return std::string_view(); });
}

std::size_t get_remaining_memory() {
  const std::size_t usage = get_memory_usage();
  return std::max(compute_budget(usage), usage) - usage;
}

void add_device_memory(std::ptrdiff_t byte_count) {
  device_byte_count += byte_count;
}

MemoryScope::MemoryScope() {
  if (memory_scope_count++ == 0) baseline_byte_count = 0;
}

MemoryScope::~MemoryScope() {
  --memory_scope_count;
}

UncheckedAllocationScope::UncheckedAllocationScope() {
  ++unchecked_scope_count;
}

UncheckedAllocationScope::~UncheckedAllocationScope() {
  --unchecked_scope_count;
}

}  // namespace kerf
