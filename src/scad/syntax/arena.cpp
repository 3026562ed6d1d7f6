#include "scad/syntax/arena.h"

#include <atomic>
#include <bit>

#include "support/memory/memory_budget.h"

namespace kerf::scad {
namespace {

constexpr std::size_t kHugePageBytes = std::size_t{2} << 20;
constexpr std::size_t kMinBlockBytes = 4096;
constexpr std::size_t kMaxInitialPageBlockBytes = std::size_t{32} << 10;
/// Faulting in this much in small pages takes as long as faulting in a huge page.
constexpr std::size_t kMaxSmallPageBytes = std::size_t{256} << 10;

}  // namespace

std::byte* allocate_from_initial_page(std::size_t byte_count) {
  static constinit std::atomic<std::size_t> used_byte_count = 0;
  if (byte_count > kHugePageBytes / 8 || used_byte_count.load(std::memory_order_relaxed) >= kHugePageBytes)
    return nullptr;
  // Never destroyed, like the cached syntax trees in it.
  static const auto* const page = [] {
    const UncheckedAllocationScope scope;
    return new std::shared_ptr(allocate_pages(kHugePageBytes, true));
  }();
  const std::size_t offset = used_byte_count.fetch_add(byte_count, std::memory_order_relaxed);
  return offset + byte_count <= kHugePageBytes ? page->get() + offset : nullptr;
}

void Arena::add_block(std::size_t min_byte_count) {
  std::size_t block_bytes =
      std::max(min_byte_count, std::clamp(std::bit_floor(byte_count_ / 2), kMinBlockBytes, kMaxInitialPageBlockBytes));
  std::byte* block = allocate_from_initial_page(block_bytes);
  if (block == nullptr) {
    if (allocate_block_ != nullptr) {
      blocks_.push_back(allocate_block_(block_bytes));
    } else if (byte_count_ + block_bytes <= kMaxSmallPageBytes) {
      blocks_.emplace_back(new std::byte[block_bytes], std::default_delete<std::byte[]>());
    } else {
      block_bytes = (std::max(block_bytes, byte_count_ / 4) + kHugePageBytes - 1) / kHugePageBytes * kHugePageBytes;
      blocks_.push_back(allocate_pages(block_bytes, true));
    }
    block = blocks_.back().get();
  }
  next_ = block;
  end_ = next_ + block_bytes;
  byte_count_ += block_bytes;
}

}  // namespace kerf::scad
