#include "scad/runtime/csg_argument_reader.h"

#include <cmath>

#include "support/deadline.h"

namespace kerf::scad {

PackedArguments CsgArgumentReader::read_arguments(ArgumentPacker& packer) {
  expect_token('(');
  while (!is_at(')')) {
    std::string_view name;
    if (is_at_assignment()) {
      name = get_token().name.get_text();
      lexer_.advance();
      lexer_.advance();
    }
    read_value(name, packer);
    if (!accept_commas()) break;
  }
  if (!is_at(')')) throw_syntax_error("',' or ')'");
  return packer.take_words();
}

void CsgArgumentReader::read_value(std::string_view name, ArgumentPacker& packer) {
  if (is_at(TokenType::kString)) {
    packer.add_text(name, get_token().text);
    lexer_.advance();
  } else if (accept_token(TokenType::kUndefined)) {
    packer.add_undefined(name);
  } else if (is_at(TokenType::kTrue) || is_at(TokenType::kFalse)) {
    packer.add_bool(name, read_scalar() != 0);
  } else if (!is_at('[')) {
    packer.add_number(name, read_scalar());
  } else if (lexer_.read_number_list(numbers_)) {
    packer.add_numbers(name, numbers_);
    lexer_.advance();
  } else {
    lexer_.advance();
    const bool has_rows = is_at('[');
    packer.begin_argument();
    has_rows ? read_rows(packer) : read_elements(packer);
    packer.end_argument(name, has_rows ? NodeArgument::Type::kRows : NodeArgument::Type::kNumbers);
  }
}

/// Starts after a list's `[`. An element that is no list is a row of one number.
void CsgArgumentReader::read_rows(ArgumentPacker& packer) {
  constexpr std::size_t kDeadlineCheckInterval = 4096;
  for (std::size_t row_count = 1; !is_at(']'); ++row_count) {
    if (row_count % kDeadlineCheckInterval == 0) check_deadline();
    if (!is_at('[')) {
      packer.append_number(read_scalar());
    } else if (lexer_.read_number_list(numbers_)) {
      packer.append_numbers(numbers_);
      if (lexer_.skip_text(", [")) {
        packer.end_row();
        continue;
      }
      lexer_.advance();
    } else {
      lexer_.advance();
      read_elements(packer);
    }
    packer.end_row();
    if (!accept_commas()) break;
  }
  expect_list_end();
}

/// Starts after a list's `[`. A range reads as one NaN.
void CsgArgumentReader::read_elements(ArgumentPacker& packer) {
  for (accept_commas(); !is_at(']');) {
    const double number = read_scalar();
    packer.append_number(is_at(':') ? NAN : number);
    if (is_at(':')) skip_to_closing_token('[', ']');
    if (!accept_commas()) break;
  }
  expect_list_end();
}

void CsgArgumentReader::expect_list_end() {
  if (!accept_token(']')) throw_syntax_error("',' or ']'");
}

/// OpenSCAD exports whatever a script put where a number belongs. Such a value reads as NaN.
double CsgArgumentReader::read_scalar() {
  double sign = 1;
  for (; is_at('-') || is_at('+'); lexer_.advance()) sign = is_at('-') ? -sign : sign;
  const Token& token = get_token();
  double number = NAN;
  if (is_at(TokenType::kNumber)) {
    number = token.number;
  } else if (is_at(TokenType::kTrue) || is_at(TokenType::kFalse)) {
    number = is_at(TokenType::kTrue) ? 1 : 0;
  } else if (is_at_identifier()) {
    if (token.text != "inf" && token.text != "nan") throw_not_csg(std::format("the variable '{}'", token.text));
    number = token.text == "inf" ? HUGE_VAL : NAN;
  } else if (accept_token('[')) {
    skip_to_closing_token('[', ']');
  } else if (!is_at(TokenType::kUndefined) && !is_at(TokenType::kString)) {
    throw_syntax_error("a literal");
  }
  lexer_.advance();
  if (is_at('+') || is_at('-') || is_at('*') || is_at('/')) throw_not_csg("this expression");
  return sign * number;
}

void CsgArgumentReader::skip_to_closing_token(char opening, char closing) {
  for (std::size_t depth = 0; depth > 0 || !is_at(closing); lexer_.advance()) {
    if (is_at(TokenType::kEnd)) throw_syntax_error(std::string{'\'', closing, '\''});
    depth += is_at(opening) ? 1 : is_at(closing) ? -1 : 0;
  }
}

void CsgArgumentReader::throw_not_csg(std::string_view subject) const {
  throw Error(
      std::format("{} is not part of the .csg format; to evaluate the file as a script, name it .scad", subject),
      get_token().location.to_place());
}

}  // namespace kerf::scad
