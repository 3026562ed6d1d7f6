// A recursive descent parser, with precedence climbing for binary operators.
#include "scad/syntax/parser.h"

#include <algorithm>

#include "scad/syntax/safepoint.h"
#include "scad/syntax/token_reader.h"
#include "support/rethrow.h"

namespace kerf::scad {
namespace {

struct BinaryOperator {
  SyntaxKind kind = SyntaxKind::kUndefined;
  /// Higher binds tighter. Zero for a token that is no binary operator.
  std::uint8_t precedence = 0;
};

constexpr auto kBinaryOperators = [] {
  using enum SyntaxKind;
  std::array<BinaryOperator, static_cast<std::size_t>(TokenType::kEach) + 1> table{};
  const auto add = [&](TokenType token, SyntaxKind kind, std::uint8_t precedence) {
    table[std::to_underlying(token)] = {kind, precedence};
  };
  add(TokenType::kOr, kOr, 1);
  add(TokenType::kAnd, kAnd, 2);
  add(TokenType::kEqual, kEqual, 3);
  add(TokenType::kNotEqual, kNotEqual, 3);
  add(to_token_type('<'), kLess, 4);
  add(TokenType::kLessEqual, kLessEqual, 4);
  add(to_token_type('>'), kGreater, 4);
  add(TokenType::kGreaterEqual, kGreaterEqual, 4);
  add(to_token_type('|'), kBitwiseOr, 5);
  add(to_token_type('&'), kBitwiseAnd, 6);
  add(TokenType::kShiftLeft, kShiftLeft, 7);
  add(TokenType::kShiftRight, kShiftRight, 7);
  add(to_token_type('+'), kAdd, 8);
  add(to_token_type('-'), kSubtract, 8);
  add(to_token_type('*'), kMultiply, 9);
  add(to_token_type('/'), kDivide, 9);
  add(to_token_type('%'), kModulo, 9);
  return table;
}();

/// Appends children to a node, which inherits their flags.
class ChildAppender {
 public:
  explicit ChildAppender(SyntaxNode* parent) : parent_(parent), tail_(&parent->first_child) {}

  void append(SyntaxNode* child) {
    *tail_ = child;
    tail_ = &child->next_sibling;
    parent_->flags |= child->flags & SyntaxNode::kInheritedFlags;
  }

 private:
  SyntaxNode* parent_;
  const SyntaxNode** tail_;
};

class Parser : TokenReader {
 public:
  Parser(SourceText source, const ParseOptions& options) : TokenReader(Lexer(source, options.expand_include)) {
    result_.file = source.file;
    result_.arena = Arena(options.allocate_block);
  }

  ParsedFile parse() && {
    SyntaxNode* root = create_node(SyntaxKind::kBlock, {result_.file, 1, 1});
    ChildAppender statements(root);
    try {
      lexer_.advance();
      while (!is_at(TokenType::kEnd)) {
        if (is_at(TokenType::kUse)) {
          parse_directive(SyntaxKind::kUse, statements);
        } else {
          parse_statement(statements, true);
        }
      }
    } catch (const Error& error) {
      if (error.place().line > 0) throw;
      rethrow_with_context(error, error.cause(), get_token().location.to_place());
    }
    compact_statements(*root);
    result_.root = root;
    result_.has_top_level_reassignment = has_reassignment(*root);
    result_.unknown_escapes = lexer_.get_unknown_escapes();
    return std::move(result_);
  }

 private:
  using enum SyntaxKind;
  using enum SyntaxNode::Flag;

  /// Moves the top-level statements into one array, since each evaluation walks them several times.
  void compact_statements(SyntaxNode& root) {
    const std::span<SyntaxNode> nodes = result_.arena.create_array<SyntaxNode>(root.count_children());
    const SyntaxNode** link = &root.first_child;
    auto directive = result_.directives.begin();
    for (SyntaxNode& node : nodes) {
      node = **link;
      if (node.kind == kInclude || node.kind == kUse) {
        directive = std::find(directive, result_.directives.end(), *link);
        *directive = &node;
      }
      *link = &node;
      link = &node.next_sibling;
    }
  }

  bool has_reassignment(const SyntaxNode& block) {
    assigned_ids_.clear();
    for (const SyntaxNode& statement : block) {
      if (statement.kind == kAssignment) assigned_ids_.push_back(statement.name.get_id());
    }
    std::ranges::sort(assigned_ids_);
    return std::ranges::adjacent_find(assigned_ids_) != assigned_ids_.end();
  }

