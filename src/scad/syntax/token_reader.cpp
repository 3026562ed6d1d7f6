#include "scad/syntax/token_reader.h"

namespace kerf::scad {

void TokenReader::throw_syntax_error(std::string_view expected) const {
  const Token& token = get_token();
  std::string found = std::format("'{}'", token.text.substr(0, 40));
  if (token.type == TokenType::kEnd) {
    found = "the end of the file";
  } else if (token.type == TokenType::kString) {
    found = "a string";
  } else if (token.type == TokenType::kUse) {
    found = "a 'use' directive";
  } else if (token.type < to_token_type(' ') || (token.type > to_token_type('~') && token.type < TokenType::kEnd)) {
    found = std::format("the byte 0x{:02X}", static_cast<int>(token.type));
  }
  throw Error(std::format("Parser error: syntax error: expected {}, found {}", expected, found),
              token.location.to_place());
}

}  // namespace kerf::scad
