#pragma once

#include <filesystem>
#include <format>
#include <memory>
#include <optional>
#include <random>
#include <set>

#include "scad/runtime/argument_packer.h"
#include "scad/runtime/closure.h"
#include "scad/runtime/graph_builder.h"
#include "scad/runtime/heap.h"
#include "scad/runtime/machine_options.h"
#include "scad/runtime/memo_cache.h"
#include "scad/runtime/message_log.h"
#include "scad/runtime/special_variables.h"
#include "scad/syntax/program.h"
#include "scad/syntax/safepoint.h"

namespace kerf::scad {

/// Ends an evaluation at a warning that has been printed already.
class HardWarning : public Error {
 public:
  using Error::Error;
};

/// A stack of values that grows, in which lists of unknown length are built. The garbage collector scans it.
class ScratchStack {
 public:
  explicit ScratchStack(Heap& heap) : heap_(heap) {}

  std::size_t get_size() const { return top_ - begin_; }
  /// Valid until the next push.
  std::span<const Value> get_values_from(std::size_t start) const { return {begin_ + start, top_}; }

  void push(Value value) {
    if (top_ == end_) [[unlikely]]
      grow(1);
    *top_++ = value;
  }
  void push_all(std::span<const Value> values) {
    if (values.size() > static_cast<std::size_t>(end_ - top_)) [[unlikely]]
      grow(values.size());
    top_ = copy_in_chunks(values, top_);
  }
  void set_value(std::size_t index, Value value) { begin_[index] = value; }
  void truncate(std::size_t size) { top_ = begin_ + size; }

  /// Moves the values from index `start` on into a new heap object.
  Value pop_list(std::size_t start, Value::Tag tag = Value::Tag::kList) {
    const Value list = heap_.create(tag, get_values_from(start));
    truncate(start);
    return list;
  }

 private:
  void grow(std::size_t added_count);

  Heap& heap_;
  std::unique_ptr<std::byte[]> storage_;
  Value* begin_ = nullptr;
  Value* top_ = nullptr;
  Value* end_ = nullptr;
};

/// The state of one evaluation. An exception ends the evaluation, so nothing here is restored during unwinding, and the
/// call stack can be read after the exception has been caught.
class Machine {
 public:
  /// Counts the calls of functions and modules, built-in modules included.
  static constexpr std::size_t kMaxCallDepth = 100'000;

  /// Must be created and used on one worker of `run_on_workers`.
  Machine(const Program& script, const MachineOptions& machine_options, MessageLog& message_log);

  // Frames. Slot 0 of a frame links to the frame of the lexically enclosing scope.

  Value* push_frame(std::size_t slot_count) {
    Value* frame = frame_top;
    if (slot_count > static_cast<std::size_t>(frames_end_ - frame)) [[unlikely]]
      throw_recursion_error();
    frame_top += slot_count;
    return frame;
  }
  /// A frame that a function literal may capture. Its other slots are unset.
  Value* create_heap_frame(std::size_t slot_count, Value link) {
    Value* frame = heap.create_filled_list(slot_count, Value::make_unset()).get_elements().data();
    frame[0] = link;
    return frame;
  }
  /// A heap frame only ever links to another heap frame, so the garbage collector may follow its link as a list.
  static Value make_link(const Value* frame) {
    return {Value::Tag::kList, reinterpret_cast<const ObjectHeader*>(frame) - 1};
  }
  static Value* follow_link(Value link) { return reinterpret_cast<Value*>(link.get_header() + 1); }

  // The call stack holds calls, statements, assignments and loops, for source locations in errors.

  void push_call(const SyntaxNode& site) {
    *call_top_++ = &site;
    if (call_top_ == calls_end_) [[unlikely]]
      throw_recursion_error();
    count_step();
  }
  void pop_call() { --call_top_; }
  /// The outermost comes first.
  std::span<const SyntaxNode* const> get_call_stack() const { return {calls_.get(), call_top_}; }

  /// The safepoint at calls and loop back edges.
  void count_step() {
    ++step_count;
    safepoint.poll();
  }

  void push_module(Symbol name);
  void pop_module();
  /// The name of the user module `distance` levels up, which must exist.
  Symbol read_module_name(std::size_t distance);

  // Messages. Each is a side effect.

  template <class... Arguments>
  [[gnu::cold]] void warn(const SyntaxNode& site, std::format_string<Arguments...> format, Arguments&&... arguments) {
    warn_at(site.location, std::vformat(format.get(), std::make_format_args(arguments...)));
  }
  /// Throws `Error` if warnings are hard.
  void warn_at(const SourceLocation& location, const std::string& text);
  void warn_deprecated(const SourceLocation& location, std::string_view text);
  void echo(std::string_view text);

  /// The generator of `rands`. Using it is a side effect.
  std::mt19937& use_random_generator();

  /// Whether `file` is a regular file that the script may read.
  bool is_readable_file(const std::filesystem::path& file) const;
  /// Returns the content of a data file and records the dependency, or returns nothing if it is missing or hidden.
  /// Throws `Error` as `Confinement::check_access` does.
  std::optional<std::string> read_data_file(const std::filesystem::path& file,
                                            std::span<const std::string_view> exempt_extensions);

  // The most used members come first.
  Value* frame_top = nullptr;
  /// Calls and loop iterations so far: a measure of cost that does not depend on timing.
  std::uint64_t step_count = 0;
  /// How often the next loop to start will run, if that is known from its outer loops. See compiler/loop_nest.h.
  double inner_loop_run_count = 1;
  /// A computation during which this changes cannot be memoized.
  std::uint64_t side_effect_count = 0;
  std::uint64_t closure_count = 0;
  /// Reads of a variable before its assignment. A call that makes one may give another result later.
  std::uint64_t unset_read_count = 0;
  /// What a function body that returns `Value::make_tail_call()` leaves for its caller.
  struct {
    CallableSyntax* callee;
    Value* frame;
    const SyntaxNode* site;
  } pending_tail_call{};
  const Safepoint& safepoint;
  Heap heap;
  ScratchStack scratch{heap};
  SpecialVariables specials;
  MemoCache memo_cache;
  GraphBuilder graph;
  /// Of the node that a built-in module is making.
  ArgumentPacker node_arguments;
  const Program& program;
  const MachineOptions options;
  const bool is_development_dialect;
  std::vector<Symbol> module_stack;
  /// The lowest index in `module_stack` that `parent_module` has read since the innermost recording began.
  std::size_t min_module_index_read = SIZE_MAX;
  SpecialCell& parent_modules_cell;
  std::set<std::filesystem::path> data_files;

 private:
  [[noreturn]] void throw_recursion_error() const;
  void mark_roots();

  const SyntaxNode** call_top_ = nullptr;
  const SyntaxNode** calls_end_ = nullptr;
  Value* frames_end_ = nullptr;
  std::unique_ptr<const SyntaxNode*[]> calls_;
  std::shared_ptr<std::byte> frame_memory_;
  MessageLog& messages_;
  std::optional<std::mt19937> random_generator_;
};

/// The name that a call stack shows for one of its entries. Empty for an entry that is no call.
std::string get_callee_name(const SyntaxNode& site);

/// OpenSCAD's error for runaway recursion at the call `site`.
[[noreturn]] void throw_recursion_detected(const SyntaxNode& site);

}  // namespace kerf::scad
