#pragma once

#include <cstdint>

namespace kerf {

/// The general case of `read_number`: any digit count, an exponent or a leading '+'.
const char* read_number_slow_path(const char* start, const char* end, double& number);

/// Parses a finite decimal number from [`start`, `end`), correctly rounded and independent of the locale. Returns the
/// end of the number, or null if there is none.
inline const char* read_number(const char* start, const char* end, double& number) {
  // Clinger's fast path: up to 15 digits and their power of ten are both exact, so one division rounds correctly.
  // Drawings contain millions of such numbers, and this takes half the time of a call to fast_float.
  constexpr int kMaxExactDigitCount = 15;
  static constexpr double kPowersOfTen[] = {1,   1e1, 1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                            1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};
  const bool is_negative = start != end && *start == '-';
  const char* cursor = start + is_negative;
  std::uint64_t significand = 0;
  const auto read_digits = [&] {
    const char* first = cursor;
    for (unsigned digit = 0; cursor != end && (digit = *cursor - '0') < 10; ++cursor)
      significand = significand * 10 + digit;
    return cursor - first;
  };
  const auto integer_digit_count = read_digits();
  const auto fraction_digit_count = cursor != end && *cursor == '.' ? (++cursor, read_digits()) : 0;
  if (integer_digit_count + fraction_digit_count == 0 ||
      integer_digit_count + fraction_digit_count > kMaxExactDigitCount || (cursor != end && (*cursor | 0x20) == 'e')) {
    // A separate variable keeps the address of `number` from escaping, so that it can stay in a register.
    double slow_result = 0;
    cursor = read_number_slow_path(start, end, slow_result);
    number = slow_result;
    return cursor;
  }
  number = static_cast<double>(static_cast<std::int64_t>(significand)) / kPowersOfTen[fraction_digit_count] *
           (1 - 2 * is_negative);
  return cursor;
}

}  // namespace kerf
