#include "scad/syntax/printer.h"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "scad/syntax/safepoint.h"

namespace kerf::scad {
namespace {

constexpr int kSignificantDigitCount = 6;

/// The value is d.ddddd times ten to the `exponent`.
struct RoundedDecimal {
  std::string digits;
  int exponent = 0;
};

RoundedDecimal round_to_decimal(double magnitude) {
  // `to_chars` rounds a tie to even. A tie has a short decimal expansion, and its successor rounds away from zero.
  std::array<char, 32> buffer{};
  const auto print = [&](double value, int digit_count) {
    return std::string_view(
        buffer.data(),
        std::to_chars(buffer.begin(), buffer.end(), value, std::chars_format::scientific, digit_count - 1).ptr);
  };
  constexpr int kTieTestDigitCount = 24;
  if (print(magnitude, kSignificantDigitCount + 1)[kSignificantDigitCount + 1] == '5' &&
      print(magnitude, kTieTestDigitCount).substr(kSignificantDigitCount + 1).starts_with("500000000000000000e")) {
    magnitude = std::nextafter(magnitude, HUGE_VAL);
  }
  const std::string_view text = print(magnitude, kSignificantDigitCount);
  RoundedDecimal decimal{text[0] + std::string(text.substr(2, kSignificantDigitCount - 1))};
  decimal.digits.erase(decimal.digits.find_last_not_of('0') + 1);
  const std::string_view exponent = text.substr(text.find('e') + 1);
  std::from_chars(exponent.data() + (exponent[0] == '+' ? 1 : 0), exponent.data() + exponent.size(), decimal.exponent);
  return decimal;
}

class ExpressionPrinter {
 public:
  explicit ExpressionPrinter(std::string& text) : text_(text) {}

  void print(const SyntaxNode& node) {
    using enum SyntaxKind;
    Safepoint::get_current().poll();
    switch (node.kind) {
      case kUndefined:
      case kTrue:
      case kFalse:
      case kVariable:
      case kHexadecimal:
        return print(node.name.get_text());
      case kNumber:
        return append_number(text_, node.number);
      case kString:
        return append_quoted(text_, node.get_text());
      case kNumberList:
        print("[");
        for (const double& number : node.get_numbers()) {
          if (&number != node.numbers) print(", ");
          append_number(text_, number);
        }
        return print("]");
      case kList:
      case kRange:
        print("[");
        print_children(node, node.kind == kList ? ", " : " : ");
        return print("]");
      case kArguments:
      case kParameters:
        return print_children(node, ", ");
      case kAssignment:
        return print_all(node.name.get_text(), " = ", node.get_child(0));
      case kIndex:
        return print_all(node.get_child(0), "[", node.get_child(1), "]");
      case kMember:
        return print_all(node.get_child(0), ".", node.name.get_text());
      case kCall:
        print_parenthesized_if(node.get_child(0).kind == kFunctionLiteral, node.get_child(0));
        return print_all("(", node.get_child(1), ")");
      case kConditional:
        return print_all("(", node.get_child(0), " ? ", node.get_child(1), " : ", node.get_child(2), ")");
      case kLet:
      case kAssert:
      case kEcho:
      case kFunctionLiteral:
        print_all(node.name.get_text(), "(", node.get_child(0), ")");
        if (node.find_child(1) == nullptr) return;
        print(" ");
        return print_parenthesized_if(node.has_flag(SyntaxNode::kIsGenerator), node.get_child(1));
      case kNot:
      case kNegate:
      case kBitwiseNot:
        return print_all(get_operator_text(node.kind), node.get_child(0));
      case kFor:
        for (const SyntaxNode& variable : node.get_child(0)) print_all("for(", variable, ") (");
        return print_all(node.get_child(1), std::string(node.get_child(0).count_children(), ')'));
      case kCStyleFor:
        return print_all("for(", node.get_child(0), ";", node.get_child(1), ";", node.get_child(2), ") ",
                         node.get_child(3));
      case kIf:
        print_all("if(", node.get_child(0), ") (", node.get_child(1), ")");
        if (node.find_child(2) != nullptr) print_all(" else (", node.get_child(2), ")");
        return;
      case kEach:
        return print_all("each (", node.get_child(0), ")");
      default:
        return print_all("(", node.get_child(0), " ", get_operator_text(node.kind), " ", node.get_child(1), ")");
    }
  }

 private:
  void print(std::string_view text) { text_ += text; }

  template <class... Parts>
  void print_all(const Parts&... parts) {
    (print(parts), ...);
  }

  void print_parenthesized_if(bool condition, const SyntaxNode& node) {
    print_all(condition ? "(" : "", node, condition ? ")" : "");
  }

  void print_children(const SyntaxNode& node, std::string_view separator) {
    for (const SyntaxNode& child : node) print_all(&child != node.first_child ? separator : "", child);
  }

  std::string& text_;
};

}  // namespace

std::string_view get_operator_text(SyntaxKind kind) {
  static constexpr std::string_view kTexts[] = {
      "!", "-", "~", "||", "&&", "==", "!=", "<", "<=", ">", ">=", "|", "&", "<<", ">>", "+", "-", "*", "/", "%", "^"};
  return kTexts[std::to_underlying(kind) - std::to_underlying(SyntaxKind::kNot)];
}

void append_number(std::string& text, double number) {
  if (!std::isfinite(number)) {
    text += std::isnan(number) ? "nan" : number < 0 ? "-inf" : "inf";
    return;
  }
  if (std::abs(number) < 1e6 && number == std::trunc(number)) {
    text += std::to_string(static_cast<int>(number));
    return;
  }
  if (number < 0) text += '-';
  auto [digits, exponent] = round_to_decimal(std::abs(number));
  const bool is_scientific = exponent < -5 || exponent >= kSignificantDigitCount;
  if (!is_scientific && exponent < 0) digits.insert(0, -exponent, '0');
  const std::size_t integer_digit_count = is_scientific ? 1 : std::max(exponent, 0) + 1;
  if (digits.size() > integer_digit_count) {
    digits.insert(integer_digit_count, 1, '.');
  } else {
    digits.resize(integer_digit_count, '0');
  }
  text += digits;
  if (is_scientific) text += (exponent > 0 ? "e+" : "e") + std::to_string(exponent);
}

void append_quoted(std::string& text, std::string_view content) {
  text += '"';
  for (const char character : content) {
    const std::size_t index = std::string_view("\n\t\r\\\"").find(character);
    if (index != std::string_view::npos) text += '\\';
    text += index != std::string_view::npos ? "ntr\\\""[index] : character;
  }
  text += '"';
}

void append_expression(std::string& text, const SyntaxNode& expression) {
  ExpressionPrinter(text).print(expression);
}

}  // namespace kerf::scad
