#include "scad/syntax/program.h"

#include <sys/stat.h>

#include <algorithm>
#include <condition_variable>
#include <cstdlib>
#include <deque>
#include <map>
#include <mutex>
#include <ranges>
#include <set>

#include "kerf/threads.h"
#include "scad/syntax/file_cache.h"
#include "scad/syntax/lint.h"
#include "scad/syntax/safepoint.h"
#include "support/io/source.h"
#include "support/strings/ascii.h"

namespace kerf::scad {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kMaxParserThreadCount = 4;
/// Includes that include others repeatedly grow exponentially.
constexpr std::size_t kMaxExpandedStatementCount = 20'000'000;
constexpr std::size_t kMaxExpandedTextBytes = std::size_t{256} << 20;

/// A file that some directive names. Paths are strings here, since splitting them into components takes as long as
/// parsing a small file.
struct LibraryFile {
  /// Canonical.
  std::string path;
  FileStamp stamp;
  bool is_queued = false;
  std::shared_ptr<const ParsedFile> parsed;
  std::exception_ptr error;
};

// The formats that a directive may name outside the allowed directories.
constexpr std::string_view kScriptExtensions[] = {".scad", ".csg"};
constexpr std::string_view kFontExtensions[] = {".ttf", ".otf"};

/// The part of `file` through its last slash.
std::string_view get_directory_prefix(std::string_view file) {
  return file.substr(0, file.rfind('/') + 1);
}

bool has_extension(std::string_view file, std::span<const std::string_view> extensions) {
  const std::size_t dot = file.rfind('.');
  return dot != std::string_view::npos && dot > get_directory_prefix(file).size() &&
         std::ranges::count(extensions, to_lower_case(file.substr(dot))) > 0;
}

Diagnostic describe_missing_file(bool is_include, std::string_view name, SourceLocation location) {
  return {std::format("Can't open {} '{}'.", is_include ? "include file" : "library", name), location};
}

class ProgramLoader {
 public:
  /// With `is_textual`, the lexer splices included files in, so no tree is shared.
  ProgramLoader(const fs::path& file, const std::string& text, const ProgramOptions& options, bool is_textual)
      : text_(text), options_(options), is_textual_(is_textual), main_stamp_(get_file_stamp(file)) {
    program_.main_path = file;
    program_.confinement = options.confinement;
    for (const fs::path& directory : get_library_path()) library_prefixes_.push_back(directory / "");
    if (main_stamp_) allow_script_directory(resolve_path(file));
  }

  Program load() && {
    const bool has_directives = text_.contains("include") || text_.contains("use");
    const std::size_t thread_limit = get_thread_count();
    run_on_workers(has_directives && !is_textual_ ? std::min(thread_limit, kMaxParserThreadCount) : 1,
                   [this] { run_worker(); });
    return std::move(program_);
  }

 private:
  /// The first worker parses the main file, and links the program once the queue has drained.
  void run_worker() {
    std::unique_lock lock(mutex_);
    const bool is_first = !std::exchange(has_started_, true);
    if (is_first) run_task(lock, [&] { parse_main_file(); });
    while (true) {
      queue_changed_.wait(lock, [&] { return !queue_.empty() || running_task_count_ == 0; });
      if (queue_.empty()) break;
      LibraryFile& file = *queue_.front();
      queue_.pop_front();
      run_task(lock, [&] { parse_library(file); });
    }
    lock.unlock();
    if (is_first) link_program();
  }

  void run_task(std::unique_lock<std::mutex>& lock, const std::function<void()>& task) {
    ++running_task_count_;
    lock.unlock();
    std::exception_ptr failure;
    try {
      task();
    } catch (...) {
      failure = std::current_exception();
    }
    lock.lock();
    --running_task_count_;
    if (failure) failure_ = failure;
    if (running_task_count_ == 0 && queue_.empty()) queue_changed_.notify_all();
  }

