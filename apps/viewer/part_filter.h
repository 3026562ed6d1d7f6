#pragma once

#include <optional>
#include <vector>

#include "kerf/parts.h"
#include "tracked_statement.h"

namespace kerf::viewer {

/// The parts to hide and to isolate. A part is everything that one statement makes, so it outlasts parameter changes.
struct PartFilter {
  std::vector<TrackedStatement> hidden;
  std::optional<TrackedStatement> isolated;

  bool empty() const { return hidden.empty() && !isolated; }
};

/// Ignores a statement that `model` does not have. If `filter` is empty, so is the result's `original_ids`. Throws
/// `Error`.
inline FilteredSolid apply_part_filter(const Model& model, const PartFilter& filter) {
  if (filter.empty()) return {model.solid};
  std::vector<int> hidden_ids;
  for (const TrackedStatement& statement : filter.hidden) {
    const std::vector<int> ids = find_statement_shapes(model, statement.find_current_location());
    hidden_ids.insert(hidden_ids.end(), ids.begin(), ids.end());
  }
  return filter_shapes(
      model.solid, hidden_ids,
      filter.isolated ? find_statement_shapes(model, filter.isolated->find_current_location()) : std::vector<int>());
}

}  // namespace kerf::viewer
