// Structure-aware mutations that keep text well formed, so that most inputs pass the parser. libFuzzer's built-in
// mutator supplies the remaining mutations.
#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <random>
#include <string>
#include <string_view>

extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t max_size);

namespace {

constexpr auto kNotFound = std::string_view::npos;
constexpr std::array kSpecialNumbers{
    "0",   "1",    "-1",  "2",    "0.5",  "3",     "90",    "180",   "-360", "1e-3", "1e-6",  "1e-9",   "1e-20", "1e3",
    "1e6", "-1e9", "3e9", "1e15", "1e20", "-1e29", "1e-45", "1e-99", "1e38", "9e99", "1e308", "1e-320", "nan",   "inf"};

struct Span {
  std::size_t start, size;
};

/// Returns the first number at or after `offset`, or an empty span if there is none.
Span find_number(std::string_view text, std::size_t offset) {
  const std::size_t start = std::min(text.find_first_of("0123456789", offset), text.size());
  return {start, std::min(text.find_first_not_of("0123456789.", start), text.size()) - start};
}

/// Returns the span from the first `delimiter` at or after `offset` up to the next `delimiter`.
Span find_delimited_span(std::string_view text, std::size_t offset, char delimiter) {
  const std::size_t start = std::min(text.find(delimiter, offset), text.size());
  return {start, std::min(text.find(delimiter, start + 1), text.size()) - start};
}

/// Returns the first XML attribute whose `=` is at or after `offset`, with its leading space, or an empty span.
Span find_attribute(std::string_view text, std::size_t offset) {
  const std::size_t equals = text.find("=\"", offset);
  const std::size_t start = text.rfind(' ', equals);
  const std::size_t end = text.find('"', equals + 2);
  return equals == kNotFound || start == kNotFound || end == kNotFound ? Span{0, 0} : Span{start, end + 1 - start};
}

}  // namespace

/// Replaces a random number in `data` with one of `kSpecialNumbers`, or delegates to libFuzzer's mutator.
extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size, std::size_t max_size,
                                               unsigned seed) {
  std::minstd_rand random(seed);
  std::string text(data, data + size);
  const Span number = find_number(text, random() % (size + 1));
  if (number.size == 0 || random() % 3 == 0) return LLVMFuzzerMutate(data, size, max_size);
  text.replace(number.start, number.size, kSpecialNumbers.at(random() % kSpecialNumbers.size()));
  return text.copy(reinterpret_cast<char*>(data), max_size);
}

/// Copies a random line or XML attribute of `second` into `first`, before or in place of one of its own.
extern "C" std::size_t LLVMFuzzerCustomCrossOver(const std::uint8_t* first, std::size_t first_size,
                                                 const std::uint8_t* second, std::size_t second_size,
                                                 std::uint8_t* output, std::size_t max_size, unsigned seed) {
  std::minstd_rand random(seed);
  std::string text(first, first + first_size);
  const std::string second_text(second, second + second_size);
  const bool use_attributes = random() % 2 == 0 && text.contains("=\"");
  const auto find_random_span = [&](std::string_view source) {
    const std::size_t offset = random() % (source.size() + 1);
    return use_attributes ? find_attribute(source, offset) : find_delimited_span(source, offset, '\n');
  };
  const Span source_span = find_random_span(second_text);
  const Span target_span = find_random_span(text);
  text.replace(target_span.start, random() % 2 * target_span.size, second_text, source_span.start, source_span.size);
  return text.copy(reinterpret_cast<char*>(output), max_size);
}
