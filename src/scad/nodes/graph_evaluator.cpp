// Each node with distinct geometry is evaluated once, on any thread, as soon as its last child is.
#include "scad/nodes/graph_evaluator.h"

#include <algorithm>
#include <atomic>
#include <exception>
#include <format>
#include <functional>

#include "kerf/import_error.h"
#include "kerf/memory.h"
#include "scad/nodes/distinct_nodes.h"
#include "scad/nodes/geometry_cache.h"
#include "scad/nodes/imported_files.h"
#include "scad/nodes/node_types.h"
#include "scad/nodes/node_warnings.h"
#include "scad/syntax/file_cache.h"
#include "support/parallel.h"
#include "support/rethrow.h"
#include "text/shaping.h"

namespace kerf::scad {
namespace {

/// An index into `DistinctNodes::nodes`, each of which has a task.
using TaskIndex = std::uint32_t;
constexpr std::uint32_t kNoIndex = ~0U;

bool passes_children_through(ChildRole role) {
  return role == ChildRole::kGrouped || role == ChildRole::kMerged;
}

ContentHash hash_font_files(std::span<const std::filesystem::path> files) {
  std::vector<FileStamp> stamps;
  stamps.reserve(files.size());
  for (const std::filesystem::path& file : files) stamps.push_back(get_file_stamp(file).value_or(FileStamp()));
  return ContentHash::compute(stamps);
}

class GraphEvaluator {
 public:
  /// With `tags`, nodes at different source locations share nothing, and each result is tagged.
  GraphEvaluator(const CsgGraph& graph, const GeometryOptions& options, std::unordered_map<SolidPtr, NodeId>* tags)
      : graph_(graph),
        model_(options, graph.dialect),
        tags_(tags),
        distinct_(find_distinct_nodes(graph, options, tags == nullptr)),
        font_hash_(hash_font_files(options.font_files)) {
    reserve_with_huge_pages(tasks_, distinct_.nodes.size());
    tasks_.resize(distinct_.nodes.size());
  }

  GraphResult run() && {
    std::vector<TaskIndex> leaves = plan_tasks();
    const auto run_tasks = [&] {
      TaskGroup group;
      const std::function<void(TaskIndex)> run_chain = [&](TaskIndex index) {
        run_task_chain(index, [&](TaskIndex ready) { group.add_task([&run_chain, ready] { run_chain(ready); }); });
      };
      parallel_for_index(leaves.size(), [&](std::size_t position) { run_chain(leaves[position]); });
      group.wait();
    };
    const bool has_text = !leaves.empty() && get_node(leaves.back()).type == NodeType::kText;
    [[maybe_unused]] const std::future<void> font_loader = has_text ? preload_fonts() : std::future<void>();
    if (leaves.size() == 1) {
      // Starting the thread pool would take longer.
      for (std::size_t position = 0; position < leaves.size(); ++position)
        run_task_chain(leaves[position], [&](TaskIndex ready) { leaves.push_back(ready); });
    } else {
      run_tasks();
    }
    if (error_) throw_first_failure();
    const Geometry& root = get_task(graph_.root).get_result(model_.options.is_preview);
    return {combine_operands(Boolean::kUnion, {root.solid, root.overlays}), warnings_.get_sorted(graph_),
            model_.get_dependencies()};
  }

 private:
  struct Task {
    NodeBehavior behavior{};
    Geometry result;
    /// The result by the rules of the preview, if `has_preview_rules` holds for the node.
    Geometry preview_result;
    // Running tasks access these two atomically.
    std::uint32_t pending_child_count = 0;
    std::uint32_t pending_parent_count = 0;
    /// The head of a list in `parent_links_`.
    std::uint32_t first_parent_link = kNoIndex;
    RequiredOutputs required;
    bool has_prism_operands = false;
    /// Whether the node or a descendant has warned.
    bool has_warnings = false;
    bool is_cached = false;
    /// Whether the result of a cached ancestor depends on this node's files.
    bool has_cached_ancestor = false;
    bool needs_result = false;
    bool needs_preview_result = false;

    const Geometry& get_result(bool is_preview) const {
      return is_preview && needs_preview_result ? preview_result : result;
    }
  };

  struct ParentLink {
    TaskIndex parent;
    std::uint32_t next;
  };