  void parse_main_file() {
    validate_script_text(text_, program_.main_path);
    program_.main_file = parse_text(text_, program_.main_path);
    queue_directives(*program_.main_file);
    if (options_.definitions.empty()) return;
    std::string statements;
    for (const std::string& definition : options_.definitions) statements += definition + ";\n";
    program_.definitions = parse_text(statements, "<definitions>");
    queue_directives(*program_.definitions);
  }

  void parse_library(LibraryFile& file) {
    try {
      file.parsed =
          is_textual_ ? parse_text(read_file(file.path), file.path) : parse_library_file(file.path, file.stamp);
      queue_directives(*file.parsed);
    } catch (const Error&) {
      file.error = std::current_exception();
    }
  }

  std::shared_ptr<const ParsedFile> parse_text(const std::string& text, const std::string& file) {
    std::deque<std::string> included_texts;
    ParseOptions options;
    if (is_textual_) {
      options.expand_include = [&](const Token& directive,
                                   std::span<const Symbol> open_files) -> std::optional<SourceText> {
        const LibraryFile* included = find_file(directive.text, directive.location);
        const Symbol name = included != nullptr ? Symbol(included->path) : Symbol();
        if (included == nullptr || std::ranges::count(open_files, name) > 0) {
          program_.warnings.push_back(describe_missing_file(true, directive.text, directive.location));
          return std::nullopt;
        }
        check_access(*included, kScriptExtensions, directive.location);
        expanded_text_bytes_ += included_texts.emplace_back(read_file(included->path)).size();
        if (expanded_text_bytes_ > kMaxExpandedTextBytes) {
          throw Error(std::format("the included text exceeds the limit of {} bytes", kMaxExpandedTextBytes));
        }
        return SourceText{included_texts.back(), name};
      };
    }
    return std::make_shared<const ParsedFile>(parse_file({text, Symbol(file)}, options));
  }

  /// Searches for the file that a directive at `location` names. Returns null if there is none.
  LibraryFile* find_file(std::string_view name, SourceLocation location) {
    const std::string_view source_file = location.file.get_text();
    const std::string_view source_prefix =
        get_directory_prefix(source_file == "<definitions>" ? program_.main_path.native() : source_file);
    const bool is_confined = options_.confinement && options_.confinement->is_strict();
    std::vector<std::string> missing_files;
    for (std::size_t index = 0; index <= library_prefixes_.size(); ++index) {
      std::string candidate(name.starts_with('/') ? "" : index == 0 ? source_prefix : library_prefixes_[index - 1]);
      candidate += name;
      if (is_confined && options_.confinement->hides(candidate)) continue;
      std::unique_lock lock(mutex_);
      if (const auto known = files_by_name_.find(candidate); known != files_by_name_.end()) return known->second;
      if (options_.on_library_lookup) options_.on_library_lookup(candidate);
      lock.unlock();
      const std::optional<FileStamp> stamp = get_file_stamp(candidate);
      if (!stamp) {
        missing_files.push_back(candidate);
        continue;
      }
      lock.lock();
      auto entry = files_.find(*stamp);
      if (entry == files_.end()) {
        entry = files_.emplace(*stamp, LibraryFile{resolve_path(candidate), *stamp}).first;
        allow_script_directory(entry->second.path);
      }
      return files_by_name_[candidate] = &entry->second;
    }
    const std::scoped_lock lock(mutex_);
    program_.missing_files.insert(missing_files.begin(), missing_files.end());
    return nullptr;
  }

  /// As `fs::canonical`, for a regular file, but resolves each directory once.
  std::string resolve_path(const std::string& file) {
    struct stat status{};
    if (lstat(file.c_str(), &status) != 0 || S_ISLNK(status.st_mode)) {
      std::error_code error;
      const fs::path real_path = fs::canonical(file, error);
      return error ? file : real_path.native();
    }
    const std::string prefix(get_directory_prefix(file));
    std::string& real_prefix = real_prefixes_[prefix];
    if (real_prefix.empty()) real_prefix = fs::canonical(prefix + ".") / "";
    return real_prefix + file.substr(prefix.size());
  }