  void record_development_syntax() {
    if (!result_.development_syntax) result_.development_syntax = get_token().location;
  }

  SyntaxNode* create_node(SyntaxKind kind, SourceLocation location, std::uint16_t flags = 0) {
    return result_.arena.create<SyntaxNode>(SyntaxNode{.kind = kind, .flags = flags, .location = location});
  }

  /// Creates a node from the current token, and consumes that token.
  SyntaxNode* consume_token(SyntaxKind kind, std::uint16_t flags = kIsNotLiteral) {
    SyntaxNode* node = create_node(kind, get_token().location, flags);
    node->name = get_token().name;
    lexer_.advance();
    return node;
  }

  SyntaxNode* consume_text(SyntaxKind kind, std::uint16_t flags) {
    const std::string_view text = result_.arena.copy_text(get_token().text);
    SyntaxNode* node = consume_token(kind, flags);
    node->characters = text.data();
    node->size = text.size();
    return node;
  }

  SyntaxNode* consume_name(SyntaxKind kind) {
    if (!is_at_identifier()) throw_syntax_error("a name");
    return consume_token(kind);
  }

  /// A braced list guarantees that the children are parsed from left to right.
  static SyntaxNode* set_children(SyntaxNode* parent, std::initializer_list<SyntaxNode*> children) {
    ChildAppender appender(parent);
    for (SyntaxNode* child : children) {
      if (child != nullptr) appender.append(child);
    }
    return parent;
  }

  // Statements

  void parse_directive(SyntaxKind kind, ChildAppender& statements) {
    // The included file may have function literals.
    SyntaxNode* directive = consume_text(kind, kHasFunctionLiteral);
    result_.directives.push_back(directive);
    statements.append(directive);
  }

  void parse_statement(ChildAppender& statements, bool allows_definitions) {
    safepoint_.poll();
    if (is_at(TokenType::kInclude)) {
      parse_directive(kInclude, statements);
    } else if (accept_token('{')) {
      while (!accept_token('}')) {
        if (is_at(TokenType::kEnd)) throw_syntax_error("'}'");
        parse_statement(statements, allows_definitions);
      }
    } else if (allows_definitions && accept_token(TokenType::kModule)) {
      SyntaxNode* definition = consume_name(kModuleDefinition);
      statements.append(set_children(definition, {parse_parameters(), parse_module_body()}));
    } else if (allows_definitions && accept_token(TokenType::kFunction)) {
      SyntaxNode* definition = consume_name(kFunctionDefinition);
      SyntaxNode* parameters = parse_parameters();
      expect_token('=');
      statements.append(set_children(definition, {parameters, parse_expression()}));
      expect_token(';');
    } else if (is_at_assignment()) {
      statements.append(parse_assignment());
      expect_token(';');
    } else if (!accept_token(';')) {
      if (SyntaxNode* statement = parse_instantiation()) statements.append(statement);
    }
  }

  /// Parses one statement, which is usually a pair of braces.
  SyntaxNode* parse_block(bool allows_definitions) {
    SyntaxNode* block = create_node(kBlock, get_token().location);
    ChildAppender statements(block);
    const std::size_t directive_count = result_.directives.size();
    parse_statement(statements, allows_definitions);
    if (result_.directives.size() > directive_count || has_reassignment(*block))
      result_.blocks_to_lint.push_back(block);
    return block;
  }

  SyntaxNode* parse_module_body() {
    if (is_at(TokenType::kInclude)) throw_syntax_error("a statement");
    return parse_block(true);
  }

  SyntaxNode* parse_child_block() {
    if (is_at('{') || is_at(';')) return parse_block(false);
    SyntaxNode* block = create_node(kBlock, get_token().location);
    return set_children(block, {parse_instantiation()});
  }

  /// Returns null for a statement disabled by `*`.
  SyntaxNode* parse_instantiation() {
    safepoint_.poll();
    const Modifiers modifiers = read_modifiers();
    SyntaxNode* statement = nullptr;
    if (is_at(TokenType::kIf)) {
      statement = consume_token(kIfStatement);
      set_children(statement, {parse_condition(), parse_child_block(),
                               accept_token(TokenType::kElse) ? parse_child_block() : nullptr});
    } else if (is_at_module_name()) {
      statement = consume_token(kModuleCall);
      set_children(statement, {parse_parenthesized_arguments(), accept_token(';') ? nullptr : parse_child_block()});
    } else {
      throw_syntax_error("a statement");
    }
    statement->flags |= (modifiers.is_background ? kBackground : 0) | (modifiers.is_highlight ? kHighlight : 0) |
                        (modifiers.is_root ? kRoot : 0);
    return modifiers.is_disabled ? nullptr : statement;
  }

