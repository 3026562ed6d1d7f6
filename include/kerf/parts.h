// Hides and isolates parts of a model. A shape id is a value of `Frame::ids`.
#pragma once

#include <span>
#include <vector>

#include "kerf/export.h"
#include "kerf/model.h"

namespace kerf {

/// Returns the ids of the shapes whose call stack contains `statement`, in ascending order. Like
/// `Model::find_call_stack`, the first call computes the geometry again. Throws `Error`.
KERF_API std::vector<int> find_statement_shapes(const Model& model, const SourceFrame& statement);

struct FilteredSolid {
  Solid solid;
  /// For each shape id of `solid`, the id of that shape in the unfiltered solid.
  std::vector<int> original_ids;
};

/// Returns `solid` with the shapes `hidden_ids` empty. If `isolated_ids` is not empty, the result is further reduced to
/// those shapes, which are still cut by the shapes that cut them in `solid`. An isolated subtrahend becomes a solid.
KERF_API FilteredSolid filter_shapes(const Solid& solid, std::span<const int> hidden_ids,
                                     std::span<const int> isolated_ids = {});

}  // namespace kerf
