#include "scad/nodes/distinct_nodes.h"

#include "scad/nodes/imported_files.h"
#include "scad/syntax/file_cache.h"
#include "support/deadline.h"
#include "support/index_table.h"

namespace kerf::scad {
namespace {

/// Identifies the version of a file and how messages may describe it. Nothing if a later load must read it again.
std::optional<ContentHash> hash_file_version(const std::filesystem::path& file, NodeType type,
                                             const std::optional<Confinement>& confinement) {
  try {
    if (confinement) confinement->check_access(file, get_exempt_extensions(type));
  } catch (const Error&) {
    return std::nullopt;
  }
  const std::optional<FileStamp> stamp = get_file_stamp(file);
  if (!stamp || stamp->is_recent()) return std::nullopt;
  return ContentHash::compute(std::array{ContentHash::compute(file.native()), ContentHash::compute(std::array{*stamp}),
                                         ContentHash{confinement && !confinement->contains(file)}});
}

/// Most nodes are such groups, which module calls leave.
bool equals_only_child(const CsgGraph& graph, const CsgNode& node) {
  return (node.type == NodeType::kGroup || node.type == NodeType::kUnion) && node.children.size() == 1 &&
         !node.is_background && !node.is_highlight && !graph.get_node(node.children[0]).is_background;
}

}  // namespace

DistinctNodes find_distinct_nodes(const CsgGraph& graph, const GeometryOptions& options, bool merges_nodes) {
  constexpr NodeId kDeadlineCheckInterval = 1024;
  const std::filesystem::path directory = options.file.parent_path();
  DistinctNodes distinct;
  reserve_with_huge_pages(distinct.nodes, graph.get_node_count());
  reserve_with_huge_pages(distinct.indices, graph.get_node_count());
  IndexTable table(graph.get_node_count() / 4);
  std::map<std::pair<std::filesystem::path, NodeType>, std::optional<ContentHash>> file_versions;
  std::vector<ContentHash> parts;
  for (NodeId id = 0; id < graph.get_node_count(); ++id) {
    if (id % kDeadlineCheckInterval == 0) check_deadline();
    const CsgNode& node = graph.get_node(id);
    if (merges_nodes && equals_only_child(graph, node)) {
      distinct.indices.push_back(distinct.indices[node.children[0]]);
      continue;
    }
    DistinctNode entry{.id = id, .has_colors = node.is_highlight || node.type == NodeType::kColor};
    parts.clear();
    parts.push_back({std::to_underlying(node.type), (node.is_background ? 2U : 0U) + (node.is_highlight ? 1U : 0U)});
    parts.push_back(node.arguments->hash);
    if (const std::string_view name = get_imported_file_name(node); !name.empty()) {
      const auto [version, is_new] = file_versions.try_emplace({directory / name, node.type});
      if (is_new) version->second = hash_file_version(version->first.first, node.type, options.confinement);
      entry.reads_files = true;
      entry.is_volatile = !version->second;
      parts.push_back(version->second.value_or(ContentHash()));
    }
    for (const NodeId child_id : node.children) {
      const DistinctNode& child = distinct.nodes[distinct.indices[child_id]];
      entry.has_colors |= child.has_colors;
      entry.reads_files |= child.reads_files;
      entry.is_volatile |= child.is_volatile;
      parts.push_back(child.hash);
    }
    entry.hash = ContentHash::compute(parts);
    const auto is_equal = [&](std::uint32_t other) { return distinct.nodes[other].hash == entry.hash; };
    const auto new_index = static_cast<std::uint32_t>(distinct.nodes.size());
    distinct.indices.push_back(merges_nodes ? table.find_or_add(entry.hash.low, new_index, is_equal) : new_index);
    if (distinct.indices.back() == new_index) distinct.nodes.push_back(entry);
  }
  return distinct;
}

}  // namespace kerf::scad