  /// An error in a file that a node reads keeps its own position, if it has one.
  static Error add_location(const Error& error, const CsgNode& node) {
    const bool has_file = !error.place().file.empty();
    if (has_file && node.location.line == 0) return error;
    if (error.place().line > 0) {
      return Error(std::format("{} (read at {}:{})", error.cause(), node.location.file, node.location.line),
                   error.place());
    }
    return Error(std::format("{}: {}", get_node_name(node.type), has_file ? error.what() : error.cause()),
                 node.location.to_place());
  }

  [[noreturn]] void throw_first_failure() const try { std::rethrow_exception(error_); } catch (const Error& error) {
    const Error located_error = add_location(error, get_node(first_failed_index_));
    if (error.place().file.empty() || dynamic_cast<const MemoryLimitError*>(&error) != nullptr)
      rethrow_with_context(error, located_error.cause(), located_error.place());
    throw ImportError(located_error, error.place().file);
  }

  RequiredOutputs get_child_requirements(TaskIndex index) const {
    const CsgNode& node = get_node(index);
    const ChildRole role = tasks_[index].behavior.child_role;
    const bool has_colors = distinct_.nodes[index].has_colors;
    if (role == ChildRole::kExtruded && !has_colors && is_straight_extrusion(NodeArguments(node))) {
      return {.prism = true, .faces = true};
    }
    RequiredOutputs required{.polygons = true, .faces = node.type != NodeType::kHull};
    if (passes_children_through(role)) required = tasks_[index].required;
    if (role == ChildRole::kMerged && !has_colors) required = {.polygons = true, .faces = required.faces};
    required.faces |= node.type == NodeType::kDifference || node.type == NodeType::kIntersection;
    return required;
  }

  /// Passes requirements down from the root, links tasks to their parents, and returns the tasks that are ready.
  std::vector<TaskIndex> plan_tasks() {
    std::vector<TaskIndex> leaves;
    const TaskIndex root = distinct_.indices[graph_.root];
    tasks_[root].required = {.prism = true, .faces = true};
    (model_.options.is_preview ? tasks_[root].needs_preview_result : tasks_[root].needs_result) = true;
    for (TaskIndex index = root + 1; index-- > 0;) {
      Task& task = tasks_[index];
      if ((index == root || task.first_parent_link != kNoIndex) && plan_task(index)) leaves.push_back(index);
      if ((task.is_cached || task.has_cached_ancestor) && distinct_.nodes[index].reads_files) add_dependencies(index);
    }
    std::ranges::reverse(leaves);
    // Text comes last, as it waits for the fonts to load.
    std::ranges::stable_partition(leaves, [&](TaskIndex index) { return get_node(index).type != NodeType::kText; });
    return leaves;
  }

  /// Returns whether the task is ready.
  bool plan_task(TaskIndex index) {
    Task& task = tasks_[index];
    const CsgNode& node = get_node(index);
    if (node.is_background || node.is_highlight) task.required.prism = task.required.faces = true;
    RequiredOutputs child_required;
    try {
      task.behavior = get_node_behavior(node.type);
      child_required = get_child_requirements(index);
    } catch (const Error&) {
      record_failure(index);
      return false;
    }
    task.has_prism_operands = child_required.prism;
    if (!has_preview_rules(index)) task.needs_result |= std::exchange(task.needs_preview_result, false);
    if (auto cached = is_cacheable(index) ? find_cached_geometry(compute_cache_key(index)) : std::nullopt) {
      task.result = std::move(cached->geometry);
      task.is_cached = true;
      add_warnings(index, cached->warnings);
    }
    task.pending_child_count = get_children(index).size();
    for (const NodeId child_id : get_children(index)) {
      Task& child = get_task(child_id);
      child.required = {child.required.prism || child_required.prism,
                        child.required.polygons || child_required.polygons,
                        child.required.faces || child_required.faces};
      child.needs_result |= task.needs_result;
      child.needs_preview_result |= task.needs_preview_result;
      ++child.pending_parent_count;
      parent_links_.push_back({index, child.first_parent_link});
      child.first_parent_link = parent_links_.size() - 1;
    }
    return task.pending_child_count == 0;
  }

