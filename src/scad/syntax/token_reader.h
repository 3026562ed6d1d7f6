#pragma once

#include <string>
#include <string_view>
#include <utility>

#include "scad/syntax/lexer.h"

namespace kerf::scad {

/// What the parsers of scripts and of `.csg` text share: tests of the current token, and syntax errors.
class TokenReader {
 public:
  explicit TokenReader(Lexer lexer) : lexer_(std::move(lexer)) {}

 protected:
  const Token& get_token() const { return lexer_.get_token(); }

  bool is_at(TokenType type) const { return get_token().type == type; }
  bool is_at(char character) const { return is_at(to_token_type(character)); }
  bool is_at_identifier() const { return is_at(TokenType::kIdentifier) || is_at(TokenType::kHexadecimal); }
  bool is_at_module_name() const { return is_at_identifier() || get_token().type >= TokenType::kFor; }
  bool is_at_assignment() { return is_at_identifier() && lexer_.is_assignment_next(); }

  bool accept_token(TokenType type) {
    if (!is_at(type)) return false;
    lexer_.advance();
    return true;
  }
  bool accept_token(char character) { return accept_token(to_token_type(character)); }

  void expect_token(char character) {
    if (!accept_token(character)) throw_syntax_error(std::string{'\'', character, '\''});
  }

  /// 2021.01 accepts any number of commas between two items.
  bool accept_commas() {
    if (!is_at(',')) return false;
    while (accept_token(',')) {
    }
    return true;
  }

  struct Modifiers {
    bool is_background = false;  ///< `%`
    bool is_highlight = false;   ///< `#`
    bool is_root = false;        ///< `!`
    bool is_disabled = false;    ///< `*`
  };

  Modifiers read_modifiers() {
    Modifiers modifiers;
    for (; is_at('%') || is_at('#') || is_at('!') || is_at('*'); lexer_.advance()) {
      modifiers = {modifiers.is_background || is_at('%'), modifiers.is_highlight || is_at('#'),
                   modifiers.is_root || is_at('!'), modifiers.is_disabled || is_at('*')};
    }
    return modifiers;
  }

  [[noreturn]] void throw_syntax_error(std::string_view expected) const;

  Lexer lexer_;
};

}  // namespace kerf::scad
