#include "solid/encode/normal_form.h"

#include <algorithm>
#include <array>
#include <map>
#include <span>
#include <utility>

#include "math/box_tree.h"

namespace kerf {
namespace {

using Kind = ExpressionNode::Kind;

/// Expanding an intersection may multiply its literal count by at most `kMaxGrowthFactor`, and may visit at most
/// `kMaxNeighborsPerLiteral` overlapping boxes for each literal.
constexpr std::size_t kMaxGrowthFactor = 16;
constexpr std::size_t kMaxNeighborsPerLiteral = 256;

struct Conjunction {
  std::vector<ExpressionId> conjuncts;
  Box box;
};

/// A conjunct that is intersected with a union. It joins each product in [`first_product`, `end_product`) that it
/// overlaps.
struct SharedConjunct {
  ExpressionId id;
  std::size_t first_product, end_product;
};

/// An intersection distributed over its unions, before the shared conjuncts are copied into the products.
struct Distribution {
  std::vector<Conjunction> products;
  std::vector<SharedConjunct> shared;
};

/// The region in which an expression must be present in a tile's list.
struct Influence {
  Box box;
  std::uint32_t narrowing_count;
  /// Whether omitting the expression would change its parent's value even outside the expression's own box.
  bool is_required;
};

class Normalizer {
 public:
  explicit Normalizer(const Formula& formula) : formula_(formula) {
    normal_form_.chains.push_back({0, 0});
    normal_form_.uses.reserve(formula.literals.size());
  }

  NormalForm build_normal_form() {
    for_each_product(formula_.opaque_root,
                     [&](std::span<const ExpressionId> conjuncts, const Box& box) { add_product(conjuncts, box, 0); });
    add_translucent_products();
    return std::move(normal_form_);
  }

 private:
  const ExpressionNode& get_node(ExpressionId id) const { return formula_.nodes[id]; }
  bool is_union(ExpressionId id) const { return get_node(id).kind == Kind::kOr && get_node(id).is_bounded; }

  /// Adds the products of all translucent roots, grouped by the color of their first additive leaf.
  void add_translucent_products() {
    std::map<std::array<float, 4>, std::size_t> group_indices;
    std::vector<std::vector<Conjunction>> groups;
    const auto add_to_group = [&](std::span<const ExpressionId> conjuncts, const Box& box) {
      std::uint32_t literal = kNoLiteral;
      for (const ExpressionId id : conjuncts) literal = std::min(literal, get_node(id).first_additive_literal);
      std::size_t index = groups.size();
      // An open surface has no interior to unite with, so it gets a group of its own.
      if (literal != kNoLiteral && formula_.literals[literal].shape->is_closed) {
        const Color& color = formula_.literals[literal].color;
        index = group_indices.try_emplace({color.red, color.green, color.blue, color.alpha}, index).first->second;
      }
      if (index == groups.size()) groups.emplace_back();
      groups[index].push_back({{conjuncts.begin(), conjuncts.end()}, box});
    };
    for (const ExpressionId root : formula_.translucent_roots) for_each_product(root, add_to_group);
    for (std::uint32_t index = 0; index < groups.size(); ++index) {
      for (const Conjunction& product : groups[index]) add_product(product.conjuncts, product.box, index + 1);
    }
  }

  /// Calls `visit(conjuncts, box)` for each product of `root`.
  template <class Visit>
  void for_each_product(ExpressionId root, Visit visit) const {
    if (root == kEmptySet || root == kUniversalSet) return;
    for (std::vector<ExpressionId> pending{root}; !pending.empty();) {
      const ExpressionId id = pending.back();
      pending.pop_back();
      if (is_union(id)) {
        const auto operands = formula_.get_operands(get_node(id));
        pending.insert(pending.end(), operands.rbegin(), operands.rend());
      } else if (get_node(id).kind == Kind::kLiteral) {
        visit({&id, 1}, get_node(id).box);
      } else {
        for (const Conjunction& product : expand_to_products(id)) visit(product.conjuncts, product.box);
      }
    }
  }

  bool is_relevant(ExpressionId id, const Box& box) const {
    return get_node(id).is_bounded || get_node(id).box.overlaps(box);
  }