  // Parameters and arguments

  SyntaxNode* parse_assignment() {
    SyntaxNode* assignment = consume_token(kAssignment, 0);
    lexer_.advance();
    return set_children(assignment, {parse_expression()});
  }

  SyntaxNode* parse_parameters() {
    SyntaxNode* list = create_node(kParameters, get_token().location);
    ChildAppender parameters(list);
    expect_token('(');
    accept_commas();
    while (!is_at(')')) {
      const bool has_default = is_at_assignment();
      parameters.append(has_default ? parse_assignment() : consume_name(kVariable));
      if (!accept_commas()) break;
    }
    expect_token(')');
    return list;
  }

  /// Stops before `)` or `;`.
  SyntaxNode* parse_arguments() {
    SyntaxNode* list = create_node(kArguments, get_token().location);
    ChildAppender arguments(list);
    while (!is_at(')') && !is_at(';')) {
      arguments.append(is_at_assignment() ? parse_assignment() : parse_expression());
      if (!accept_commas()) break;
      if (is_at(')') || is_at(';')) record_development_syntax();
    }
    return list;
  }

  SyntaxNode* parse_parenthesized_arguments() {
    expect_token('(');
    SyntaxNode* arguments = parse_arguments();
    if (!accept_token(')')) throw_syntax_error("',' or ')'");
    return arguments;
  }

  // Expressions

  SyntaxNode* parse_condition() {
    expect_token('(');
    SyntaxNode* condition = parse_expression();
    expect_token(')');
    return condition;
  }

  static SyntaxNode* reject_generator(SyntaxNode* node) {
    if (node->has_flag(kIsGenerator)) [[unlikely]] {
      throw Error("Parser error: syntax error: 'for', 'if' and 'each' must be elements of a list",
                  node->location.to_place());
    }
    return node;
  }

  SyntaxNode* parse_expression() { return reject_generator(parse_element()); }

  /// Parses an expression or a generator.
  SyntaxNode* parse_element() {
    safepoint_.poll();
    if (get_token().type >= TokenType::kFunction) {
      if (SyntaxNode* node = parse_keyword_element()) return node;
    }
    SyntaxNode* condition = parse_binary(1);
    if (!is_at('?')) return condition;
    SyntaxNode* conditional = consume_token(kConditional);
    SyntaxNode* then_value = parse_expression();
    expect_token(':');
    return set_children(conditional, {reject_generator(condition), then_value, parse_expression()});
  }

  /// Returns null if the current keyword is a literal.
  SyntaxNode* parse_keyword_element() {
    constexpr std::uint16_t kGeneratorFlags = kIsNotLiteral | kIsGenerator;
    SyntaxNode* node = nullptr;
    switch (get_token().type) {
      case TokenType::kFunction:
        node = consume_token(kFunctionLiteral, kIsNotLiteral | kHasFunctionLiteral);
        return set_children(node, {parse_parameters(), parse_expression()});
      case TokenType::kLet:
        node = consume_token(kLet);
        set_children(node, {parse_parenthesized_arguments(), parse_element()});
        node->flags |= node->get_child(1).flags & kIsGenerator;
        return node;
      case TokenType::kAssert:
      case TokenType::kEcho: {
        node = consume_token(is_at(TokenType::kAssert) ? kAssert : kEcho, kIsNotLiteral | kHasCall);
        SyntaxNode* arguments = parse_parenthesized_arguments();
        const bool has_body =
            !is_at(';') && !is_at(')') && !is_at(']') && !is_at(',') && !is_at(':') && !is_at(TokenType::kElse);
        return set_children(node, {arguments, has_body ? parse_expression() : nullptr});
      }
      case TokenType::kEach:
        node = consume_token(kEach, kGeneratorFlags);
        return set_children(node, {parse_element()});
      case TokenType::kIf:
        node = consume_token(kIf, kGeneratorFlags);
        return set_children(
            node, {parse_condition(), parse_element(), accept_token(TokenType::kElse) ? parse_element() : nullptr});
      case TokenType::kFor:
        return parse_for(consume_token(kFor, kGeneratorFlags));
      default:
        return nullptr;
    }
  }

