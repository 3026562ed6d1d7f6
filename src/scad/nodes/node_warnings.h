#pragma once

#include <algorithm>
#include <format>
#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "kerf/error.h"
#include "scad/runtime/csg_graph.h"

namespace kerf::scad {

/// Collects the warnings of a graph's nodes from any thread, and merges equal ones.
class NodeWarnings {
 public:
  void add(const std::string& message, NodeId id) {
    const std::scoped_lock lock(mutex_);
    Occurrences& occurrences = occurrences_[message];
    occurrences = {std::min(occurrences.first_id, id), occurrences.count + 1};
  }

  /// In the order of the nodes, each at the location of its first node.
  std::vector<Warning> get_sorted(const CsgGraph& graph) const {
    std::vector<std::pair<NodeId, std::string>> sorted;
    sorted.reserve(occurrences_.size());
    for (const auto& [message, occurrences] : occurrences_) {
      sorted.emplace_back(
          occurrences.first_id,
          occurrences.count > 1 ? std::format("{} (and {} more like it)", message, occurrences.count - 1) : message);
    }
    std::ranges::sort(sorted);
    std::vector<Warning> warnings;
    for (const auto& [id, message] : std::span(sorted).first(std::min(sorted.size(), kMaxWarningCount))) {
      warnings.push_back({message, graph.get_node(id).location.to_place()});
    }
    if (sorted.size() > kMaxWarningCount) {
      warnings.push_back({std::format("{} more warnings are not listed", sorted.size() - kMaxWarningCount),
                          {graph.get_node(graph.root).location.to_place().file}});
    }
    return warnings;
  }

 private:
  static constexpr std::size_t kMaxWarningCount = 100;

  struct Occurrences {
    NodeId first_id = ~0U;
    std::size_t count = 0;
  };

  std::mutex mutex_;
  std::map<std::string, Occurrences> occurrences_;
};

}  // namespace kerf::scad
