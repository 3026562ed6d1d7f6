#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "scad/syntax/source_location.h"

namespace kerf::scad {

/// A single-character token has its character's value.
enum class TokenType : std::uint16_t {
  kEnd = 256,
  kIdentifier,
  kHexadecimal,
  kNumber,
  kString,
  kInclude,
  kUse,
  kEqual,
  kNotEqual,
  kLessEqual,
  kGreaterEqual,
  kAnd,
  kOr,
  kShiftLeft,
  kShiftRight,
  kModule,
  kFunction,
  kIf,
  kElse,
  kTrue,
  kFalse,
  kUndefined,
  // The keywords below may also name a module.
  kFor,
  kLet,
  kAssert,
  kEcho,
  kEach,
};

constexpr TokenType to_token_type(char character) {
  return static_cast<TokenType>(static_cast<unsigned char>(character));
}

struct Token {
  TokenType type = TokenType::kEnd;
  SourceLocation location;
  /// For identifiers and keywords.
  Symbol name;
  double number = 0;
  /// The spelling; for a string or a directive, the content. It is valid until the next token is read.
  std::string_view text;
};

/// Source text. `text` must be followed by a null byte, as in a `std::string`.
struct SourceText {
  std::string_view text;
  Symbol file;
};

/// Returns the text to splice in for an `include` directive, or nothing to skip it.
using IncludeExpander =
    std::function<std::optional<SourceText>(const Token& directive, std::span<const Symbol> open_files)>;

/// Whether a string may hold `code_point`: any Unicode scalar value but zero.
constexpr bool is_valid_character(std::uint32_t code_point) {
  return code_point > 0 && code_point <= 0x10FFFF && (code_point < 0xD800 || code_point > 0xDFFF);
}

class Lexer {
 public:
  /// Without `expand_include`, each `include` directive is a token.
  explicit Lexer(SourceText source, IncludeExpander expand_include = {});

  const Token& get_token() const { return token_; }
  /// Reads the next token. Throws `Error`.
  void advance();

  /// Whether `=`, and not `==`, is the next token.
  bool is_assignment_next();
  /// If the current token is `[` and only number literals follow up to `]`, reads through that bracket.
  bool read_number_list(std::vector<double>& numbers);
  /// The text after the current token through the next `)`. Empty if a string, a comment, a `(` or a line ending may
  /// come first.
  std::string_view peek_plain_arguments() const;
  /// Skips input without reading tokens. It must not contain a line ending.
  void skip_bytes(std::size_t byte_count) { cursor_.position += byte_count; }
  /// Skips `text` if it directly follows what has been read.
  bool skip_text(std::string_view text) {
    const bool is_next = std::string_view(cursor_.position, cursor_.end).starts_with(text);
    skip_bytes(is_next ? text.size() : 0);
    return is_next;
  }
  /// If the text of `text(` continues as OpenSCAD exports it, has its strings read verbatim: exports do not escape
  /// them.
  void detect_exported_text();

  /// Escape sequences that are not defined. Only the development dialect warns about them.
  const std::vector<SourceLocation>& get_unknown_escapes() const { return unknown_escapes_; }

 private:
  struct Cursor {
    const char* position;
    const char* end;
    const char* line_start;
    Symbol file;
    std::uint32_t line;
  };

  void open_source(SourceText source);
  SourceLocation get_location() const;
  void skip_whitespace();
  void skip_block_comment();
  void count_lines(const char* end);
  bool read_token();
  bool read_number();
  void read_word();
  bool read_directive(TokenType type);
  void read_string();
  void read_escape_sequence();
  void read_operator();

  Cursor cursor_{};
  std::vector<Cursor> suspended_cursors_;
  std::vector<Symbol> open_files_;
  IncludeExpander expand_include_;
  Token token_;
  std::string string_buffer_;
  /// What ends each of the next strings, the last first. Empty unless they are to be read verbatim.
  std::vector<std::string_view> string_terminators_;
  std::vector<SourceLocation> unknown_escapes_;
  /// The type of each word, by the id of its symbol. The last element stands for all higher ids.
  std::span<const TokenType> word_types_;
};

}  // namespace kerf::scad
