#include "scad/syntax/lint.h"

#include <algorithm>
#include <map>
#include <set>

#include "scad/syntax/safepoint.h"

namespace kerf::scad {
namespace {

class Linter {
 public:
  explicit Linter(Program& program) : program_(program) {}

  void check_scope(const SyntaxNode& block) {
    std::vector<const SyntaxNode*> cut_directives;
    SymbolMap<const SyntaxNode*> assignments;
    for (const SyntaxNode* statement : program_.expand_includes(block, &cut_directives)) {
      if (statement->kind != SyntaxKind::kAssignment) continue;
      if (const SyntaxNode* previous = std::exchange(assignments[statement->name], statement)) {
        check_reassignment(*previous, *statement);
      }
    }
    for (const SyntaxNode* directive : cut_directives) {
      add_warning(*directive, std::format("Can't open include file '{}'.", directive->get_text()));
    }
  }

  /// Whether `check_scope` may warn about the top level of `file`: it includes, directly or not, a reassignment, a
  /// cycle or the main file.
  bool needs_check(const ParsedFile& file) {
    Safepoint::get_current().poll();
    const auto [entry, is_new] = checked_files_.try_emplace(&file, true);
    if (!is_new || file.has_top_level_reassignment || file.file == program_.main_file->file) return entry->second;
    return entry->second = std::ranges::any_of(file.directives, [&](const SyntaxNode* directive) {
             const auto target = program_.directive_targets.find(directive);
             return directive->kind == SyntaxKind::kInclude && target != program_.directive_targets.end() &&
                    needs_check(*target->second);
           });
  }

 private:
  /// Overriding an included file's value is how libraries are configured, so that is silent.
  void check_reassignment(const SyntaxNode& previous, const SyntaxNode& current) {
    const SourceLocation& first = previous.location;
    const bool is_same_file = first.file == current.location.file;
    if (first.file != program_.main_file->file && (!is_same_file || first.line == current.location.line)) return;
    const std::string file = is_same_file ? "" : std::format(" of \"{}\"", first.file);
    add_warning(current,
                std::format("{} was assigned on line {}{} but was overwritten", current.name, first.line, file));
  }

  void add_warning(const SyntaxNode& node, std::string message) {
    if (reported_nodes_.insert(&node).second) program_.warnings.push_back({std::move(message), node.location});
  }

  Program& program_;
  std::set<const SyntaxNode*> reported_nodes_;
  /// The results of `needs_check`, which are true while it runs.
  std::map<const ParsedFile*, bool> checked_files_;
};

void erase_read_names(const SyntaxNode& node, std::vector<Symbol>& names) {
  Safepoint::get_current().poll();
  if (node.kind == SyntaxKind::kVariable) std::erase(names, node.name);
  for (const SyntaxNode& child : node) {
    if (names.empty()) return;
    if (node.kind != SyntaxKind::kParameters || child.kind != SyntaxKind::kVariable) erase_read_names(child, names);
  }
}

}  // namespace

void append_lint_warnings(Program& program, std::span<const ParsedFile* const> files) {
  std::set<const ParsedFile*> scope_roots{program.main_file.get()};
  for (const auto& [directive, file] : program.directive_targets) {
    if (directive->kind == SyntaxKind::kUse) scope_roots.insert(file);
  }
  Linter linter(program);
  for (const ParsedFile* file : files) {
    if (scope_roots.contains(file) && linter.needs_check(*file)) linter.check_scope(*file->root);
    for (const SyntaxNode* block : file->blocks_to_lint) linter.check_scope(*block);
    if (program.dialect != Dialect::kDevelopment) continue;
    for (const SourceLocation& escape : file->unknown_escapes) {
      program.warnings.push_back({"Undefined escape sequence", escape});
    }
  }
}

std::vector<Symbol> find_unread_variables(const Program& program, std::vector<Symbol> names) {
  for (const std::string_view name : {"$fn", "$fa", "$fs", "$fe", "$vpr", "$vpt", "$vpd", "$vpf"})
    std::erase(names, Symbol(name));
  if (names.empty()) return names;
  run_on_workers(1, [&] {
    erase_read_names(*program.main_file->root, names);
    if (program.definitions) erase_read_names(*program.definitions->root, names);
    for (const auto& file : program.library_files) erase_read_names(*file->root, names);
  });
  return names;
}

}  // namespace kerf::scad
