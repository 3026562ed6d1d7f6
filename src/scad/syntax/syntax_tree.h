#pragma once

#include <cstdint>
#include <iterator>
#include <span>
#include <string_view>

#include "scad/syntax/source_location.h"

namespace kerf::scad {

/// Each comment lists the node's children in order. `?` marks an optional child and `*` any number.
enum class SyntaxKind : std::uint8_t {
  // Expressions
  kUndefined,
  kTrue,
  kFalse,
  kNumber,
  kString,
  kNumberList,  ///< A list of number literals, stored as an array. It has no children.
  kVariable,
  kHexadecimal,      ///< `0xff`, which is an identifier in the 2021 dialect.
  kList,             ///< element*
  kRange,            ///< begin, step?, end
  kIndex,            ///< container, index
  kMember,           ///< container
  kCall,             ///< callee, kArguments
  kConditional,      ///< condition, then, else
  kLet,              ///< kArguments, body. As a list element, its body may be a generator.
  kAssert,           ///< kArguments, body?
  kEcho,             ///< kArguments, body?
  kFunctionLiteral,  ///< kParameters, body
  // Unary operators
  kNot,
  kNegate,
  kBitwiseNot,
  // Binary operators
  kOr,
  kAnd,
  kEqual,
  kNotEqual,
  kLess,
  kLessEqual,
  kGreater,
  kGreaterEqual,
  kBitwiseOr,
  kBitwiseAnd,
  kShiftLeft,
  kShiftRight,
  kAdd,
  kSubtract,
  kMultiply,
  kDivide,
  kModulo,
  kPower,
  // Generators, the elements of list comprehensions
  kFor,        ///< kArguments, element
  kCStyleFor,  ///< kArguments, condition, kArguments, element
  kIf,         ///< condition, element, element?
  kEach,       ///< element
  // Parts
  kArguments,   ///< (kAssignment or expression)*
  kParameters,  ///< (kAssignment or kVariable)*
  kBlock,       ///< statement*
  // Statements
  kAssignment,          ///< value
  kFunctionDefinition,  ///< kParameters, body
  kModuleDefinition,    ///< kParameters, kBlock
  kModuleCall,          ///< kArguments, kBlock?
  kIfStatement,         ///< condition, kBlock, kBlock?
  kInclude,
  kUse,
};

/// The spelling of a unary or binary operator.
std::string_view get_operator_text(SyntaxKind kind);

/// A node of the abstract syntax tree, in first-child, next-sibling form. Nodes are immutable once parsed.
struct SyntaxNode {
  enum Flag : std::uint16_t {
    // These three are also set on every ancestor.
    kHasFunctionLiteral = 1 << 0,
    kHasCall = 1 << 1,  ///< A call, `echo` or `assert`: the order of evaluation may be observable.
    kIsNotLiteral = 1 << 2,
    kIsGenerator = 1 << 3,
    kBackground = 1 << 4,  ///< `%`
    kHighlight = 1 << 5,   ///< `#`
    kRoot = 1 << 6,        ///< `!`
  };
  static constexpr std::uint16_t kInheritedFlags = kHasFunctionLiteral | kHasCall | kIsNotLiteral;

  class Iterator {
   public:
    using value_type = SyntaxNode;
    using difference_type = std::ptrdiff_t;

    explicit Iterator(const SyntaxNode* node = nullptr) : node_(node) {}
    const SyntaxNode& operator*() const { return *node_; }
    Iterator& operator++() { return *this = Iterator(node_->next_sibling); }
    Iterator operator++(int) { return std::exchange(*this, Iterator(node_->next_sibling)); }
    bool operator==(const Iterator&) const = default;

   private:
    const SyntaxNode* node_;
  };

  bool has_flag(Flag flag) const { return (flags & flag) != 0; }
  bool is_instantiation() const { return kind == SyntaxKind::kModuleCall || kind == SyntaxKind::kIfStatement; }
  bool has_payload() const {
    return (kind >= SyntaxKind::kNumber && kind <= SyntaxKind::kNumberList) || kind >= SyntaxKind::kInclude;
  }

  Iterator begin() const { return Iterator(has_payload() ? nullptr : first_child); }
  Iterator end() const { return Iterator(); }
  std::size_t count_children() const { return std::ranges::distance(begin(), end()); }
  /// Null if the node has no more than `index` children.
  const SyntaxNode* find_child(std::size_t index) const {
    const SyntaxNode* child = first_child;
    for (; child != nullptr && index > 0; --index) child = child->next_sibling;
    return child;
  }
  const SyntaxNode& get_child(std::size_t index) const { return *find_child(index); }

  /// For an argument: the empty symbol if it is positional.
  Symbol get_argument_name() const { return kind == SyntaxKind::kAssignment ? name : Symbol(); }
  const SyntaxNode& get_argument_value() const { return kind == SyntaxKind::kAssignment ? *first_child : *this; }

  /// For kString, kInclude and kUse.
  std::string_view get_text() const { return {characters, size}; }
  /// For kNumberList.
  std::span<const double> get_numbers() const { return {numbers, size}; }

  SyntaxKind kind = SyntaxKind::kUndefined;
  std::uint16_t flags = 0;
  SourceLocation location;
  Symbol name;
  std::uint32_t size = 0;
  union {
    const SyntaxNode* first_child = nullptr;
    double number;
    const char* characters;
    const double* numbers;
  };
  const SyntaxNode* next_sibling = nullptr;
};

}  // namespace kerf::scad
