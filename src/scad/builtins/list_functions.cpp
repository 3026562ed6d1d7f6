// Functions of lists and strings.
#include <cmath>

#include "scad/builtins/functions.h"
#include "scad/runtime/operators.h"
#include "scad/runtime/strings.h"
#include "scad/runtime/value_text.h"
#include "support/memory/huge_page_allocator.h"
#include "support/memory/memory_budget.h"
#include "support/strings/utf8.h"

namespace kerf::scad {
namespace {

constexpr std::uint32_t kMaxCharacterRangeElementCount = 9'999;

Value call_len(const FunctionCall& call) {
  const Value argument = call.arguments[0];
  if (argument.is_list()) return Value::from_size(argument.get_elements().size());
  if (argument.is_string()) return Value::from_size(argument.get_character_count());
  if (argument.is_object()) return Value::from_size(argument.get_elements().size() / 2);
  return call.reject_argument(0, "a list or a string");
}

Value call_concat(const FunctionCall& call) {
  const auto get_parts = [](const Value& argument) {
    return argument.is_list() ? argument.get_list_or_empty() : std::span(&argument, 1);
  };
  std::size_t count = 0;
  for (const Value& argument : call.arguments) count += get_parts(argument).size();
  const Value result = call.machine.heap.allocate_uninitialized(Value::Tag::kList, count);
  Value* destination = result.get_elements().data();
  for (const Value& argument : call.arguments) destination = copy_in_chunks(get_parts(argument), destination);
  return result;
}

Value call_str(const FunctionCall& call) {
  constexpr std::size_t kEstimatedNumberLength = 8;
  std::size_t estimated_length = 0;
  for (const Value argument : call.arguments)
    estimated_length += argument.is_string() ? argument.get_text().size() : kEstimatedNumberLength;
  std::string text;
  reserve_with_huge_pages(text, estimated_length);
  for (const Value argument : call.arguments) append_string_text(text, argument);
  return call.machine.heap.create_string(text);
}

void append_characters(const FunctionCall& call, std::string& text, Value codes) {
  call.machine.safepoint.poll();
  check_memory(2.0 * static_cast<double>(text.size()), "a string");
  if (codes.is_list()) {
    for (const Value element : codes.get_elements()) append_characters(call, text, element);
  } else if (codes.is_range()) {
    const std::uint32_t count = count_range_elements(codes.get_range());
    if (count > kMaxCharacterRangeElementCount) {
      return call.machine.warn(call.site, "Bad range parameter in for statement: too many elements ({})", count);
    }
    for_each_in_range(codes.get_range(), count, [&](double code) { append_characters(call, text, Value(code)); });
  } else if (const double code = codes.get_number();
             code > 0 && code < UINT32_MAX && is_valid_character(static_cast<std::uint32_t>(code))) {
    append_utf8(text, static_cast<char32_t>(code));
  }
}

Value call_chr(const FunctionCall& call) {
  std::string text;
  for (const Value argument : call.arguments) append_characters(call, text, argument);
  return call.machine.heap.create_string(text);
}

Value call_ord(const FunctionCall& call) {
  if (call.arguments.empty()) {
    if (call.machine.is_development_dialect)
      call.machine.warn(call.site, "ord() number of parameters does not match: got 0");
    return {};
  }
  if (!call.arguments[0].is_string()) return call.reject_argument(0, "a string");
  std::string_view text = call.arguments[0].get_text();
  const std::string_view character = take_character(text);
  if (character.empty()) return {};
  const char32_t code_point = to_utf32(character)[0];
  if (code_point == kReplacementCharacter && character != "\uFFFD") return call.reject_argument(0, "valid UTF-8");
  return Value::from_size(code_point);
}

/// Interpolates between the nearest key on either side. The table need not be sorted.
Value call_lookup(const FunctionCall& call) {
  const double key = call.arguments[0].get_number();
  if (!std::isfinite(key)) return call.reject_argument(0, "a finite number");
  if (call.machine.is_development_dialect && !call.arguments[1].is_list()) return call.reject_argument(1, "a list");
  const auto is_pair = [](Value row) {
    return row.get_list_or_empty().size() == 2 && std::ranges::all_of(row.get_elements(), &Value::is_number);
  };
  const std::span<const Value> table = call.arguments[1].get_list_or_empty();
  if (table.empty() || !is_pair(table[0])) return {};
  const auto get_key = [](Value row) { return row.get_elements()[0].get_number(); };
  Value below = table[0];
  Value above = table[0];
  for (const Value row : table) {
    if (!is_pair(row)) continue;
    if (get_key(row) <= key && (get_key(below) > key || get_key(row) > get_key(below))) below = row;
    if (get_key(row) >= key && (get_key(above) < key || get_key(row) < get_key(above))) above = row;
  }
  if (key <= get_key(below)) return above.get_elements()[1];
  if (key >= get_key(above)) return below.get_elements()[1];
  const double weight = (key - get_key(below)) / (get_key(above) - get_key(below));
  return Value(above.get_elements()[1].get_number() * weight + below.get_elements()[1].get_number() * (1 - weight));
}

class Search {
 public:
  explicit Search(const FunctionCall& call)
      : call_(call),
        scratch_(call.machine.scratch),
        table_(call.arguments[1]),
        max_match_count_(read_count(2, 1)),
        column_(read_count(3, 0)) {}