  /// Records the file of a node that a cached result stands for, and has its children do the same.
  void add_dependencies(TaskIndex index) {
    const CsgNode& node = get_node(index);
    if (const std::string_view name = get_imported_file_name(node); !name.empty())
      model_.add_dependency(model_.options.file.parent_path() / name, get_exempt_extensions(node.type));
    for (const NodeId child_id : node.children) get_task(child_id).has_cached_ancestor = true;
  }

  const CsgNode& get_node(TaskIndex index) const { return graph_.get_node(distinct_.nodes[index].id); }
  Task& get_task(NodeId id) { return tasks_[distinct_.indices[id]]; }

  std::span<const NodeId> get_children(TaskIndex index) const {
    const Task& task = tasks_[index];
    return task.is_cached || task.behavior.child_role == ChildRole::kIgnored ? std::span<const NodeId>()
                                                                             : get_node(index).children;
  }

  bool has_preview_rules(TaskIndex index) const {
    const NodeType type = get_node(index).type;
    return tasks_[index].behavior.child_role == ChildRole::kGrouped ||
           (model_.options.is_thrown_together && (type == NodeType::kPolyhedron || type == NodeType::kImport));
  }

  /// Only nodes that compute a mesh or polygons are worth caching.
  bool is_cacheable(TaskIndex index) const {
    using enum NodeType;
    const NodeType type = get_node(index).type;
    const DistinctNode& node = distinct_.nodes[index];
    if (tags_ != nullptr || has_preview_rules(index) || tasks_[index].has_prism_operands || node.is_volatile ||
        (node.reads_files && model_.has_linked_files)) {
      return false;
    }
    return type != kCube && type != kSphere && type != kCylinder && type != kSquare && type != kCircle;
  }

  ContentHash compute_cache_key(TaskIndex index) const {
    const ContentHash& hash = distinct_.nodes[index].hash;
    const RequiredOutputs& required = tasks_[index].required;
    return ContentHash::compute(std::array<std::uint64_t, 10>{
        hash.low, hash.high, font_hash_.low, font_hash_.high, required.prism, required.polygons, required.faces,
        model_.options.is_smooth, model_.options.is_preview, model_.dialect == Dialect::k2021});
  }

  /// Runs a task, continues with one parent that waited only for it, and passes the other such parents to `spawn`.
  template <class Spawner>
  void run_task_chain(TaskIndex index, Spawner spawn) {
    while (index < first_failed_index_ && try_task(index)) {
      std::uint32_t link = tasks_[std::exchange(index, kNoIndex)].first_parent_link;
      for (; link != kNoIndex; link = parent_links_[link].next) {
        const TaskIndex parent = parent_links_[link].parent;
        if (--std::atomic_ref(tasks_[parent].pending_child_count) > 0) continue;
        if (index != kNoIndex) spawn(index);
        index = parent;
      }
    }
  }

  bool try_task(TaskIndex index) {
    Task& task = tasks_[index];
    std::vector<std::string> warnings;
    try {
      check_deadline();
      if (task.is_cached) return true;
      if (task.needs_result) task.result = evaluate_node(index, false, warnings);
      add_warnings(index, warnings);
      if (task.needs_preview_result) {
        warnings.clear();
        task.preview_result = evaluate_node(index, true, warnings);
        add_warnings(index, warnings);
      }
    } catch (const Error&) {
      record_failure(index);
      return false;
    }
    bool has_child_warnings = false;
    for (const NodeId child_id : get_children(index)) {
      Task& child = get_task(child_id);
      has_child_warnings |= child.has_warnings;
      if (--std::atomic_ref(child.pending_parent_count) == 0) child.result = child.preview_result = {};
    }
    task.has_warnings |= has_child_warnings;
    if (is_cacheable(index) && !has_child_warnings)
      add_cached_geometry(compute_cache_key(index), {task.result, std::move(warnings)});
    if (tags_ != nullptr) tag_result(index);
    return true;
  }

  void add_warnings(TaskIndex index, std::span<const std::string> warnings) {
    for (const std::string& warning : warnings)
      warnings_.add(std::format("{}: {}", get_node_name(get_node(index).type), warning), distinct_.nodes[index].id);
    tasks_[index].has_warnings |= !warnings.empty();
  }

  void tag_result(TaskIndex index) {
    const std::scoped_lock lock(mutex_);
    for (SolidPtr Geometry::* member : {&Geometry::solid, &Geometry::overlays, &Geometry::highlights}) {
      for (Geometry* result : {&tasks_[index].result, &tasks_[index].preview_result}) {
        SolidPtr& solid = result->*member;
        if (solid) tags_->emplace(solid = apply_color({}, solid), distinct_.nodes[index].id);
      }
    }
  }

