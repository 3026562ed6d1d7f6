#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "scad/runtime/value.h"
#include "scad/syntax/safepoint.h"

namespace kerf::scad {

/// A mark-and-sweep heap with segregated size classes, for one evaluation on one worker thread.
///
/// The native stack is scanned conservatively, interior pointers included, so a `Value` in a local variable needs no
/// handle. A value in any other memory, such as a `std::vector`, stays alive only if a root reaches it.
class Heap {
 public:
  /// `mark_roots` marks the roots outside the native stack.
  explicit Heap(std::function<void()> mark_roots);

  /// The caller must set every element before the next allocation.
  Value allocate_uninitialized(Value::Tag tag, std::size_t element_count) {
    ObjectHeader* header = allocate(element_count + 1);
    *header = {.length = static_cast<std::uint32_t>(element_count), .is_allocated = 1, .has_values = 1};
    return {tag, header};
  }

  Value create_filled_list(std::size_t element_count, Value element = {}) {
    const Value list = allocate_uninitialized(Value::Tag::kList, element_count);
    for_each_chunk(element_count, [&](std::size_t begin, std::size_t end) {
      std::ranges::fill(list.get_elements().subspan(begin, end - begin), element);
    });
    return list;
  }

  /// `elements` must be reachable from a root.
  Value create(Value::Tag tag, std::span<const Value> elements) {
    const Value object = allocate_uninitialized(tag, elements.size());
    Value* destination = object.get_elements().data();
    if (elements.size() > 4) {
      copy_in_chunks(elements, destination);
    } else {
      // Unrolled, since most lists are too short to repay a call to `memmove`.
      for (std::size_t index = 0; index < 4; ++index) {
        if (index < elements.size()) destination[index] = elements[index];
      }
    }
    return object;
  }
  Value create(Value::Tag tag, std::initializer_list<Value> elements) { return create(tag, std::span(elements)); }
  Value create_list(std::initializer_list<Value> elements) { return create(Value::Tag::kList, elements); }
  Value create_number_list(std::span<const double> numbers);
  Value create_string(std::string_view text);

  /// Keeps a value alive until the heap is destroyed, and returns its stable address.
  const Value* pin(Value value);

  /// As of the last collection.
  std::size_t get_live_byte_count() const { return live_byte_count_; }

  void mark_values(std::span<const Value> values);
  /// Marks the objects that any of these words points to or into.
  void mark_conservatively(std::span<const Value> words);

 private:
  static constexpr std::size_t kExactClassCount = 17;
  static constexpr std::size_t kSizeClassCount = 41;
  static constexpr std::size_t kMaxSmallWordCount = 1024;

  struct FreeCell {
    ObjectHeader header;
    FreeCell* next;
  };

  /// A page of equal cells, or one large object.
  struct Block {
    std::byte* start;
    std::size_t cell_bytes;
    std::uint32_t cell_count;
    std::uint32_t size_class;
    std::unique_ptr<std::byte[]> large_object;
  };

  /// Sizes up to 16 words have a class each. Above that, there are four classes between powers of two.
  static std::size_t get_size_class(std::size_t word_count) {
    if (word_count < kExactClassCount) [[likely]]
      return std::max<std::size_t>(word_count, 2);
    const int shift = std::bit_width(word_count - 1) - 3;
    return kExactClassCount + 4 * (shift - 2) + ((word_count - 1) >> shift) - 4;
  }

  ObjectHeader* allocate(std::size_t word_count) {
    if (word_count > kMaxSmallWordCount) [[unlikely]]
      return allocate_large_object(word_count);
    const std::size_t size_class = get_size_class(word_count);
    FreeCell* cell = free_lists_[size_class];
    if (cell == nullptr) [[unlikely]]
      cell = refill_free_list(size_class);
    free_lists_[size_class] = cell->next;
    return &cell->header;
  }

  ObjectHeader* allocate_large_object(std::size_t word_count);
  FreeCell* refill_free_list(std::size_t size_class);
  void collect_garbage();
  void mark_native_stack();
  void mark_object(ObjectHeader* object);
  void mark_few_values(std::span<const Value> values);
  void trace_marked_objects();
  std::size_t sweep_block(const Block& block);

  std::array<FreeCell*, kSizeClassCount> free_lists_{};
  std::vector<Block> blocks_;
  std::vector<std::byte*> free_pages_;
  std::vector<std::shared_ptr<std::byte>> chunks_;
  std::vector<ObjectHeader*> mark_stack_;
  std::vector<Value> pinned_lists_;
  std::span<Value> free_pins_;
  std::array<Value, 128> ascii_strings_;
  std::function<void()> mark_roots_;
  std::size_t live_byte_count_ = 0;
  /// The bytes of all blocks, and the value at which to collect garbage instead of adding one.
  std::size_t block_byte_count_ = 0;
  std::size_t collection_threshold_;
};

}  // namespace kerf::scad