  Value run() {
    const Value pattern = call_.arguments[0];
    const std::size_t start = scratch_.get_size();
    if (pattern.is_number()) {
      push_matching_rows(pattern);
    } else if (pattern.is_list()) {
      for (const Value term : pattern.get_elements()) {
        const std::size_t term_start = scratch_.get_size();
        push_matching_rows(term);
        if (max_match_count_ != 1 || scratch_.get_size() == term_start) scratch_.push(scratch_.pop_list(term_start));
      }
    } else if (!pattern.is_string()) {
      return {};
    } else if (!push_character_matches(pattern.get_text())) {
      scratch_.truncate(start);
    }
    return scratch_.pop_list(start);
  }

 private:
  /// A negative count is larger than any table.
  std::size_t read_count(std::size_t index, std::size_t fallback) const {
    if (index >= call_.arguments.size()) return fallback;
    const double count = call_.arguments[index].get_number_or(0);
    return count > -1 && count < UINT32_MAX ? static_cast<std::size_t>(count) : std::isfinite(count) ? UINT32_MAX : 0;
  }

  /// Pushes the indices for which `is_match` is true, up to the limit.
  template <class Predicate>
  void push_matches(std::size_t row_count, Predicate is_match) {
    call_.machine.count_step();
    std::size_t match_count = 0;
    for (std::size_t row = 0; row < row_count; ++row) {
      if (!is_match(row)) continue;
      scratch_.push(Value::from_size(row));
      if (++match_count == max_match_count_) return;
    }
  }

  void push_matching_rows(Value term) {
    const std::span<const Value> rows = table_.get_list_or_empty();
    push_matches(rows.size(), [&](std::size_t row) {
      const std::span<const Value> cells = rows[row].get_list_or_empty();
      return (column_ == 0 && are_equal(term, rows[row])) ||
             (column_ < cells.size() && are_equal(term, cells[column_]));
    });
  }

  /// Returns false if the table has an invalid row.
  bool push_character_matches(std::string_view pattern) {
    while (!pattern.empty()) {
      const std::string_view character = take_character(pattern);
      const std::size_t start = scratch_.get_size();
      if (table_.is_string()) {
        std::string_view rest = table_.get_text();
        push_matches(table_.get_character_count(), [&](std::size_t) { return take_character(rest) == character; });
      } else if (!push_rows_starting_with(character)) {
        return false;
      } else if (scratch_.get_size() == start && !call_.machine.is_development_dialect) {
        call_.machine.warn(call_.site, "search term not found: \"{}\"", character);
      }
      if (max_match_count_ != 1) scratch_.push(scratch_.pop_list(start));
    }
    return true;
  }

  bool push_rows_starting_with(std::string_view character) {
    const std::span<const Value> rows = table_.get_list_or_empty();
    bool is_valid = true;
    std::string cell_text;
    push_matches(rows.size(), [&](std::size_t row) {
      if (is_valid && rows[row].get_list_or_empty().size() <= column_) {
        call_.machine.warn(
            call_.site,
            "Invalid entry in search vector at index {}, required number of values in the entry: {}. Invalid entry: {}",
            row, column_ + 1, rows[row]);
        is_valid = false;
      }
      if (!is_valid) return false;
      cell_text.clear();
      append_string_text(cell_text, rows[row].get_elements()[column_]);
      std::string_view rest = cell_text;
      return take_character(rest) == character;
    });
    return is_valid;
  }

  const FunctionCall& call_;
  ScratchStack& scratch_;
  Value table_;
  /// Zero for no limit.
  std::size_t max_match_count_;
  std::size_t column_;
};

constexpr BuiltinFunction kListFunctions[] = {
    {"len", 1, 1, call_len},
    {"concat", 0, BuiltinFunction::kAnyCount, call_concat},
    {"str", 0, BuiltinFunction::kAnyCount, call_str},
    {"chr", 0, BuiltinFunction::kAnyCount, call_chr},
    {"ord", 0, 1, call_ord},
    {"lookup", 2, 2, call_lookup},
    {"search", 2, BuiltinFunction::kAnyCount, [](const FunctionCall& call) { return Search(call).run(); }},
};

}  // namespace

std::span<const BuiltinFunction> get_list_functions() {
  return kListFunctions;
}

}  // namespace kerf::scad
