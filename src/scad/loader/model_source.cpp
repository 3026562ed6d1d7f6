#include "scad/loader/model_source.h"

#include <algorithm>
#include <ranges>
#include <set>

#include "kerf/parts.h"
#include "scad/nodes/shape_origins.h"
#include "scad/syntax/file_cache.h"
#include "scad/syntax/program.h"

namespace kerf {

void ModelSource::add_geometry(Model& model, scad::CsgGraph graph, scad::GeometryOptions options) {
  scad::GraphResult result = scad::evaluate_graph(graph, options);
  model.solid = Solid(std::move(result.solid));
  std::ranges::move(result.warnings, std::back_inserter(model.warnings));
  scad::add_dependencies(model, result.dependencies);
  model.source = std::make_shared<ModelSource>(std::move(graph), std::move(options));
}

const scad::TaggedSolid& ModelSource::get_tagged_solid() {
  const std::scoped_lock lock(mutex_);
  if (!tagged_solid_) tagged_solid_ = scad::evaluate_tagged_graph(graph_, options_);
  return *tagged_solid_;
}

std::vector<SourceFrame> ModelSource::find_call_stack(int shape_id) {
  std::vector<SourceFrame> frames;
  for (const scad::NodeId id : scad::find_shape_path(get_tagged_solid(), shape_id) | std::views::reverse) {
    const scad::CsgNode& node = graph_.get_node(id);
    if (id != graph_.root) frames.push_back({std::string(node.module_name.get_text()), node.location.to_place()});
  }
  return frames;
}

std::vector<int> ModelSource::find_statement_shapes(const SourceFrame& statement) {
  return scad::find_enclosed_shapes(get_tagged_solid(), [&](scad::NodeId id) {
    const scad::CsgNode& node = graph_.get_node(id);
    if (id == graph_.root || node.module_name.get_text() != statement.module_name) return false;
    const Place place = node.location.to_place();
    return place.line == statement.place.line && place.column == statement.place.column &&
           place.file == statement.place.file;
  });
}

std::vector<int> find_statement_shapes(const Model& model, const SourceFrame& statement) {
  return model.source ? model.source->find_statement_shapes(statement) : std::vector<int>();
}

std::vector<SourceFrame> Model::find_call_stack(int shape_id) const {
  return source ? source->find_call_stack(shape_id) : std::vector<SourceFrame>();
}

Confinement scad::create_confinement(const std::filesystem::path& file, const LoadOptions& options) {
  std::vector<std::filesystem::path> directories = get_library_path();
  directories.insert(directories.end(), options.allowed_folders.begin(), options.allowed_folders.end());
  return Confinement(file, directories, options.confine);
}

void scad::add_dependencies(Model& model, std::span<const std::filesystem::path> files) {
  if (files.empty()) return;
  std::set<std::optional<FileStamp>> stamps;
  for (const std::filesystem::path& file : model.dependencies) stamps.insert(get_file_stamp(file));
  for (const std::filesystem::path& file : files) {
    const std::optional<FileStamp> stamp = get_file_stamp(file);
    const bool is_new = stamp ? stamps.insert(stamp).second : std::ranges::count(model.dependencies, file) == 0;
    if (is_new) model.dependencies.push_back(file);
  }
}

}  // namespace kerf