  /// Unless the confinement is strict, a script may read the directory of each script that it loads.
  void allow_script_directory(std::string_view real_path) {
    if (!program_.confinement || program_.confinement->is_strict() || !has_extension(real_path, kScriptExtensions))
      return;
    if (const auto [prefix, is_new] = allowed_prefixes_.emplace(get_directory_prefix(real_path)); is_new)
      program_.confinement->add_directory(*prefix);
  }

  /// Throws `Error` unless the directive at `location` may read `file`. No other thread may be searching for files.
  void check_access(const LibraryFile& file, std::span<const std::string_view> exempt_extensions,
                    SourceLocation location) const {
    try {
      if (program_.confinement && !has_extension(file.path, exempt_extensions))
        program_.confinement->resolve(file.path);
    } catch (const Error& error) {
      throw Error(error.cause(), location.to_place());
    }
  }

  void queue_directives(const ParsedFile& parsed) {
    for (const SyntaxNode* directive : parsed.directives) {
      Safepoint::get_current().poll();
      LibraryFile* file = find_file(directive->get_text(), directive->location);
      std::unique_lock lock(mutex_);
      directive_files_[directive] = file;
      if (file == nullptr || is_font_use(*directive) || std::exchange(file->is_queued, true)) continue;
      queue_.push_back(file);
      lock.unlock();
      queue_changed_.notify_one();
    }
  }

  static bool is_font_use(const SyntaxNode& directive) {
    return directive.kind == SyntaxKind::kUse && has_extension(directive.get_text(), kFontExtensions);
  }

  /// Visits files depth first, so that errors and warnings do not depend on the order in which threads finished.
  void link_file(const ParsedFile& parsed) {
    Safepoint::get_current().poll();
    if (!linked_files_.insert(&parsed).second) return;
    link_order_.push_back(&parsed);
    for (const SyntaxNode* directive : parsed.directives) {
      const LibraryFile* file = directive_files_.at(directive);
      if (file == nullptr && is_font_use(*directive)) {
        throw Error(std::format("Can't read font with path '{}'", directive->get_text()),
                    directive->location.to_place());
      }
      if (file != nullptr)
        check_access(*file, is_font_use(*directive) ? kFontExtensions : kScriptExtensions, directive->location);
      if (file == nullptr) {
        program_.warnings.push_back(
            describe_missing_file(directive->kind == SyntaxKind::kInclude, directive->get_text(), directive->location));
      } else if (is_font_use(*directive)) {
        program_.font_files.push_back(file->path);
      } else if (file->error) {
        std::rethrow_exception(file->error);
      } else {
        program_.directive_targets[directive] = file->parsed.get();
        link_file(*file->parsed);
      }
    }
  }

  void link_program() {
    if (failure_) std::rethrow_exception(failure_);
    link_file(*program_.main_file);
    if (program_.definitions) link_file(*program_.definitions);
    std::set<std::string_view> dependencies;
    for (const LibraryFile& file : files_ | std::views::values) {
      if (file.stamp != main_stamp_) dependencies.insert(file.path);
      if (file.parsed) program_.library_files.push_back(file.parsed);
    }
    program_.dependencies.assign(dependencies.begin(), dependencies.end());
    select_dialect();
    append_lint_warnings(program_, link_order_);
  }

  void select_dialect() {
    Dialect dialect = options_.dialect;
    if (const char* name = std::getenv("KERF_DIALECT"); dialect == Dialect::kAuto && name != nullptr && *name != '\0') {
      dialect = parse_dialect(name);
    }
    for (const ParsedFile* file : link_order_) {
      if (dialect == Dialect::kAuto && (file->development_syntax || file->has_hexadecimal))
        dialect = Dialect::kDevelopment;
      if (dialect == Dialect::k2021 && file->development_syntax) {
        throw Error("Parser error: syntax error: the 2021 dialect has no trailing commas in calls and no bit operators",
                    file->development_syntax->to_place());
      }
    }
    program_.dialect = dialect == Dialect::kAuto ? Dialect::k2021 : dialect;
  }

