#include "scad/runtime/graph_builder.h"

#include <algorithm>
#include <random>

namespace kerf::scad {

ContentHash ContentHash::hash_bytes(std::span<const std::byte> bytes) {
  // Unknown to a script, so that it cannot plant a collision in the caches that other scripts share.
  static const XXH64_hash_t seed = std::random_device()();
  const XXH128_hash_t hash = XXH3_128bits_withSeed(bytes.data(), bytes.size(), seed);
  return {hash.low64, hash.high64};
}

ArgumentList& GraphBuilder::intern_arguments(const ContentHash& hash) {
  if (argument_lists_.size() == kMaxTableSize) {
    argument_table_ = IndexTable();
    argument_lists_.clear();
  }
  const std::uint32_t index = argument_table_.find_or_add(
      hash.low, argument_lists_.size(), [&](std::uint32_t other) { return argument_lists_[other]->hash == hash; });
  if (index == argument_lists_.size()) argument_lists_.push_back(graph_.arena.create<ArgumentList>(hash));
  return *argument_lists_[index];
}

const ArgumentList& GraphBuilder::intern_arguments(PackedArguments words) {
  if (words.empty()) return kNoArguments;
  ArgumentList& list = intern_arguments(ContentHash::compute(words));
  if (list.words.empty()) store_words(list, words);
  return list;
}

void GraphBuilder::append_node(CsgNode node, std::size_t first_child) {
  node.children = graph_.arena.copy_array(std::span(pending_nodes_).subspan(first_child));
  node.contains_root =
      node.is_root || std::ranges::any_of(node.children, [&](NodeId id) { return graph_.get_node(id).contains_root; });
  pending_nodes_.resize(first_child);
  pending_nodes_.push_back(graph_.append_node(node));
}

void GraphBuilder::add_node(NodeType type, const SyntaxNode& statement, std::size_t first_child,
                            const ArgumentList& arguments) {
  const auto children = std::span<const NodeId>(pending_nodes_).subspan(first_child);
  const CsgNode node{.type = type,
                     .is_background = statement.has_flag(SyntaxNode::kBackground),
                     .is_highlight = statement.has_flag(SyntaxNode::kHighlight),
                     .is_root = statement.has_flag(SyntaxNode::kRoot),
                     .module_name = statement.name,
                     .location = statement.location,
                     .arguments = &arguments};
  const auto get_key = [](const CsgNode& of) {
    return std::tie(of.location, of.arguments, of.type, of.module_name, of.is_background, of.is_highlight, of.is_root);
  };
  const std::uint64_t hash = XXH3_64bits_withSeed(children.data(), children.size_bytes(),
                                                  arguments.hash.low + reinterpret_cast<std::uintptr_t>(&statement));
  const NodeId id = node_table_.find_or_add(hash, graph_.get_node_count(), [&](NodeId other_id) {
    const CsgNode& other = graph_.get_node(other_id);
    return get_key(other) == get_key(node) && std::ranges::equal(other.children, children);
  });
  if (id < graph_.get_node_count()) {
    pending_nodes_.resize(first_child);
    pending_nodes_.push_back(id);
    return;
  }
  append_node(node, first_child);
  if (graph_.get_node_count() % kMaxTableSize == 0) node_table_ = IndexTable();
}

std::optional<NodeId> GraphBuilder::find_first_root() const {
  for (std::span<const NodeId> siblings = pending_nodes_;;) {
    const auto id = std::ranges::find_if(siblings, [&](NodeId other) { return graph_.get_node(other).contains_root; });
    if (id == siblings.end()) return std::nullopt;
    if (graph_.get_node(*id).is_root) return *id;
    siblings = graph_.get_node(*id).children;
  }
}

std::optional<SourceLocation> GraphBuilder::find_second_root() const {
  const std::optional<NodeId> first = find_first_root();
  for (NodeId id = 0; first && id < graph_.get_node_count(); ++id) {
    const CsgNode& node = graph_.get_node(id);
    if (node.is_root && node.location != graph_.get_node(*first).location) return node.location;
  }
  return std::nullopt;
}

CsgGraph GraphBuilder::finish(const SourceLocation& root_location, Dialect dialect) {
  if (const std::optional<NodeId> root = find_first_root()) pending_nodes_ = {*root};
  append_node({.location = root_location}, 0);
  graph_.root = pending_nodes_.front();
  graph_.dialect = dialect;
  return std::move(graph_);
}

}  // namespace kerf::scad
