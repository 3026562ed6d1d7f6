#include "scad/runtime/heap.h"

#include <cstring>
#include <format>
#include <numeric>

#include "kerf/error.h"
#include "scad/runtime/strings.h"
#include "scad/syntax/arena.h"
#include "support/memory/huge_page_allocator.h"
#include "support/memory/memory_budget.h"

#if defined(__has_feature)
#if __has_feature(address_sanitizer)
#define KERF_HAS_FAKE_STACK
#include <sanitizer/asan_interface.h>
#endif
#endif

namespace kerf::scad {
namespace {

constexpr std::size_t kHeapPageBytes = std::size_t{16} << 10;
constexpr std::size_t kHeapChunkBytes = std::size_t{2} << 20;
/// Small enough that the young objects stay in the processor's cache.
constexpr std::size_t kMinCollectionIntervalBytes = std::size_t{4} << 20;
constexpr std::size_t kPinsPerList = 255;

std::size_t count_characters(std::string_view text) {
  std::size_t count = 0;
  std::string_view rest = text;
  for_each_chunk(text.size(), [&](std::size_t /*begin*/, std::size_t end) {
    const std::size_t later_byte_count = text.size() - end;
    const std::string_view chunk = rest.substr(0, std::max(rest.size(), later_byte_count) - later_byte_count);
    if (std::accumulate(chunk.begin(), chunk.end(), std::uint8_t{0}, std::bit_or<std::uint8_t>()) < 0x80) {
      count += chunk.size();
      rest.remove_prefix(chunk.size());
    }
    for (; rest.size() > later_byte_count; ++count) take_character(rest);
  });
  return count;
}

}  // namespace

Heap::Heap(std::function<void()> mark_roots)
    : mark_roots_(std::move(mark_roots)), collection_threshold_(kMinCollectionIntervalBytes) {}

Value Heap::create_number_list(std::span<const double> numbers) {
  const Value list = allocate_uninitialized(Value::Tag::kList, numbers.size());
  std::ranges::transform(numbers, list.get_elements().begin(), [](double number) { return Value(number); });
  return list;
}

Value Heap::create_string(std::string_view text) {
  const bool is_ascii_character = text.size() == 1 && static_cast<unsigned char>(text[0]) < ascii_strings_.size();
  if (is_ascii_character && ascii_strings_[text[0]].is_string()) return ascii_strings_[text[0]];
  ObjectHeader* header = allocate(2 + (text.size() + sizeof(Value) - 1) / sizeof(Value));
  *header = {.length = static_cast<std::uint32_t>(text.size()), .is_allocated = 1};
  auto* prefix = new (header + 1) StringPrefix{count_characters(text)};
  copy_in_chunks<char>(text, reinterpret_cast<char*>(prefix + 1));
  const Value string(Value::Tag::kString, header);
  if (is_ascii_character) ascii_strings_[text[0]] = string;
  return string;
}

const Value* Heap::pin(Value value) {
  if (free_pins_.empty()) free_pins_ = pinned_lists_.emplace_back(create_filled_list(kPinsPerList)).get_elements();
  Value* address = &(free_pins_.front() = value);
  free_pins_ = free_pins_.subspan(1);
  return address;
}

ObjectHeader* Heap::allocate_large_object(std::size_t word_count) {
  Safepoint::get_current().poll();
  const std::size_t byte_count = word_count * sizeof(Value);
  if (block_byte_count_ + byte_count > collection_threshold_) collect_garbage();
  check_memory(static_cast<double>(byte_count), "a list or string");
  // An object's length has 32 bits.
  if (byte_count > UINT32_MAX) throw Error(std::format("a value of {} bytes is over the limit of 4 GiB", byte_count));
  auto memory = std::make_unique_for_overwrite<std::byte[]>(byte_count);
  advise_huge_pages(memory.get(), byte_count);
  block_byte_count_ += byte_count;
  std::byte* start = memory.get();
  blocks_.push_back({start, byte_count, 1, 0, std::move(memory)});
  return reinterpret_cast<ObjectHeader*>(start);
}

Heap::FreeCell* Heap::refill_free_list(std::size_t size_class) {
  Safepoint::get_current().poll();
  if (block_byte_count_ >= collection_threshold_) {
    collect_garbage();
    if (free_lists_[size_class] != nullptr) return free_lists_[size_class];
  }
  if (std::byte* page = free_pages_.empty() ? allocate_from_initial_page(kHeapPageBytes) : nullptr)
    free_pages_.push_back(page);
  if (free_pages_.empty()) {
    check_memory(kHeapChunkBytes, "the script's values");
    const UncheckedAllocationScope already_checked;
    std::byte* chunk = chunks_.emplace_back(allocate_pages(kHeapChunkBytes, true)).get();
    for (std::size_t offset = kHeapChunkBytes; offset > 0;) free_pages_.push_back(chunk + (offset -= kHeapPageBytes));
  }
  const std::size_t step = size_class - kExactClassCount;
  const std::size_t cell_bytes =
      sizeof(Value) * (size_class < kExactClassCount ? size_class : (5 + step % 4) << (2 + step / 4));
  const auto cell_count = static_cast<std::uint32_t>(kHeapPageBytes / cell_bytes);
  std::byte* page = free_pages_.back();
  free_pages_.pop_back();
  blocks_.push_back({page, cell_bytes, cell_count, static_cast<std::uint32_t>(size_class)});
  block_byte_count_ += kHeapPageBytes;
  FreeCell* head = nullptr;
  for (std::size_t index = cell_count; index-- > 0;) head = new (page + index * cell_bytes) FreeCell{{}, head};
  return head;
}

[[gnu::always_inline]] inline void Heap::mark_object(ObjectHeader* object) {
  if (object->is_marked) return;
  object->is_marked = 1;
  if (object->has_values) mark_stack_.push_back(object);
}

[[gnu::always_inline]] inline void Heap::mark_few_values(std::span<const Value> values) {
  for (const Value value : values) {
    if (value.is_on_heap()) mark_object(value.get_header());
  }
}

void Heap::mark_values(std::span<const Value> values) {
  constexpr std::size_t kMaxUnpolledCount = 1 << 18;
  for (; values.size() > kMaxUnpolledCount; values = values.subspan(kMaxUnpolledCount)) {
    mark_few_values(values.first(kMaxUnpolledCount));
    Safepoint::get_current().poll();
  }
  mark_few_values(values);
}

[[gnu::no_sanitize_address]] void Heap::mark_conservatively(std::span<const Value> words) {
  const auto* word = reinterpret_cast<const volatile std::uintptr_t*>(words.data());
  for (const auto* end = word + words.size(); word != end; ++word) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): any word may be a pointer.
    const auto* address = reinterpret_cast<const std::byte*>(*word & Value::kPayloadMask);
    const auto next_block = std::ranges::upper_bound(blocks_, address, {}, &Block::start);
    if (next_block == blocks_.begin()) continue;
    const Block& block = next_block[-1];
    const std::size_t offset = address - block.start;
    // An optimized loop may keep only a pointer to the end of an object.
    for (const std::size_t index : {offset / block.cell_bytes, (offset - 1) / block.cell_bytes}) {
      if (index >= block.cell_count) continue;
      auto* object = reinterpret_cast<ObjectHeader*>(block.start + index * block.cell_bytes);
      if (object->is_allocated) mark_object(object);
    }
  }
}

