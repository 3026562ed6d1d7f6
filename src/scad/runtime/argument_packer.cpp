#include "scad/runtime/argument_packer.h"

#include <algorithm>
#include <cstring>

namespace kerf::scad {

void ArgumentPacker::reserve_rows(std::size_t row_count, std::size_t number_count) {
  row_ends_.reserve(row_count);
  const std::size_t added_count = number_count + row_count / 2 + 1;
  if (added_count > capacity_ - word_count_) grow_buffer(added_count);
}

void ArgumentPacker::end_argument(std::string_view name, NodeArgument::Type type, std::string_view text) {
  const NodeArgument argument{name.data(),
                              static_cast<std::uint16_t>(name.size()),
                              type,
                              static_cast<std::uint32_t>(word_count_ - first_number_index_),
                              static_cast<std::uint32_t>(row_ends_.size()),
                              static_cast<std::uint32_t>(text.size())};
  std::memcpy(&words_[first_number_index_ - kHeaderWordCount], &argument, sizeof(argument));
  const std::size_t tail_count = argument.count_words() - kHeaderWordCount - argument.number_count;
  if (tail_count == 0) return;
  std::uint64_t* tail = append_words(tail_count);
  tail[tail_count - 1] = 0;  // The padding is hashed.
  std::byte* rows_end = std::ranges::copy(std::as_bytes(std::span(row_ends_)), reinterpret_cast<std::byte*>(tail)).out;
  std::ranges::copy(std::as_bytes(std::span(text)), rows_end);
  row_ends_.clear();
}

void ArgumentPacker::grow_buffer(std::size_t added_count) {
  constexpr std::size_t kMinCapacity = 512;
  const std::size_t capacity = std::max({word_count_ + added_count, 2 * capacity_, kMinCapacity});
  auto words = std::make_unique_for_overwrite<std::uint64_t[]>(capacity);
  advise_huge_pages(words.get(), capacity * sizeof(std::uint64_t));
  std::copy_n(words_.get(), word_count_, words.get());
  words_ = std::move(words);
  capacity_ = capacity;
}

}  // namespace kerf::scad
