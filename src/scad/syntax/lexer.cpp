#include "scad/syntax/lexer.h"

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cstring>

#include <fast_float/fast_float.h>

#include "support/strings/numbers.h"
#include "support/strings/utf8.h"

namespace kerf::scad {
namespace {

// Scanning a block of bytes at a time avoids the mispredicted branch that ends a loop over a word or an indentation.
using ByteBlock = unsigned char __attribute__((vector_size(16)));
constexpr std::ptrdiff_t kBlockBytes = sizeof(ByteBlock);
constexpr ByteBlock kByteIndices{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
static_assert(std::endian::native == std::endian::little);

ByteBlock load_block(const char* position) {
  ByteBlock block;
  std::memcpy(&block, position, sizeof(block));
  return block;
}

/// `matches` is the result of comparing a `ByteBlock`.
int count_leading_matches(auto matches) {
  const auto [low, high] = std::bit_cast<std::array<std::uint64_t, 2>>(matches);
  return (std::countr_one(low) + (std::countr_one(high) & -static_cast<int>(low == UINT64_MAX))) / 8;
}

const char* skip_indentation(const char* position, const char* end) {
  for (int count = kBlockBytes; count == kBlockBytes && end - position >= kBlockBytes; position += count) {
    const ByteBlock block = load_block(position);
    count = count_leading_matches((block == ' ') | (block == '\t'));
  }
  return position;
}

constexpr auto kIsWordCharacter = [] {
  std::array<bool, 256> table{};
  for (int c = 0; c < 128; ++c) table[c] = (c >= '0' && c <= '9') || ((c | 32) >= 'a' && (c | 32) <= 'z') || c == '_';
  return table;
}();

/// Characters that are always a whole token.
constexpr auto kIsPunctuation = [] {
  std::array<bool, 256> table{};
  for (const char character : std::string_view("()[]{},;:?+-*")) table[static_cast<unsigned char>(character)] = true;
  return table;
}();

bool is_word_character(char character) {
  return kIsWordCharacter[static_cast<unsigned char>(character)];
}

bool is_digit(char character) {
  return character >= '0' && character <= '9';
}

bool starts_number(const char* position) {
  return is_digit(position[0]) || (position[0] == '.' && is_digit(position[1]));
}

std::span<const TokenType> get_word_types() {
  using enum TokenType;
  static constexpr std::pair<std::string_view, TokenType> kKeywords[] = {
      {"module", kModule}, {"function", kFunction}, {"if", kIf},   {"else", kElse},       {"true", kTrue},
      {"false", kFalse},   {"undef", kUndefined},   {"for", kFor}, {"let", kLet},         {"assert", kAssert},
      {"echo", kEcho},     {"each", kEach},         {"use", kUse}, {"include", kInclude},
  };
  // Never destroyed: other threads may still be parsing when the process exits.
  static const auto* const kTypes = [] {
    auto* types = new std::vector<TokenType>;
    for (const auto& [keyword, type] : kKeywords) {
      const std::size_t id = Symbol(keyword).get_id();
      types->resize(std::max(types->size(), id + 2), kIdentifier);
      (*types)[id] = type;
    }
    return types;
  }();
  return *kTypes;
}

bool is_hexadecimal(std::string_view word) {
  return word.size() > 2 && word.starts_with("0x") &&
         word.find_first_not_of("0123456789abcdefABCDEF", 2) == std::string_view::npos;
}

/// Returns the end of the unsigned literal at `start`. A literal too large for a double is infinite.
const char* parse_number_literal(const char* start, const char* end, double& number) {
  const char* literal_end = read_number(start, end, number);
  return literal_end != nullptr ? literal_end : fast_float::from_chars(start, end, number).ptr;
}

}  // namespace

Lexer::Lexer(SourceText source, IncludeExpander expand_include)
    : expand_include_(std::move(expand_include)), word_types_(get_word_types()) {
  open_source(source);
}

void Lexer::open_source(SourceText source) {
  const char* start = source.text.data();
  cursor_ = {start, start + source.text.size(), start, source.file, 1};
  open_files_.push_back(source.file);
}

SourceLocation Lexer::get_location() const {
  return {cursor_.file, cursor_.line, static_cast<std::uint32_t>(cursor_.position - cursor_.line_start + 1)};
}

void Lexer::count_lines(const char* end) {
  while (const void* newline = std::memchr(cursor_.position, '\n', end - cursor_.position)) {
    cursor_.position = cursor_.line_start = static_cast<const char*>(newline) + 1;
    ++cursor_.line;
  }
  // Columns count characters, and only comments, strings and file names have characters of several bytes.
  cursor_.line_start += std::count_if(cursor_.position, end, [](char byte) { return (byte & 0xC0) == 0x80; });
  cursor_.position = end;
}

void Lexer::skip_block_comment() {
  const std::string_view rest(cursor_.position, cursor_.end);
  const std::size_t length = rest.find("*/", 2);
  if (length == std::string_view::npos) throw Error("Parser error: unterminated comment", get_location().to_place());
  count_lines(cursor_.position + length + 2);
}

inline void Lexer::skip_whitespace() {
  for (const char* position = cursor_.position;;) {
    while (*position == ' ') ++position;
    const char character = *position;
    if (character == '\n') {
      cursor_.line_start = ++position;
      ++cursor_.line;
      position = skip_indentation(position, cursor_.end);
    } else if (character > '/') {  // NOLINT(bugprone-branch-clone): the common case is tested early.
      cursor_.position = position;
      return;
    } else if (character == '/' && position[1] == '/') {
      const void* newline = std::memchr(position, '\n', cursor_.end - position);
      position = newline != nullptr ? static_cast<const char*>(newline) : cursor_.end;
    } else if (character == '/' && position[1] == '*') {
      cursor_.position = position;
      skip_block_comment();
      position = cursor_.position;
    } else if (character == '\t' || character == '\r' || character == '\xA0') {  // A Latin-1 no-break space.
      ++position;
    } else if (character == '\xC2' && position[1] == '\xA0') {  // A UTF-8 no-break space.
      position += 2;
      ++cursor_.line_start;
    } else if (character == '\xEF' && position[1] == '\xBB' && position[2] == '\xBF') {  // A byte order mark.
      position += 3;
      cursor_.line_start += 3;
    } else {
      cursor_.position = position;
      return;
    }
  }
}

void Lexer::advance() {
  // Half of all tokens are punctuation that directly follows the previous token.
  if (const char* start = cursor_.position; kIsPunctuation[static_cast<unsigned char>(*start)]) {
    token_.type = to_token_type(*start);
    token_.location = get_location();
    token_.text = {start, 1};
    ++cursor_.position;
    return;
  }
  while (!read_token()) {
  }
}

/// Returns false if it entered or left an included file instead.
inline bool Lexer::read_token() {
  skip_whitespace();
  token_.location = get_location();
  const char* start = cursor_.position;
  if (starts_number(start) && read_number()) return true;
  if (is_word_character(*start) || *start == '$') {
    read_word();
    return (token_.type != TokenType::kInclude && token_.type != TokenType::kUse) || read_directive(token_.type);
  }
  if (*start == '"') {
    read_string();
  } else if (*start != '\0' || std::string_view(start, cursor_.end).find_first_not_of('\0') != std::string_view::npos) {
    read_operator();
  } else if (suspended_cursors_.empty()) {
    token_.type = TokenType::kEnd;
  } else {
    cursor_ = suspended_cursors_.back();
    suspended_cursors_.pop_back();
    open_files_.pop_back();
    return false;
  }
  return true;
}

/// Returns false if an identifier, which may start with a digit, is the longer match.
bool Lexer::read_number() {
  const char* start = cursor_.position;
  const char* end = parse_number_literal(start, cursor_.end, token_.number);
  if (is_word_character(*end) && std::all_of(start, end, is_word_character)) return false;
  token_.type = TokenType::kNumber;
  token_.text = {start, end};
  cursor_.position = end;
  return true;
}

inline void Lexer::read_word() {
  const char* start = cursor_.position;
  ByteBlock block{};
  int length = kBlockBytes;
  if (cursor_.end - start >= kBlockBytes) [[likely]] {
    block = load_block(start);
    length =
        count_leading_matches(((block | 32) - 'a' < 26) | (block - '0' < 10) | (block == '_') | (kByteIndices == 0));
  }
  if (length < kBlockBytes) [[likely]] {
    token_.text = {start, start + length};
    token_.name =
        Symbol(token_.text, std::bit_cast<Symbol::Prefix>(block & (kByteIndices < static_cast<unsigned char>(length))));
  } else {
    token_.text = {start, std::find_if_not(start + 1, cursor_.end, is_word_character)};
    token_.name = Symbol(token_.text);
  }
  cursor_.position = start + token_.text.size();
  token_.type = word_types_[std::min<std::size_t>(token_.name.get_id(), word_types_.size() - 1)];
  if (*start == '0' && is_hexadecimal(token_.text)) [[unlikely]]
    token_.type = TokenType::kHexadecimal;
}

bool Lexer::read_directive(TokenType type) {
  const char* bracket = cursor_.position + std::strspn(cursor_.position, " \t\r\n");
  if (*bracket != '<') {
    token_.type = TokenType::kIdentifier;
    return true;
  }
  const char* end = bracket + std::strcspn(bracket, ">");
  if (*end != '>') throw Error("Parser error: expected '>' after the file name", token_.location.to_place());
  count_lines(end + 1);
  string_buffer_.assign(bracket + 1, end);
  std::erase_if(string_buffer_, [](char c) { return c == '\t' || c == '\r' || c == '\n'; });
  token_.text = string_buffer_;
  if (type == TokenType::kUse || !expand_include_) return true;
  if (const std::optional<SourceText> included = expand_include_(token_, open_files_)) {
    suspended_cursors_.push_back(cursor_);
    open_source(*included);
  }
  return false;
}

void Lexer::read_string() {
  token_.type = TokenType::kString;
  const char* start = ++cursor_.position;
  if (!string_terminators_.empty()) {
    const std::string_view rest(start, cursor_.end);
    const std::size_t length = rest.find(string_terminators_.back());
    string_terminators_.pop_back();
    if (length != std::string_view::npos) {
      token_.text = rest.substr(0, length);
      count_lines(start + length + 1);
      return;
    }
  }
  string_buffer_.clear();
  while (true) {
    const std::size_t length = std::strcspn(cursor_.position, "\"\\\n");
    string_buffer_.append(cursor_.position, length);
    count_lines(cursor_.position + length);
    if (*cursor_.position == '"') break;
    if (*cursor_.position == '\0') throw Error("Parser error: unterminated string", token_.location.to_place());
    if (*cursor_.position == '\\') {
      read_escape_sequence();
    } else {
      count_lines(cursor_.position + 1);  // OpenSCAD drops a newline in a string.
    }
  }
  ++cursor_.position;
  token_.text = string_buffer_;
}

void Lexer::read_escape_sequence() {
  const SourceLocation location = get_location();
  const char letter = *++cursor_.position;
  if (const std::size_t index = std::string_view("ntr\\\"").find(letter); index != std::string_view::npos) {
    string_buffer_ += "\n\t\r\\\""[index];
    ++cursor_.position;
    return;
  }
  const std::ptrdiff_t digit_count = letter == 'x' ? 2 : letter == 'u' ? 4 : letter == 'U' ? 6 : 0;
  if (digit_count > 0 && cursor_.end - cursor_.position > digit_count) {
    const char* digits = cursor_.position + 1;
    std::uint32_t code_point = 0;
    const char* end = std::from_chars(digits, digits + digit_count, code_point, 16).ptr;
    if (end == digits + digit_count && (letter != 'x' || code_point < 0x80)) {
      append_utf8(string_buffer_, is_valid_character(code_point) ? code_point : ' ');
      cursor_.position = end;
      return;
    }
  }
  unknown_escapes_.push_back(location);
}

inline void Lexer::read_operator() {
  using enum TokenType;
  const char* start = cursor_.position;
  TokenType pair_type = kEnd;
  if (start[1] == '=') {
    pair_type = *start == '='   ? kEqual
                : *start == '!' ? kNotEqual
                : *start == '<' ? kLessEqual
                : *start == '>' ? kGreaterEqual
                                : kEnd;
  } else if (start[1] == *start) {
    pair_type = *start == '&'   ? kAnd
                : *start == '|' ? kOr
                : *start == '<' ? kShiftLeft
                : *start == '>' ? kShiftRight
                                : kEnd;
  }
  token_.type = pair_type != kEnd ? pair_type : to_token_type(*start);
  cursor_.position += pair_type != kEnd ? 2 : 1;
  token_.text = {start, cursor_.position};
}

bool Lexer::is_assignment_next() {
  skip_whitespace();
  return cursor_.position[0] == '=' && cursor_.position[1] != '=';
}

bool Lexer::read_number_list(std::vector<double>& numbers) {
  const Cursor start = cursor_;
  numbers.clear();
  while (true) {
    cursor_.position += *cursor_.position == ' ' ? 1 : 0;
    if (*cursor_.position != '-' && !is_digit(*cursor_.position)) skip_whitespace();
    const bool is_negative = *cursor_.position == '-';
    cursor_.position += is_negative ? 1 : 0;
    if (!starts_number(cursor_.position)) break;
    double number = 0;
    cursor_.position = parse_number_literal(cursor_.position, cursor_.end, number);
    numbers.push_back(is_negative ? -number : number);
    if (*cursor_.position != ',' && *cursor_.position != ']') skip_whitespace();
    if (*cursor_.position != ',' && *cursor_.position != ']') break;
    if (*cursor_.position++ == ']') return true;
  }
  cursor_ = start;
  return false;
}

std::string_view Lexer::peek_plain_arguments() const {
  const char* position = cursor_.position;
  int count = kBlockBytes;
  for (; count == kBlockBytes && cursor_.end - position >= kBlockBytes; position += count) {
    const ByteBlock block = load_block(position);
    count = count_leading_matches((block != '(') & (block != ')') & (block != '"') & (block != '/') & (block != '\n'));
  }
  if (count == kBlockBytes) position += std::strcspn(position, "()\"/\n");
  return *position == ')' ? std::string_view(cursor_.position, position + 1) : std::string_view();
}

void Lexer::detect_exported_text() {
  constexpr std::string_view kAfterText = "\", size = ";
  constexpr std::string_view kAfterFont = "\", direction = \"";
  std::string_view rest(cursor_.position, cursor_.end);
  if (!rest.starts_with("(text = \"")) return;
  rest = rest.substr(0, rest.find("text("));
  std::size_t offset = 0;
  for (const std::string_view separator :
       std::array<std::string_view, 4>{kAfterText, ", spacing = ", ", font = \"", kAfterFont}) {
    offset = rest.find(separator, offset);
  }
  if (offset != std::string_view::npos) string_terminators_ = {kAfterFont, kAfterText};
}

}  // namespace kerf::scad
