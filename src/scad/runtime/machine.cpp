#include "scad/runtime/machine.h"

#include <ranges>

#include "support/io/source.h"
#include "support/memory/huge_page_allocator.h"
#include "support/memory/memory_budget.h"

namespace kerf::scad {
namespace {

/// Address space only, until it is touched.
constexpr std::size_t kFrameStackSlotCount = std::size_t{8} << 20;

}  // namespace

void ScratchStack::grow(std::size_t added_count) {
  const std::size_t size = get_size();
  const std::size_t capacity = std::max({size + added_count, size + size / 2, std::size_t{1024}});
  check_memory(static_cast<double>(capacity * sizeof(Value)), "a list");
  auto storage = std::make_unique_for_overwrite<std::byte[]>(capacity * sizeof(Value));
  advise_huge_pages(storage.get(), capacity * sizeof(Value));
  auto* values = reinterpret_cast<Value*>(storage.get());
  copy_in_chunks(get_values_from(0), values);
  storage_ = std::move(storage);
  begin_ = values;
  top_ = values + size;
  end_ = values + capacity;
}

Machine::Machine(const Program& script, const MachineOptions& machine_options, MessageLog& message_log)
    : safepoint(Safepoint::get_current()),
      heap([this] { mark_roots(); }),
      program(script),
      options(machine_options),
      is_development_dialect(script.dialect == Dialect::kDevelopment),
      parent_modules_cell(specials.get_cell(Symbol("$parent_modules"))),
      calls_(std::make_unique_for_overwrite<const SyntaxNode*[]>(kMaxCallDepth)),
      frame_memory_(allocate_pages(kFrameStackSlotCount * sizeof(Value), false)),
      messages_(message_log) {
  call_top_ = calls_.get();
  calls_end_ = call_top_ + kMaxCallDepth;
  frame_top = reinterpret_cast<Value*>(frame_memory_.get());
  frames_end_ = frame_top + kFrameStackSlotCount;
}

void Machine::mark_roots() {
  heap.mark_conservatively({reinterpret_cast<const Value*>(frame_memory_.get()), frame_top});
  heap.mark_values(scratch.get_values_from(0));
  specials.mark_values(heap);
  memo_cache.mark_entries(heap);
}

void Machine::push_module(Symbol name) {
  module_stack.push_back(name);
  parent_modules_cell.value = Value::from_size(module_stack.size());
}

void Machine::pop_module() {
  module_stack.pop_back();
  parent_modules_cell.value = module_stack.empty() ? Value::make_unset() : Value::from_size(module_stack.size());
}

Symbol Machine::read_module_name(std::size_t distance) {
  const std::size_t index = module_stack.size() - 1 - distance;
  min_module_index_read = std::min(min_module_index_read, index);
  return module_stack[index];
}

void Machine::warn_at(const SourceLocation& location, const std::string& text) {
  ++side_effect_count;
  messages_.add("WARNING", text, location);
  if (options.hard_warnings) throw HardWarning(text, location.to_place());
}

void Machine::warn_deprecated(const SourceLocation& location, std::string_view text) {
  // A notice is printed once, so memoization cannot hide a repetition.
  messages_.add_deprecation(text, location);
}

void Machine::echo(std::string_view text) {
  ++side_effect_count;
  messages_.add("ECHO", text);
}

std::mt19937& Machine::use_random_generator() {
  ++side_effect_count;
  if (!random_generator_) random_generator_.emplace(std::random_device()());
  return *random_generator_;
}

bool Machine::is_readable_file(const std::filesystem::path& file) const {
  std::error_code ignored;
  return !(program.confinement && program.confinement->hides(file)) && std::filesystem::is_regular_file(file, ignored);
}

std::optional<std::string> Machine::read_data_file(const std::filesystem::path& file,
                                                   std::span<const std::string_view> exempt_extensions) {
  if (program.confinement && !program.confinement->is_strict())
    program.confinement->check_access(file, exempt_extensions);
  if (!is_readable_file(file)) return std::nullopt;
  data_files.insert(file);
  return read_file(file);
}

void Machine::throw_recursion_error() const {
  // The innermost entry may be a built-in module, so the most frequent of the last entries is blamed.
  constexpr std::size_t kSampleCount = 64;
  const auto calls = get_call_stack();
  const auto sample = calls.last(std::min(calls.size(), kSampleCount));
  const auto rank = [&](const SyntaxNode* site) {
    const bool is_user_call = site->kind == SyntaxKind::kCall || (site->kind == SyntaxKind::kModuleCall &&
                                                                  std::ranges::count(module_stack, site->name) > 0);
    return is_user_call ? std::ranges::count(sample, site) : 0;
  };
  if (sample.empty()) throw Error(std::format("a scope exceeds the limit of {} variables", kFrameStackSlotCount));
  throw_recursion_detected(*std::ranges::max(sample | std::views::reverse, {}, rank));
}

std::string get_callee_name(const SyntaxNode& site) {
  if (site.is_instantiation()) return std::string(site.name.get_text());
  if (site.kind != SyntaxKind::kCall) return {};
  const SyntaxNode& callee = site.get_child(0);
  return callee.kind == SyntaxKind::kVariable ? std::string(callee.name.get_text()) : "function literal";
}

void throw_recursion_detected(const SyntaxNode& site) {
  throw Error(std::format("Recursion detected calling {} '{}'", site.kind == SyntaxKind::kCall ? "function" : "module",
                          get_callee_name(site)),
              site.location.to_place());
}

}  // namespace kerf::scad
