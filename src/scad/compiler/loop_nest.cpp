#include "scad/compiler/loop_nest.h"

#include <algorithm>
#include <string_view>
#include <vector>

#include "scad/runtime/csg_graph.h"
#include "scad/runtime/value.h"

namespace kerf::scad {
namespace {

/// Bounds the time of the analysis, which is repeated at each level.
constexpr std::size_t kMaxNestDepth = 8;

/// Returns whether `predicate` holds for `root` or for any of its descendants.
template <class Predicate>
bool has_syntax_node(const SyntaxNode& root, Predicate predicate) {
  for (std::vector<const SyntaxNode*> stack{&root}; !stack.empty();) {
    const SyntaxNode& node = *stack.back();
    stack.pop_back();
    if (predicate(node)) return true;
    for (const SyntaxNode& child : node) stack.push_back(&child);
  }
  return false;
}

bool reads_variable(const SyntaxNode& root, Symbol name) {
  return has_syntax_node(
      root, [&](const SyntaxNode& node) { return node.kind == SyntaxKind::kVariable && node.name == name; });
}

/// A function other than `len` may call `rands` or read a `$` variable.
bool is_loop_invariant(const SyntaxNode& expression, Symbol variable_name) {
  return !reads_variable(expression, variable_name) && !has_syntax_node(expression, [](const SyntaxNode& node) {
    return node.kind == SyntaxKind::kCall && node.get_child(0).name != Symbol("len");
  });
}

bool is_module_call(const SyntaxNode& syntax, std::string_view name) {
  return syntax.kind == SyntaxKind::kModuleCall && syntax.name.get_text() == name;
}

/// Returns the body of `loop` without a block or list that only wraps it, or null if the loop has no body.
const SyntaxNode* find_loop_body(const SyntaxNode& loop) {
  const SyntaxNode* body = loop.find_child(1);
  const bool is_wrapper = body != nullptr && (body->kind == SyntaxKind::kBlock || body->kind == SyntaxKind::kList) &&
                          body->first_child != nullptr && body->first_child->next_sibling == nullptr;
  return is_wrapper ? body->first_child : body;
}

/// Advances `loop` and `variable` to the loop that each iteration runs first. Returns false if there is none.
bool advance_to_inner_loop(const SyntaxNode*& loop, const SyntaxNode*& variable) {
  if (variable->next_sibling != nullptr) {
    variable = variable->next_sibling;
    return true;
  }
  const SyntaxNode* body = find_loop_body(*loop);
  if (body == nullptr || !(body->kind == SyntaxKind::kFor || is_module_call(*body, "for"))) return false;
  if (body->get_child(0).first_child == nullptr) return false;
  loop = body;
  variable = body->get_child(0).first_child;
  return true;
}

/// Returns the bytes that `body` retains each time that it runs with a new value of the variable `name`.
std::size_t count_retained_bytes(const SyntaxNode* body, Symbol name) {
  if (body == nullptr || body->kind == SyntaxKind::kBlock || body->kind >= SyntaxKind::kAssignment) {
    // Equal nodes are shared, but a translation that depends on the variable is a new node.
    return body != nullptr && is_module_call(*body, "translate") && reads_variable(body->get_child(0), name)
               ? sizeof(CsgNode)
               : 0;
  }
  if (body->has_flag(SyntaxNode::kIsGenerator)) return 0;
  if (body->kind != SyntaxKind::kList || !body->has_flag(SyntaxNode::kIsNotLiteral)) return sizeof(Value);
  const auto is_element = [](const SyntaxNode& child) { return !child.has_flag(SyntaxNode::kIsGenerator); };
  return sizeof(Value) * (2 + std::ranges::count_if(*body, is_element));
}

}  // namespace

LoopNestLevel analyze_loop_nest(const SyntaxNode& loop, const SyntaxNode& variable) {
  const Symbol name = variable.get_argument_name();
  const SyntaxNode* inner_loop = &loop;
  const SyntaxNode* inner_variable = &variable;
  std::size_t depth = 0;
  while (advance_to_inner_loop(inner_loop, inner_variable)) {
    if (++depth > kMaxNestDepth || !is_loop_invariant(inner_variable->get_argument_value(), name)) return {};
  }
  const std::size_t byte_count = count_retained_bytes(find_loop_body(*inner_loop), name);
  return {depth > 0 && byte_count > 0, depth == 0 ? byte_count : 0};
}

}  // namespace kerf::scad
