#include "support/memory/huge_page_allocator.h"

#include <sys/mman.h>

#include <algorithm>
#include <cstdint>
#include <new>

#include "support/memory/memory_budget.h"

#if __has_include(<sanitizer/asan_interface.h>)
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(start, size)
#define ASAN_UNPOISON_MEMORY_REGION(start, size)
#endif

namespace kerf {

constexpr std::size_t kHugePageBytes = std::size_t{2} << 20;
/// The guard region after each mapped allocation. ASan does not track mmap, so the region is poisoned explicitly.
constexpr std::size_t kGuardBytes = 4096;

void advise_huge_pages(void* start, std::size_t byte_count) {
  const std::size_t alignment_offset = -reinterpret_cast<std::uintptr_t>(start) % kHugePageBytes;
  if (byte_count < alignment_offset + kHugePageBytes) return;
  madvise(static_cast<std::byte*>(start) + alignment_offset,
          (byte_count - alignment_offset) / kHugePageBytes * kHugePageBytes, MADV_HUGEPAGE);
}

std::shared_ptr<std::byte> allocate_pages(std::size_t byte_count, bool use_huge_pages) {
  // Small allocations use the heap, whose pages are already faulted in.
  if (use_huge_pages && byte_count < kHugePageBytes / 4) {
    constexpr std::align_val_t kCacheLineAlignment{64};
    auto* memory = static_cast<std::byte*>(operator new(byte_count, kCacheLineAlignment));
    std::fill_n(memory, byte_count, std::byte{0});
    return {memory, [](std::byte* block) { operator delete(block, kCacheLineAlignment); }};
  }
  if (use_huge_pages) check_memory(static_cast<double>(byte_count), "a buffer");
  // With 4 KiB pages, the page faults of a frame buffer take longer than rendering the frame.
  const std::size_t length = use_huge_pages ? byte_count + 2 * kHugePageBytes : byte_count + kGuardBytes;
  void* pages = mmap(nullptr, length, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (pages == MAP_FAILED) throw std::bad_alloc();
  if (use_huge_pages) madvise(pages, length, MADV_HUGEPAGE);
  const std::size_t alignment_offset = use_huge_pages ? -reinterpret_cast<std::uintptr_t>(pages) % kHugePageBytes : 0;
  std::byte* start = static_cast<std::byte*>(pages) + alignment_offset;
  ASAN_POISON_MEMORY_REGION(start + byte_count, kGuardBytes);
  return {start, [=](std::byte*) {
            ASAN_UNPOISON_MEMORY_REGION(start + byte_count, kGuardBytes);
            munmap(pages, length);
          }};
}

}  // namespace kerf