  const std::string& text_;
  const ProgramOptions& options_;
  const bool is_textual_;
  const std::optional<FileStamp> main_stamp_;
  std::vector<std::string> library_prefixes_;
  Program program_;
  std::size_t expanded_text_bytes_ = 0;
  std::set<const ParsedFile*> linked_files_;
  std::vector<const ParsedFile*> link_order_;

  std::mutex mutex_;
  std::condition_variable queue_changed_;
  bool has_started_ = false;
  std::size_t running_task_count_ = 0;
  std::exception_ptr failure_;
  std::deque<LibraryFile*> queue_;
  std::map<FileStamp, LibraryFile> files_;
  std::unordered_map<std::string, LibraryFile*> files_by_name_;
  std::map<std::string, std::string> real_prefixes_;
  std::set<std::string> allowed_prefixes_;
  std::unordered_map<const SyntaxNode*, const LibraryFile*> directive_files_;
};

class IncludeExpansion {
 public:
  IncludeExpansion(const Program& program, std::vector<const SyntaxNode*>* cut_directives)
      : program_(program), cut_directives_(cut_directives) {}

  void append_block(const SyntaxNode& block) {
    Safepoint::get_current().poll();
    open_blocks_.push_back(&block);
    for (const SyntaxNode& statement : block) {
      if (statement.kind == SyntaxKind::kInclude) {
        append_included_file(statement);
      } else {
        statements.push_back(&statement);
      }
    }
    open_blocks_.pop_back();
  }

  std::vector<const SyntaxNode*> statements;

 private:
  void append_included_file(const SyntaxNode& directive) {
    const auto target = program_.directive_targets.find(&directive);
    if (target == program_.directive_targets.end()) return;
    const SyntaxNode* root = target->second->root;
    if (std::ranges::count(open_blocks_, root) > 0) {
      if (cut_directives_ != nullptr) cut_directives_->push_back(&directive);
    } else if (statements.size() + ++include_count_ > kMaxExpandedStatementCount) {
      throw Error(std::format("the included files exceed the limit of {} statements", kMaxExpandedStatementCount),
                  directive.location.to_place());
    } else {
      append_block(*root);
    }
  }

  const Program& program_;
  std::vector<const SyntaxNode*>* cut_directives_;
  std::vector<const SyntaxNode*> open_blocks_;
  std::size_t include_count_ = 0;
};

}  // namespace

std::vector<const SyntaxNode*> Program::expand_includes(const SyntaxNode& block,
                                                        std::vector<const SyntaxNode*>* cut_directives) const {
  IncludeExpansion expansion(*this, cut_directives);
  expansion.append_block(block);
  return std::move(expansion.statements);
}

std::vector<fs::path> get_library_path() {
  std::vector<fs::path> directories;
  if (const char* list = std::getenv("OPENSCADPATH")) {
    for (const auto entry : std::string_view(list) | std::views::split(':')) {
      if (!entry.empty()) directories.push_back(fs::absolute(std::string_view(entry)));
    }
  }
  if (const char* home = std::getenv("HOME")) directories.push_back(fs::path(home) / ".local/share/OpenSCAD/libraries");
  directories.insert(directories.end(), {"/usr/local/share/openscad/libraries", "/usr/share/openscad/libraries"});
  return directories;
}

Program load_program(const fs::path& file, const std::string& text, const ProgramOptions& options) {
  try {
    return ProgramLoader(file, text, options, false).load();
  } catch (const Error& error) {
    if (!error.cause().starts_with("Parser error")) throw;
  }
  // An `include` may stand inside a statement, or name a file that does not parse on its own.
  return ProgramLoader(file, text, options, true).load();
}

}  // namespace kerf::scad

kerf::Dialect kerf::parse_dialect(std::string_view name) {
  if (name == "auto") return Dialect::kAuto;
  if (name == "2021") return Dialect::k2021;
  if (name == "dev") return Dialect::kDevelopment;
  throw Error(std::format("dialect must be auto, 2021 or dev, got '{}'", name));
}
