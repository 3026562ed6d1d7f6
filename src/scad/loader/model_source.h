#pragma once

#include <mutex>
#include <optional>

#include "kerf/model.h"
#include "scad/nodes/graph_evaluator.h"

namespace kerf {

/// The graph of a model, kept to map shape ids to statements on demand.
class ModelSource {
 public:
  ModelSource(scad::CsgGraph graph, scad::GeometryOptions options)
      : graph_(std::move(graph)), options_(std::move(options)) {}

  /// Computes the geometry of `graph`, and adds it to `model` with its warnings and dependencies.
  static void add_geometry(Model& model, scad::CsgGraph graph, scad::GeometryOptions options);

  std::vector<SourceFrame> find_call_stack(int shape_id);
  std::vector<int> find_statement_shapes(const SourceFrame& statement);

 private:
  const scad::TaggedSolid& get_tagged_solid();

  scad::CsgGraph graph_;
  scad::GeometryOptions options_;
  std::mutex mutex_;
  std::optional<scad::TaggedSolid> tagged_solid_;
};

namespace scad {

/// Returns where the model in `file` may read.
Confinement create_confinement(const std::filesystem::path& file, const LoadOptions& options);

/// For a call within one that has started the timeout already.
inline LoadOptions remove_timeout(LoadOptions options) {
  options.timeout = 0;
  return options;
}

/// Appends those of `files` that `model.dependencies` does not have under any name.
void add_dependencies(Model& model, std::span<const std::filesystem::path> files);

}  // namespace scad
}  // namespace kerf
