#include "solid/tree/solid_node.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "support/memory/memory_budget.h"
#include "support/size_limits.h"

namespace kerf {
namespace {

SolidPtr make_unary_node(decltype(SolidNode::content) content, SolidPtr solid) {
  if (!solid) return nullptr;
  std::vector<SolidPtr> children;
  children.push_back(std::move(solid));
  return std::make_shared<const SolidNode>(std::move(content), std::move(children));
}

/// Returns a non-null empty solid, for use where the index of an operand matters.
SolidPtr make_empty_operand() {
  return std::make_shared<const SolidNode>(Boolean::kUnion, std::vector<SolidPtr>{});
}

Appearance compute_appearance(const SolidNode& node) {
  if (std::holds_alternative<ShapePtr>(node.content)) return Appearance::kPlain;
  if (node.children.empty() || node.is_modifier(Modifier::kBackground)) return Appearance::kAbsent;
  const Appearance first = node.children.front()->appearance;
  if (first != Appearance::kAbsent && node.is_modifier(Modifier::kMerged)) return Appearance::kPlain;
  if (first != Appearance::kAbsent && node.is_modifier(Modifier::kHighlight)) return Appearance::kHighlighted;
  const auto* operation = std::get_if<Boolean>(&node.content);
  if (operation == nullptr || *operation == Boolean::kDifference) return first;
  const auto [least, greatest] = std::ranges::minmax_element(node.children, {}, &SolidNode::appearance);
  const bool is_empty = *operation == Boolean::kIntersection && (*least)->appearance == Appearance::kAbsent;
  return is_empty ? Appearance::kAbsent : (*greatest)->appearance;
}

}  // namespace

SolidNode::SolidNode(decltype(content) content, std::vector<SolidPtr> operands)
    : content(std::move(content)), children(std::move(operands)) {
  double total_shape_count = children.empty() ? 1 : 0;
  for (const SolidPtr& child : children) total_shape_count += child->shape_count;
  shape_count = check_limit(total_shape_count, kMaxSolidShapeCount, "shapes");
  appearance = compute_appearance(*this);
}

SolidNode::~SolidNode() {
  if (children.empty()) return;
  const UncheckedAllocationScope unchecked_scope;
  // Takes over the children of each node that is about to be destroyed, so that destructors never recurse.
  while (!children.empty()) {
    const SolidPtr child = std::move(children.back());
    children.pop_back();
    if (child.use_count() > 1) continue;
    std::move(child->children.begin(), child->children.end(), std::back_inserter(children));
    child->children.clear();
  }
}

SolidPtr make_solid(ShapePtr shape) {
  return shape ? std::make_shared<const SolidNode>(std::move(shape), std::vector<SolidPtr>{}) : nullptr;
}

SolidPtr combine_operands(Boolean operation, std::vector<SolidPtr> operands) {
  if (std::ranges::all_of(operands, [](const SolidPtr& operand) { return !operand; })) return nullptr;
  if (operation == Boolean::kDifference && !operands.front()) operands.front() = make_empty_operand();
  if (operation == Boolean::kIntersection && std::erase(operands, nullptr) > 0)
    operands.push_back(make_empty_operand());
  std::erase(operands, nullptr);
  if (operands.size() == 1) return std::move(operands.front());
  return std::make_shared<const SolidNode>(operation, std::move(operands));
}

SolidPtr apply_transform(const Affine& transform, SolidPtr solid) {
  if (!solid || (transform.linear == glm::dmat3(1) && transform.translation == Vec3(0))) return solid;
  if (const auto* inner_transform = std::get_if<Affine>(&solid->content))
    return make_unary_node(transform * *inner_transform, solid->children.front());
  return make_unary_node(transform, std::move(solid));
}

SolidPtr apply_color(const Color& color, SolidPtr solid) {
  return make_unary_node(color, std::move(solid));
}

SolidPtr apply_source_error(const SourceError& error, SolidPtr solid) {
  return make_unary_node(error, std::move(solid));
}

SolidPtr apply_modifier(Modifier modifier, SolidPtr solid) {
  return make_unary_node(modifier, std::move(solid));
}

}  // namespace kerf