  /// Returns the conjuncts of `id`, without those that are true throughout `box`.
  Conjunction collect_conjuncts(ExpressionId id, const Box& box) const {
    Conjunction result{{}, box};
    for (std::vector<ExpressionId> pending{id}; !pending.empty();) {
      const ExpressionId next = pending.back();
      pending.pop_back();
      if (!is_relevant(next, box)) continue;
      if (get_node(next).kind != Kind::kAnd) {
        result.conjuncts.push_back(next);
        continue;
      }
      const auto operands = formula_.get_operands(get_node(next));
      pending.insert(pending.end(), operands.rbegin(), operands.rend());
    }
    return result;
  }

  /// Distributes `next` over its largest union, and then each alternative over its own largest union, recursively.
  Distribution distribute_over_unions(Conjunction next) const {
    struct UnionBranch {
      std::span<const ExpressionId> alternatives;
      Box box;
      std::size_t first_shared, end_shared;
    };
    Distribution result;
    for (std::vector<UnionBranch> branches;;) {
      const auto largest = std::ranges::max_element(next.conjuncts, {}, [&](ExpressionId operand_id) {
        return is_union(operand_id) ? get_node(operand_id).literal_count : 0;
      });
      if (largest != next.conjuncts.end() && is_union(*largest)) {
        const std::size_t first = result.shared.size();
        for (const ExpressionId operand_id : next.conjuncts) {
          if (operand_id != *largest) result.shared.push_back({operand_id, result.products.size(), 0});
        }
        branches.push_back({formula_.get_operands(get_node(*largest)), next.box, first, result.shared.size()});
      } else if (!next.box.empty()) {
        result.products.push_back(std::move(next));
      }
      for (; !branches.empty() && branches.back().alternatives.empty(); branches.pop_back()) {
        for (std::size_t i = branches.back().first_shared; i < branches.back().end_shared; ++i) {
          result.shared[i].end_product = result.products.size();
        }
      }
      if (branches.empty()) return result;
      UnionBranch& branch = branches.back();
      const ExpressionId alternative = branch.alternatives.front();
      branch.alternatives = branch.alternatives.subspan(1);
      const Box box = branch.box.intersect_with(get_node(alternative).box);
      next = box.empty() ? Conjunction{} : collect_conjuncts(alternative, box);
    }
  }

  /// Returns the products of the intersection `id`, or one product with clauses if expansion exceeds the limits.
  std::vector<Conjunction> expand_to_products(ExpressionId id) const {
    const auto get_unexpanded = [&] { return collect_conjuncts(id, get_node(id).box); };
    auto [products, shared] = distribute_over_unions(get_unexpanded());
    if (shared.empty()) return products;

    std::vector<BoxTree::Item> boxes;
    boxes.reserve(shared.size());
    for (std::uint32_t i = 0; i < shared.size(); ++i) boxes.push_back({get_node(shared[i].id).box, i});
    const BoxTree tree(std::move(boxes));
    std::size_t literal_count = 0;
    std::size_t neighbor_count = 0;
    std::vector<std::uint32_t> shared_indices;
    for (std::size_t index = 0; index < products.size(); ++index) {
      Conjunction& product = products[index];
      shared_indices.clear();
      tree.for_each_overlapping(product.box, [&, &shared = shared](std::uint32_t i) {
        ++neighbor_count;
        if (shared[i].first_product <= index && index < shared[i].end_product) shared_indices.push_back(i);
      });
      std::ranges::sort(shared_indices);
      for (const std::uint32_t i : shared_indices) product.conjuncts.push_back(shared[i].id);
      for (const ExpressionId operand_id : product.conjuncts) literal_count += get_node(operand_id).literal_count;
      if (literal_count > kMaxGrowthFactor * get_node(id).literal_count ||
          neighbor_count > kMaxNeighborsPerLiteral * get_node(id).literal_count) {
        return {get_unexpanded()};
      }
    }
    return products;
  }

