// The second step of encoding: converts a formula to a sum of products.
#pragma once

#include <cstdint>
#include <vector>

#include "solid/encode/formula.h"
#include "solid/encode/records.h"

namespace kerf {

/// One use of a literal in a product.
struct LiteralUse {
  /// A tile may omit the literal if it does not overlap this box, provided that it omits every such literal.
  Box influence_bounds;
  std::uint32_t literal;
  std::uint32_t product;
  Nesting nesting;
  /// The number of successively smaller boxes from the product's box to `influence_bounds`.
  std::uint32_t narrowing_count;
};

inline constexpr std::uint32_t kMaxNarrowingCount = 8;

struct Product {
  Box box;
  std::uint32_t first_use;
  std::uint32_t use_count;
  /// 0 for an opaque product. Translucent products of one color share a group, and are consecutive.
  std::uint32_t blend_group;
  /// Whether the product equals its first literal outside the influence bounds of the other literals.
  bool has_single_minuend;
};

/// A sum of products whose conjuncts are literals or clauses of any depth. Opaque products come first.
struct NormalForm {
  std::vector<Product> products;
  std::vector<LiteralUse> uses;
  std::vector<Chain> chains;

  Box compute_bounds() const {
    Box bounds;
    for (const Product& product : products) bounds.add(product.box);
    return bounds;
  }
};

/// Distributes intersections over unions only where bounding boxes prune most of the products, so that the size of the
/// result is linear in that of `formula`.
NormalForm to_normal_form(const Formula& formula);

}  // namespace kerf