[[gnu::noinline, gnu::no_sanitize_address]] void Heap::mark_native_stack() {
  const auto* top = static_cast<const Value*>(__builtin_frame_address(0));
  const auto* base = static_cast<const Value*>(Safepoint::get_current().get_stack_base());
  mark_conservatively({top, base});
#ifdef KERF_HAS_FAKE_STACK
  // AddressSanitizer moves local variables to frames of its own, to which the native stack points.
  void* fake_stack = __asan_get_current_fake_stack();
  for (const auto* word = reinterpret_cast<void* const*>(top); word < static_cast<const void*>(base); ++word) {
    void* frame_start = nullptr;
    void* frame_end = nullptr;
    if (__asan_addr_is_in_fake_stack(fake_stack, *word, &frame_start, &frame_end) != nullptr) {
      mark_conservatively({static_cast<const Value*>(frame_start), static_cast<const Value*>(frame_end)});
    }
  }
#endif
}

void Heap::trace_marked_objects() {
  const Safepoint& safepoint = Safepoint::get_current();
  while (!mark_stack_.empty()) {
    safepoint.poll();
    const Value object(Value::Tag::kList, mark_stack_.back());
    mark_stack_.pop_back();
    mark_values(object.get_elements());
  }
}

/// Returns the bytes that survive. The free cells of a block with survivors join their free list.
std::size_t Heap::sweep_block(const Block& block) {
  Safepoint::get_current().poll();
  FreeCell* head = free_lists_[block.size_class];
  std::size_t live_count = 0;
  for (std::size_t index = block.cell_count; index-- > 0;) {
    auto* cell = reinterpret_cast<FreeCell*>(block.start + index * block.cell_bytes);
    if (cell->header.is_marked) {
      cell->header.is_marked = 0;
      ++live_count;
    } else {
      head = new (cell) FreeCell{{}, head};
    }
  }
  if (live_count > 0) free_lists_[block.size_class] = head;
  return live_count * block.cell_bytes;
}

[[gnu::noinline]] void Heap::collect_garbage() {
  __builtin_unwind_init();  // Spills the callee-saved registers into this frame.
  std::ranges::sort(blocks_, {}, &Block::start);
  mark_native_stack();
  mark_values(pinned_lists_);
  mark_values(ascii_strings_);
  mark_roots_();
  trace_marked_objects();

  free_lists_ = {};
  live_byte_count_ = 0;
  std::erase_if(blocks_, [&](const Block& block) {
    const std::size_t live_bytes = sweep_block(block);
    live_byte_count_ += live_bytes;
    if (live_bytes > 0) return false;
    block_byte_count_ -= block.large_object ? block.cell_bytes : kHeapPageBytes;
    if (!block.large_object) free_pages_.push_back(block.start);
    return true;
  });
  // The heap doubles between collections, unless garbage would then exhaust the memory budget.
  const std::size_t interval = live_byte_count_ <= kMinCollectionIntervalBytes
                                   ? 0
                                   : std::clamp(get_remaining_memory() / 2, live_byte_count_ / 4, live_byte_count_);
  collection_threshold_ = block_byte_count_ + std::max(kMinCollectionIntervalBytes, interval);
}

}  // namespace kerf::scad