  void add_product(std::span<const ExpressionId> conjuncts, const Box& box, std::uint32_t blend_group) {
    const auto first = static_cast<std::uint32_t>(normal_form_.uses.size());
    // Rays test conjuncts in order. Bounded conjuncts come first since rays enter them first, and meshes last since
    // they are the most expensive.
    const auto is_mesh = [&](ExpressionId id) {
      return get_node(id).kind == Kind::kLiteral && !formula_.literals[get_node(id).first].shape->is_convex();
    };
    const bool starts_with_mesh =
        std::ranges::none_of(conjuncts, [&](ExpressionId id) { return get_node(id).is_bounded && !is_mesh(id); });
    const auto get_trace_order = [&](ExpressionId id) {
      return get_node(id).is_bounded ? (is_mesh(id) && !starts_with_mesh ? 2 : 0) : (is_mesh(id) ? 3 : 1);
    };
    for (int order = 0; order < 4; ++order) {
      for (const ExpressionId id : conjuncts) {
        if (get_trace_order(id) == order)
          add_operand(id, compute_influence(id, Kind::kAnd, {box, 0, true}, false), {0, 0, 0});
      }
    }
    const auto is_node_bounded = [&](ExpressionId id) { return get_node(id).is_bounded; };
    const bool has_single_minuend = std::ranges::count_if(conjuncts, is_node_bounded) == 1 &&
                                    get_node(*std::ranges::find_if(conjuncts, is_node_bounded)).kind == Kind::kLiteral;
    normal_form_.products.push_back(
        {box, first, static_cast<std::uint32_t>(normal_form_.uses.size()) - first, blend_group, has_single_minuend});
  }

  /// Whether the value of `id` outside its box determines the value of a parent of kind `parent_kind`.
  bool is_dominant(ExpressionId id, Kind parent_kind) const {
    return get_node(id).is_bounded == (parent_kind == Kind::kAnd);
  }

  Influence compute_influence(ExpressionId id, Kind parent_kind, const Influence& parent_influence,
                              bool is_placeholder) const {
    if (is_placeholder || is_dominant(id, parent_kind))
      return {parent_influence.box, parent_influence.narrowing_count, true};
    const Box box = parent_influence.box.intersect_with(get_node(id).box);
    if (parent_influence.narrowing_count == kMaxNarrowingCount && !box.empty())
      return {parent_influence.box, kMaxNarrowingCount, false};
    return {box, parent_influence.narrowing_count + 1, false};
  }

  void add_operand(ExpressionId id, const Influence& influence, const Nesting& nesting) {
    if (influence.box.empty()) return;
    const auto product = static_cast<std::uint32_t>(normal_form_.products.size());
    if (get_node(id).kind == Kind::kLiteral) {
      normal_form_.uses.push_back({influence.box, get_node(id).first, product, nesting, influence.narrowing_count});
      return;
    }
    normal_form_.chains.push_back({static_cast<std::uint32_t>(normal_form_.uses.size()), nesting.chain});
    add_chain(id, influence,
              {static_cast<std::uint32_t>(normal_form_.chains.size() - 1), nesting.depth + 1, nesting.or_mask});
  }

  /// Descends through the largest operands, and adds the other operands in bottom-up order.
  void add_chain(ExpressionId id, Influence influence, const Nesting& nesting) {
    struct SpineNode {
      ExpressionId id, largest, placeholder;
      Influence influence;
    };
    std::vector<SpineNode> spine;
    while (id != kEmptySet && !influence.box.empty()) {
      const Kind kind = get_node(id).kind;
      const auto operands = formula_.get_operands(get_node(id));
      const auto [smallest, largest] = std::ranges::minmax(
          operands, {}, [&](ExpressionId operand_id) { return get_node(operand_id).literal_count; });
      // A required node must not vanish from a tile that omits all its operands, so its smallest operand is kept as a
      // placeholder wherever the node is.
      const bool may_vanish = influence.is_required && std::ranges::none_of(operands, [&](ExpressionId operand_id) {
                                return is_dominant(operand_id, kind);
                              });
      const SpineNode& spine_node =
          spine.emplace_back(SpineNode{id, get_node(largest).kind == Kind::kLiteral ? kEmptySet : largest,
                                       may_vanish ? smallest : kEmptySet, influence});
      id = spine_node.largest;
      if (id != kEmptySet) influence = compute_influence(id, kind, influence, id == spine_node.placeholder);
    }
    for (auto spine_node = spine.rbegin(); spine_node != spine.rend(); ++spine_node) {
      const Kind kind = get_node(spine_node->id).kind;
      const Nesting operand_nesting{nesting.chain, nesting.depth,
                                    nesting.or_mask | (kind == Kind::kOr ? 1U << nesting.depth : 0)};
      for (const ExpressionId operand : formula_.get_operands(get_node(spine_node->id))) {
        if (operand != spine_node->largest)
          add_operand(operand,
                      compute_influence(operand, kind, spine_node->influence, operand == spine_node->placeholder),
                      operand_nesting);
      }
    }
  }

  const Formula& formula_;
  NormalForm normal_form_;
};

}  // namespace

NormalForm to_normal_form(const Formula& formula) {
  return Normalizer(formula).build_normal_form();
}

}  // namespace kerf
