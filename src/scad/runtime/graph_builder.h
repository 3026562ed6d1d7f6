#pragma once

#include <optional>

#include "scad/runtime/csg_graph.h"
#include "scad/syntax/syntax_tree.h"
#include "support/index_table.h"

namespace kerf::scad {

/// Builds a `CsgGraph` bottom-up. Finished nodes wait on a stack for their parent.
class GraphBuilder {
 public:
  /// Returns the recent argument list with this hash, or else a new one without words.
  ArgumentList& intern_arguments(const ContentHash& hash);
  /// Returns a copy of `words` that the graph owns. Recent equal lists are stored once.
  const ArgumentList& intern_arguments(PackedArguments words);
  void store_words(ArgumentList& list, PackedArguments words) { list.words = graph_.arena.copy_array(words); }

  /// The nodes that have no parent yet.
  std::vector<NodeId>& get_pending_nodes() { return pending_nodes_; }
  /// Replaces the pending nodes from index `first_child` on by `node`, and makes them its children.
  void append_node(CsgNode node, std::size_t first_child);
  /// As `append_node`, with hash consing. The node takes its location and its modifiers from `statement`.
  void add_node(NodeType type, const SyntaxNode& statement, std::size_t first_child,
                const ArgumentList& arguments = kNoArguments);

  /// If `!` marks two statements, the location of the second.
  std::optional<SourceLocation> find_second_root() const;
  /// Makes the pending nodes the children of the root, or only the first node with `!` if there is one.
  CsgGraph finish(const SourceLocation& root_location, Dialect dialect);

 private:
  /// A table forgets its entries at this size, since rehashing more would delay a cancellation. Sharing only saves
  /// memory.
  static constexpr std::uint32_t kMaxTableSize = 1 << 18;

  std::optional<NodeId> find_first_root() const;

  CsgGraph graph_;
  std::vector<NodeId> pending_nodes_;
  IndexTable node_table_;
  IndexTable argument_table_;
  /// What `argument_table_` indexes.
  std::vector<ArgumentList*> argument_lists_;
};

}  // namespace kerf::scad
