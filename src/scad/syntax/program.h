#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "kerf/dialect.h"
#include "scad/syntax/parser.h"
#include "support/io/confinement.h"

namespace kerf::scad {

struct ProgramOptions {
  Dialect dialect = Dialect::kAuto;
  /// Statements that are appended to the main file and to every used file, as OpenSCAD's `-D` does.
  std::vector<std::string> definitions;
  /// If set, the script may read only what this admits.
  std::optional<Confinement> confinement;
  /// See `LoadOptions::on_library_lookup`.
  std::function<void(const std::filesystem::path&)> on_library_lookup;
};

struct Diagnostic {
  std::string message;
  SourceLocation location;
};

/// A script with every file that it includes or uses, parsed. Any number of threads may evaluate it.
struct Program {
  std::filesystem::path main_path;
  std::shared_ptr<const ParsedFile> main_file;
  /// Null if there are no definitions.
  std::shared_ptr<const ParsedFile> definitions;
  /// Every other file.
  std::vector<std::shared_ptr<const ParsedFile>> library_files;
  /// The file that each kInclude and kUse names. Directives for missing files and for fonts are absent.
  std::unordered_map<const SyntaxNode*, const ParsedFile*> directive_targets;
  std::vector<std::filesystem::path> font_files;
  /// The names of `library_files` and `font_files`, and of files that were included textually. No two name the
  /// same file, and none the main file.
  std::vector<std::filesystem::path> dependencies;
  /// Where the directives that found no file searched.
  std::set<std::filesystem::path> missing_files;
  /// Never `Dialect::kAuto`.
  Dialect dialect = Dialect::k2021;
  /// Unless it is strict, it includes the directories of the scripts.
  std::optional<Confinement> confinement;
  /// OpenSCAD's parse-time warnings, which every evaluation repeats.
  std::vector<Diagnostic> warnings;

  /// The statements of a kBlock, with each kInclude replaced by its file's statements. An include cycle is cut, and its
  /// directive is added to `cut_directives` unless that is null.
  std::vector<const SyntaxNode*> expand_includes(const SyntaxNode& block,
                                                 std::vector<const SyntaxNode*>* cut_directives = nullptr) const;
};

/// The directories in which `include` and `use` search after that of the file with the directive, in order.
std::vector<std::filesystem::path> get_library_path();

/// Parses `text` as the content of `file`, and the files that it names, in parallel. Throws `Error`.
Program load_program(const std::filesystem::path& file, const std::string& text, const ProgramOptions& options);

}  // namespace kerf::scad