  SyntaxNode* parse_for(SyntaxNode* loop) {
    ChildAppender parts(loop);
    expect_token('(');
    parts.append(parse_arguments());
    if (accept_token(';')) {
      loop->kind = kCStyleFor;
      parts.append(parse_expression());
      expect_token(';');
      parts.append(parse_arguments());
    }
    expect_token(')');
    parts.append(parse_element());
    return loop;
  }

  SyntaxNode* parse_binary(int min_precedence) {
    SyntaxNode* left = parse_unary();
    while (true) {
      const auto [kind, precedence] = kBinaryOperators[static_cast<std::size_t>(get_token().type)];
      if (precedence < min_precedence) return left;
      safepoint_.poll();
      if (kind >= kBitwiseOr && kind <= kShiftRight) record_development_syntax();
      SyntaxNode* operation = consume_token(kind);
      left = set_children(operation, {reject_generator(left), reject_generator(parse_binary(precedence + 1))});
    }
  }

  SyntaxNode* parse_operand() {
    safepoint_.poll();
    return reject_generator(parse_unary());
  }

  SyntaxNode* parse_unary() {
    if (accept_token('+')) return parse_operand();
    if (is_at('-') || is_at('!') || is_at('~')) {
      if (is_at('~')) record_development_syntax();
      SyntaxNode* operation = consume_token(is_at('-') ? kNegate : is_at('!') ? kNot : kBitwiseNot, 0);
      return set_children(operation, {parse_operand()});
    }
    SyntaxNode* operand = parse_primary();
    while (is_at('(') || is_at('[') || is_at('.')) operand = parse_postfix(reject_generator(operand));
    if (!is_at('^')) return operand;
    SyntaxNode* power = consume_token(kPower);
    return set_children(power, {reject_generator(operand), parse_operand()});
  }

  SyntaxNode* parse_postfix(SyntaxNode* operand) {
    if (is_at('(')) {
      SyntaxNode* call = create_node(kCall, operand->location, kIsNotLiteral | kHasCall);
      return set_children(call, {operand, parse_parenthesized_arguments()});
    }
    if (accept_token('.')) return set_children(consume_name(kMember), {operand});
    SyntaxNode* index = consume_token(kIndex);
    set_children(index, {operand, parse_expression()});
    expect_token(']');
    return index;
  }

  SyntaxNode* parse_primary() {
    switch (get_token().type) {
      case TokenType::kIdentifier:
        return consume_token(kVariable);
      case TokenType::kHexadecimal:
        result_.has_hexadecimal = true;
        return consume_token(kHexadecimal, 0);
      case TokenType::kNumber: {
        const double number = get_token().number;
        SyntaxNode* node = consume_token(kNumber, 0);
        node->number = number;
        return node;
      }
      case TokenType::kString:
        return consume_text(kString, 0);
      case TokenType::kTrue:
        return consume_token(kTrue, 0);
      case TokenType::kFalse:
        return consume_token(kFalse, 0);
      case TokenType::kUndefined:
        return consume_token(kUndefined, 0);
      default:
        break;
    }
    if (is_at('[')) return parse_list();
    if (!accept_token('(')) throw_syntax_error("an expression");
    SyntaxNode* inner = parse_element();
    expect_token(')');
    return inner;
  }

  SyntaxNode* parse_list() {
    if (lexer_.read_number_list(number_buffer_)) {
      SyntaxNode* list = consume_token(kNumberList, 0);
      list->numbers = result_.arena.copy_array(number_buffer_).data();
      list->size = number_buffer_.size();
      return list;
    }
    SyntaxNode* list = consume_token(kList, 0);
    ChildAppender elements(list);
    if (!accept_commas() && !is_at(']')) {
      SyntaxNode* first = parse_element();
      elements.append(first);
      if (accept_token(':')) {
        list->kind = kRange;
        reject_generator(first);
        elements.append(parse_expression());
        if (accept_token(':')) elements.append(parse_expression());
      } else {
        while (accept_commas() && !is_at(']')) elements.append(parse_element());
      }
    }
    if (!accept_token(']')) throw_syntax_error(list->kind == kList ? "',' or ']'" : "']'");
    return list;
  }

  const Safepoint& safepoint_ = Safepoint::get_current();
  std::vector<double> number_buffer_;
  std::vector<std::uint32_t> assigned_ids_;
  ParsedFile result_;
};

}  // namespace

ParsedFile parse_file(SourceText source, const ParseOptions& options) {
  return Parser(source, options).parse();
}

}  // namespace kerf::scad
