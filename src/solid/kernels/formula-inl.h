// Evaluates the part of a product's formula that survives culling, for rays and for tiles.

namespace kerf::KERF_TARGET {

/// A factor's position in the formula, relative to the previous factor in its list.
struct FormulaLink {
  SignedBrush brush;
  std::uint32_t or_mask;
  std::uint8_t depth;
  /// The depth of the deepest chain that contains both factors; 0 at the start of a conjunct.
  std::uint8_t shared_depth;
  bool starts_product;
};

KERF_INLINE FormulaLink make_formula_link(const SceneData& scene, SignedBrush previous, SignedBrush brush,
                                          bool starts_product) {
  if (!brush.is_nested()) return {brush, 0, 0, 0, starts_product};
  const Nesting nesting = scene.nestings[brush.get_index()];
  std::uint32_t shared_depth = starts_product ? 0 : nesting.depth;
  for (std::uint32_t chain = nesting.chain;
       shared_depth > 0 && scene.chains[chain].first_brush > previous.get_index();) {
    chain = scene.chains[chain].parent;
    --shared_depth;
  }
  return {brush, nesting.or_mask, static_cast<std::uint8_t>(nesting.depth), static_cast<std::uint8_t>(shared_depth),
          starts_product};
}

/// The factor indices in [`first`, `end`).
struct FactorRange {
  int first, end;
};

/// Returns the conjunct of `product` that starts at `first`. `states[i].link` must be the link of factor i.
template <class State>
KERF_INLINE FactorRange get_conjunct_range(const State* states, int first, const FactorRange& product) {
  int end = first + 1;
  while (end < product.end && states[end].link.shared_depth > 0) ++end;
  return {first, end};
}

/// Evaluates the complete conjuncts in `range`. `evaluate_factor(i)` returns the value of factor i, and
/// `combine_values(is_or, left, right)` applies an operator.
template <class State, class Evaluate, class Combine>
KERF_INLINE auto fold_formula(const State* states, const FactorRange& range, Evaluate evaluate_factor,
                              Combine combine_values) {
  decltype(evaluate_factor(0)) accumulators[kMaxChainDepth + 1];
  std::uint32_t started_mask = 0;
  for (int i = range.first;; ++i) {
    const FormulaLink link = states[i].link;
    const bool is_last = i + 1 == range.end;
    const int next_shared_depth = is_last ? 0 : states[i + 1].link.shared_depth;
    auto value = evaluate_factor(i);
    for (int depth = link.depth;; --depth) {
      if ((started_mask >> depth & 1) != 0)
        value = combine_values((link.or_mask >> depth & 1) != 0, accumulators[depth], value);
      if (depth == next_shared_depth) break;
      started_mask &= ~(1U << depth);
    }
    if (is_last) return value;
    accumulators[next_shared_depth] = value;
    started_mask |= 1U << next_shared_depth;
  }
}

/// Returns the next depth at which a factor is satisfied for a ray at `probe`, given its brush's span [`entry`,
/// `exit`): `kRayStart` if it is satisfied at `probe`, and `kMiss` if it never will be. AND is the maximum of such
/// depths, and OR the minimum.
KERF_INLINE Float compute_next_depth(bool is_negative, Float probe, Float entry, Float exit) {
  if (is_negative) return select((entry <= probe) & (probe < exit), exit, Float(kRayStart));
  return select(probe < exit, select(probe < entry, entry, Float(kRayStart)), Float(kMiss));
}

}  // namespace kerf::KERF_TARGET