  /// Records the `Error` that is being handled.
  void record_failure(TaskIndex index) {
    const std::scoped_lock lock(mutex_);
    if (index > first_failed_index_) return;
    first_failed_index_ = index;
    error_ = std::current_exception();
  }

  Geometry evaluate_node(TaskIndex index, bool is_preview, std::vector<std::string>& warnings) {
    static const Geometry kEmpty;
    const CsgNode& node = get_node(index);
    const Task& task = tasks_[index];
    const ChildRole role = task.behavior.child_role;
    std::vector<const Geometry*> operands;
    std::vector<SolidPtr> overlays;
    operands.reserve(node.children.size());
    int dimension = role == ChildRole::kReshaped3d                                   ? 3
                    : role == ChildRole::kReshaped2d || role == ChildRole::kExtruded ? 2
                                                                                     : 0;
    for (const NodeId child_id : get_children(index)) {
      const Geometry& child = get_task(child_id).get_result(is_preview);
      const bool is_background = graph_.get_node(child_id).is_background;
      if ((dimension == 0 || is_preview) && !is_background) dimension = std::max(dimension, child.dimension);
      const bool is_operand = !is_background && (is_preview || child.dimension == 0 || child.dimension == dimension);
      if (!is_background) operands.push_back(is_operand ? &child : &kEmpty);
      if (!is_background && !is_operand && (child.solid || child.polygons) && warnings.empty()) {
        warnings.push_back(
            std::format("a {}D child is skipped, since the operation is {}D", child.dimension, dimension));
      }
      if (is_operand && passes_children_through(role)) continue;
      if (child.overlays) overlays.push_back(child.overlays);
      // Subtracted from the empty solid, a highlight is rendered without being part of the result.
      if (child.highlights) overlays.push_back(combine_operands(Boolean::kDifference, {nullptr, child.highlights}));
    }

    // The overlays of children that are not operands join those of the first operand, to be transformed with them.
    Geometry first_operand;
    if (!overlays.empty() && passes_children_through(role)) {
      if (operands.empty()) operands.push_back(&first_operand);
      first_operand = *std::exchange(operands.front(), &first_operand);
      overlays.push_back(std::move(first_operand.overlays));
      first_operand.overlays = combine_operands(Boolean::kUnion, std::exchange(overlays, {}));
    }

    const NodeArguments arguments(node);
    const RequiredOutputs required = is_preview ? RequiredOutputs{.prism = true, .faces = true} : task.required;
    Geometry result = task.behavior.evaluate(
        {arguments, required, operands, dimension, task.has_prism_operands, is_preview, model_, warnings});
    if (node.is_highlight)
      result.highlights = result.solid = apply_modifier(Modifier::kHighlight, std::move(result.solid));
    if (node.is_background) {
      overlays.push_back(apply_modifier(Modifier::kBackground, std::move(result.solid)));
      result = {.overlays = std::move(result.overlays)};
    }
    if (!overlays.empty()) {
      overlays.push_back(std::move(result.overlays));
      result.overlays = combine_operands(Boolean::kUnion, std::move(overlays));
    }
    return result;
  }

  const CsgGraph& graph_;
  ModelContext model_;
  std::unordered_map<SolidPtr, NodeId>* tags_;
  const DistinctNodes distinct_;
  const ContentHash font_hash_;
  std::vector<Task> tasks_;
  std::vector<ParentLink> parent_links_;
  NodeWarnings warnings_;

  std::mutex mutex_;
  /// Later nodes are skipped, but earlier ones still run, so the reported error does not depend on timing.
  std::atomic<TaskIndex> first_failed_index_ = kNoIndex;
  std::exception_ptr error_;
};

}  // namespace

GraphResult evaluate_graph(const CsgGraph& graph, const GeometryOptions& options) {
  return GraphEvaluator(graph, options, nullptr).run();
}

TaggedSolid evaluate_tagged_graph(const CsgGraph& graph, const GeometryOptions& options) {
  TaggedSolid tagged;
  tagged.solid = GraphEvaluator(graph, options, &tagged.tags).run().solid;
  return tagged;
}

}  // namespace kerf::scad
