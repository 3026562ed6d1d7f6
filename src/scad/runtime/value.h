#pragma once

#include <bit>
#include <cstdint>
#include <span>
#include <string_view>

namespace kerf::scad {

/// The first eight bytes of every heap object.
struct ObjectHeader {
  /// The number of values that follow, or of bytes in a string.
  std::uint32_t length;
  std::uint32_t is_allocated : 1;
  std::uint32_t is_marked : 1;
  /// Whether values follow, which the garbage collector must trace.
  std::uint32_t has_values : 1;
  /// The memoization cache's structural hash, or zero until that is computed.
  std::uint32_t hash : 29;
};

/// What follows the header of a string, before its UTF-8 bytes.
struct StringPrefix {
  std::uint64_t character_count;
};

struct Range {
  double begin, step, end;
};

// NOLINTBEGIN(performance-no-int-to-ptr): pointers are stored in tagged integers.
/// An immutable value of the language, NaN-boxed: a number is its own bits, and any other type is a tag and a 48-bit
/// payload within the range of negative NaNs that arithmetic never produces. The `Heap` owns what a value points to.
class Value {
 public:
  enum class Tag : std::uint16_t {
    kImmediate = 0xFFF9,  ///< `undef`, Booleans and internal markers.
    kString,
    kList,
    kRange,     ///< Three numbers.
    kFunction,  ///< A pointer to code, and the frame that it captures.
    kObject,    ///< Keys and values, alternating.
  };

  /// `undef`.
  constexpr Value() = default;
  constexpr explicit Value(double number) : bits_(std::bit_cast<std::uint64_t>(number)) {}
  Value(Tag tag, const ObjectHeader* object) : bits_(to_bits(tag) | reinterpret_cast<std::uintptr_t>(object)) {}

  static constexpr Value from_bool(bool value) { return from_bits(kFalseBits + (value ? 1 : 0)); }
  static constexpr Value from_size(std::size_t size) {
    return Value(static_cast<double>(static_cast<std::int64_t>(size)));
  }
  /// Stores a pointer to anything outside the heap. The garbage collector sees a number.
  static Value from_pointer(const void* pointer) { return from_bits(reinterpret_cast<std::uintptr_t>(pointer)); }
  /// Marks a variable whose assignment has not run yet. Scripts never see it.
  static constexpr Value make_unset() { return from_bits(kFalseBits + 2); }
  /// What a function body returns to have its caller run a pending tail call.
  static constexpr Value make_tail_call() { return from_bits(kFalseBits + 3); }

  bool is_number() const { return bits_ < to_bits(Tag::kImmediate); }
  bool is_undefined() const { return bits_ == to_bits(Tag::kImmediate); }
  bool is_bool() const { return (bits_ | 1) == kFalseBits + 1; }
  bool is_true() const { return bits_ == kFalseBits + 1; }
  bool is_unset() const { return is_identical(make_unset()); }
  bool is_tail_call() const { return is_identical(make_tail_call()); }
  bool is_string() const { return get_tag() == Tag::kString; }
  bool is_list() const { return get_tag() == Tag::kList; }
  bool is_range() const { return get_tag() == Tag::kRange; }
  bool is_function() const { return get_tag() == Tag::kFunction; }
  bool is_object() const { return get_tag() == Tag::kObject; }
  bool is_on_heap() const { return bits_ >= to_bits(Tag::kString); }
  bool is_identical(Value other) const { return bits_ == other.bits_; }

  /// Meaningless for a number.
  Tag get_tag() const { return static_cast<Tag>(bits_ >> kPayloadBitCount); }
  std::uint64_t get_bits() const { return bits_; }

  /// NaN for any other type, so one test of an arithmetic result checks both operands.
  double get_number() const { return std::bit_cast<double>(bits_); }
  double get_number_or(double fallback) const { return is_number() ? get_number() : fallback; }
  ObjectHeader* get_header() const { return reinterpret_cast<ObjectHeader*>(bits_ & kPayloadMask); }
  /// For any heap value but a string. Only its creator may write to them.
  std::span<Value> get_elements() const { return {reinterpret_cast<Value*>(get_header() + 1), get_header()->length}; }
  /// Empty unless it is a list.
  std::span<const Value> get_list_or_empty() const { return is_list() ? get_elements() : std::span<Value>(); }
  std::string_view get_text() const { return {reinterpret_cast<const char*>(get_prefix() + 1), get_header()->length}; }
  std::string_view get_text_or(std::string_view fallback) const { return is_string() ? get_text() : fallback; }
  std::size_t get_character_count() const { return get_prefix()->character_count; }
  Range get_range() const {
    const std::span<const Value> fields = get_elements();
    return {fields[0].get_number(), fields[1].get_number(), fields[2].get_number()};
  }
  template <class T>
  T* get_pointer() const {
    return reinterpret_cast<T*>(bits_);
  }

  /// Whether it counts as true in a condition.
  bool is_truthy() const {
    if (get_tag() == Tag::kImmediate) [[likely]]
      return is_true();
    return is_number() ? get_number() != 0 : get_header()->length != 0;
  }

  static constexpr int kPayloadBitCount = 48;
  static constexpr std::uint64_t kPayloadMask = (std::uint64_t{1} << kPayloadBitCount) - 1;

 private:
  static constexpr std::uint64_t kUndefinedBits = std::uint64_t{0xFFF9} << kPayloadBitCount;
  static constexpr std::uint64_t kFalseBits = kUndefinedBits + 2;

  static constexpr std::uint64_t to_bits(Tag tag) { return static_cast<std::uint64_t>(tag) << kPayloadBitCount; }
  static constexpr Value from_bits(std::uint64_t bits) {
    Value value;
    value.bits_ = bits;
    return value;
  }
  const StringPrefix* get_prefix() const { return reinterpret_cast<const StringPrefix*>(get_header() + 1); }

  std::uint64_t bits_ = kUndefinedBits;
};
// NOLINTEND(performance-no-int-to-ptr)

}  // namespace kerf::scad
