#include <cmath>

#include "scad/builtins/functions.h"
#include "scad/builtins/trigonometry.h"
#include "scad/runtime/operators.h"
#include "scad/runtime/value_text.h"

namespace kerf::scad {
namespace {

/// Warns and returns false unless every argument is a number.
bool require_numbers(const FunctionCall& call) {
  const auto other = std::ranges::find_if_not(call.arguments, &Value::is_number);
  if (other != call.arguments.end()) [[unlikely]]
    call.reject_argument(other - call.arguments.begin(), "a number");
  return other == call.arguments.end();
}

template <auto kFunction>
Value call_unary(const FunctionCall& call) {
  const Value argument = call.arguments[0];
  return argument.is_number() ? Value(kFunction(argument.get_number())) : call.reject_argument(0, "a number");
}

template <auto kFunction>
Value call_binary(const FunctionCall& call) {
  return require_numbers(call) ? Value(kFunction(call.arguments[0].get_number(), call.arguments[1].get_number()))
                               : Value();
}

double compute_sign(double number) {
  return number < 0 ? -1 : number > 0 ? 1 : 0;
}

Value call_log(const FunctionCall& call) {
  if (!require_numbers(call)) return {};
  const double base = call.arguments.size() == 2 ? call.arguments[0].get_number() : 10;
  return Value(std::log(call.arguments.back().get_number()) / std::log(base));
}

/// `min` or `max`, of several numbers or of one list. 2021.01 orders a list's elements with `<`, whatever they are.
template <bool kIsMax>
Value call_extremum(const FunctionCall& call) {
  std::span<const Value> candidates = call.arguments;
  if (candidates.size() == 1 && !candidates[0].get_list_or_empty().empty()) {
    candidates = candidates[0].get_elements();
    if (call.machine.is_development_dialect && !std::ranges::all_of(candidates, &Value::is_number)) {
      return call.reject_argument(0, "a list of numbers");
    }
  } else if (!require_numbers(call)) {
    return {};
  }
  Value best = candidates[0];
  for (const Value candidate : candidates.subspan(1)) {
    const Value low = kIsMax ? best : candidate;
    const Value high = kIsMax ? candidate : best;
    if (low.is_number() ? low.get_number() < high.get_number() : compare_less(low, high) == true) best = candidate;
  }
  return best;
}

Value call_norm(const FunctionCall& call) {
  if (!call.arguments[0].is_list())
    return call.machine.is_development_dialect ? call.reject_argument(0, "a list") : Value();
  double sum = 0;
  for (const Value element : call.arguments[0].get_elements()) {
    if (!element.is_number()) return call.reject_argument(0, "a list of numbers");
    sum += element.get_number() * element.get_number();
  }
  return Value(std::sqrt(sum));
}

Value call_cross(const FunctionCall& call) {
  const std::span<const Value> left = call.arguments[0].get_list_or_empty();
  const std::span<const Value> right = call.arguments[1].get_list_or_empty();
  if (left.size() == 2 && right.size() == 2) {
    return Value(left[0].get_number_or(0) * right[1].get_number_or(0) -
                 left[1].get_number_or(0) * right[0].get_number_or(0));
  }
  const auto is_valid = [](std::span<const Value> vector) {
    return vector.size() == 3 &&
           std::ranges::all_of(vector, [](Value element) { return std::isfinite(element.get_number()); });
  };
  if (!is_valid(left) || !is_valid(right)) {
    return call.reject_argument(is_valid(left) ? 1 : 0, "a list of 2 or 3 finite numbers, like the other");
  }
  const auto compute_minor = [&](int i, int j) {
    return Value(left[i].get_number() * right[j].get_number() - left[j].get_number() * right[i].get_number());
  };
  return call.machine.heap.create_list({compute_minor(1, 2), compute_minor(2, 0), compute_minor(0, 1)});
}

/// Python's numeric hash with the modulus 2^31 - 1, under which a small positive integer is its own hash.
std::uint32_t hash_seed(double seed) {
  constexpr int kModulusBitCount = 31;
  constexpr std::uint64_t kModulus = (std::uint64_t{1} << kModulusBitCount) - 1;
  constexpr int kMantissaBitCount = 53;
  if (std::isnan(seed)) return 0;
  std::uint32_t hash = 314159;
  if (std::isfinite(seed)) {
    int exponent = 0;
    const auto mantissa =
        static_cast<std::uint64_t>(std::ldexp(std::frexp(std::abs(seed), &exponent), kMantissaBitCount));
    // Powers of two repeat with a period of 31 under this modulus.
    const int shift = ((exponent - kMantissaBitCount) % kModulusBitCount + kModulusBitCount) % kModulusBitCount;
    hash = ((mantissa % kModulus) << shift) % kModulus;
  }
  return seed < 0 ? -hash : hash;
}

Value call_rands(const FunctionCall& call) {
  if (!std::ranges::all_of(call.arguments, &Value::is_number)) {
    if (call.machine.is_development_dialect) require_numbers(call);
    return {};
  }
  const auto read_finite = [&](std::size_t index, std::string_view name, double fallback) {
    if (std::isfinite(call.arguments[index].get_number())) return call.arguments[index].get_number();
    call.machine.warn(call.site, "rands() {} must be finite, got {}; using {}", name, call.arguments[index],
                      Value(fallback));
    return fallback;
  };
  constexpr double kMaxBound = std::numeric_limits<double>::max() / 2;
  const auto [low, high] =
      std::minmax({read_finite(0, "range min", -kMaxBound), read_finite(1, "range max", kMaxBound)});
  const double count = std::min(std::abs(read_finite(2, "count", 1)), 0x1p40);
  std::mt19937& generator = call.machine.use_random_generator();
  if (call.arguments.size() == 4) generator.seed(hash_seed(call.arguments[3].get_number()));
  const Value result = call.machine.heap.create_filled_list(static_cast<std::size_t>(count), Value(low));
  if (low == high) return result;
  for (Value& element : result.get_elements()) {
    call.machine.safepoint.poll();
    const auto low_word = static_cast<double>(generator());
    const double fraction = std::min((low_word + static_cast<double>(generator()) * 0x1p32) / 0x1p64, 1 - 0x1p-53);
    element = Value(fraction * (high - low) + low);
  }
  return result;
}

constexpr BuiltinFunction kMathFunctions[] = {
    {"abs", 1, 1, call_unary<[](double x) { return std::abs(x); }>},
    {"sign", 1, 1, call_unary<compute_sign>},
    {"floor", 1, 1, call_unary<[](double x) { return std::floor(x); }>},
    {"ceil", 1, 1, call_unary<[](double x) { return std::ceil(x); }>},
    {"round", 1, 1, call_unary<[](double x) { return std::round(x); }>},
    {"sqrt", 1, 1, call_unary<[](double x) { return std::sqrt(x); }>},
    {"exp", 1, 1, call_unary<[](double x) { return std::exp(x); }>},
    {"ln", 1, 1, call_unary<[](double x) { return std::log(x); }>},
    {"log", 1, 2, call_log},
    {"pow", 2, 2, call_binary<[](double x, double y) { return std::pow(x, y); }>},
    {"sin", 1, 1, call_unary<sin_degrees>},
    {"cos", 1, 1, call_unary<cos_degrees>},
    {"tan", 1, 1, call_unary<tan_degrees>},
    {"asin", 1, 1, call_unary<asin_degrees>},
    {"acos", 1, 1, call_unary<acos_degrees>},
    {"atan", 1, 1, call_unary<atan_degrees>},
    {"atan2", 2, 2, call_binary<atan2_degrees>},
    {"min", 1, BuiltinFunction::kAnyCount, call_extremum<false>},
    {"max", 1, BuiltinFunction::kAnyCount, call_extremum<true>},
    {"norm", 1, 1, call_norm},
    {"cross", 2, 2, call_cross},
    {"rands", 3, 4, call_rands},
};

}  // namespace

std::span<const BuiltinFunction> get_math_functions() {
  return kMathFunctions;
}

}  // namespace kerf::scad
