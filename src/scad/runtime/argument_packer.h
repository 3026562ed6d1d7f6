#pragma once

#include <bit>
#include <memory>
#include <vector>

#include "scad/runtime/csg_graph.h"

namespace kerf::scad {

/// Builds the `PackedArguments` of one node at a time. Each name must have static lifetime.
class ArgumentPacker {
 public:
  void add_undefined(std::string_view name) {
    begin_argument();
    end_argument(name, NodeArgument::Type::kUndefined);
  }
  void add_bool(std::string_view name, bool value) { add_scalar(name, NodeArgument::Type::kBool, value ? 1 : 0); }
  void add_number(std::string_view name, double value) { add_scalar(name, NodeArgument::Type::kNumber, value); }
  void add_text(std::string_view name, std::string_view text) {
    begin_argument();
    end_argument(name, NodeArgument::Type::kText, text);
  }
  void add_numbers(std::string_view name, std::span<const double> numbers) {
    begin_argument();
    append_numbers(numbers);
    end_argument(name, NodeArgument::Type::kNumbers);
  }

  // These add one argument in steps.

  void begin_argument() {
    append_words(kHeaderWordCount);
    first_number_index_ = word_count_;
  }
  /// Avoids repeated growth.
  void reserve_rows(std::size_t row_count, std::size_t number_count);
  void append_number(double number) { *append_words(1) = std::bit_cast<std::uint64_t>(number); }
  void append_numbers(std::span<const double> numbers) {
    std::uint64_t* word = append_words(numbers.size());
    for (const double number : numbers) *word++ = std::bit_cast<std::uint64_t>(number);
  }
  void end_row() { row_ends_.push_back(word_count_ - first_number_index_); }
  void end_argument(std::string_view name, NodeArgument::Type type, std::string_view text = {});

  /// Returns the arguments since the last call. They are valid until another is added.
  PackedArguments take_words() { return {words_.get(), std::exchange(word_count_, 0)}; }

 private:
  static constexpr std::size_t kHeaderWordCount = sizeof(NodeArgument) / sizeof(std::uint64_t);

  void add_scalar(std::string_view name, NodeArgument::Type type, double value) {
    begin_argument();
    append_number(value);
    end_argument(name, type);
  }

  /// The words are uninitialized.
  std::uint64_t* append_words(std::size_t count) {
    if (count > capacity_ - word_count_) [[unlikely]]
      grow_buffer(count);
    return words_.get() + std::exchange(word_count_, word_count_ + count);
  }
  void grow_buffer(std::size_t added_count);

  std::unique_ptr<std::uint64_t[]> words_;
  std::size_t word_count_ = 0;
  std::size_t capacity_ = 0;
  std::size_t first_number_index_ = 0;
  std::vector<std::uint32_t> row_ends_;
};

}  // namespace kerf::scad
