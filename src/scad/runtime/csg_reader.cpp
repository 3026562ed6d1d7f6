// Reads `.csg` text straight into a graph, without a syntax tree or recursion. An export repeats most of its argument
// lists, so each is identified by the hash of its text, and parsed once.
#include "scad/runtime/csg_reader.h"

#include <mutex>

#include "scad/runtime/csg_argument_reader.h"
#include "scad/runtime/graph_builder.h"
#include "support/parallel.h"

namespace kerf::scad {
namespace {

/// Longer argument lists are parsed at the end, in parallel.
constexpr std::size_t kMaxInlineArgumentBytes = 4096;
constexpr std::size_t kDeadlineCheckInterval = 256;

const NodeType* find_node_type(Symbol name) {
  static const auto kTypes = [] {
    SymbolMap<NodeType> types;
    for (std::size_t index = 0; index < std::size(kNodeTypeNames); ++index)
      types[Symbol(kNodeTypeNames[index])] = static_cast<NodeType>(index);
    return types;
  }();
  return kTypes.find(name);
}

class CsgReader : CsgArgumentReader {
 public:
  explicit CsgReader(SourceText source) : CsgArgumentReader(Lexer(source)), file_(source.file) {}

  CsgGraph read() && {
    lexer_.advance();
    for (std::size_t step_count = 1; !open_statements_.empty() || !is_at(TokenType::kEnd); ++step_count) {
      if (step_count % kDeadlineCheckInterval == 0) check_deadline();
      const bool is_in_braces = !open_statements_.empty() && open_statements_.back().has_braces;
      if (is_in_braces && is_at(TokenType::kEnd)) throw_syntax_error("'}'");
      if (!open_statements_.empty() && accept_token(is_in_braces ? '}' : ';')) {
        close_statements();
      } else if (accept_token('{')) {
        open_statements_.push_back({.has_braces = true, .is_disabled = is_in_disabled_statement()});
      } else if (!accept_token(';')) {
        open_statement();
      }
    }
    read_deferred_arguments();
    return builder_.finish({file_, 1, 1}, Dialect::k2021);
  }

 private:
  /// A statement whose children are being read.
  struct OpenStatement {
    /// Nothing for bare braces and for a disabled statement.
    std::optional<CsgNode> node;
    std::size_t first_child = 0;
    /// Without braces, a statement ends with its first child or semicolon.
    bool has_braces = false;
    bool is_disabled = false;
  };

  struct DeferredArguments {
    ArgumentList* list;
    CsgArgumentReader reader;
    std::exception_ptr error;
  };

  bool is_in_disabled_statement() const { return !open_statements_.empty() && open_statements_.back().is_disabled; }

  void open_statement() {
    const Modifiers modifiers = read_modifiers();
    OpenStatement statement{.first_child = builder_.get_pending_nodes().size(),
                            .is_disabled = modifiers.is_disabled || is_in_disabled_statement()};
    const Token& token = get_token();
    if (is_at_assignment() || is_at(TokenType::kInclude) || is_at(TokenType::kUse) || is_at(TokenType::kModule) ||
        is_at(TokenType::kFunction) || is_at(TokenType::kIf)) {
      throw_not_csg("this statement");
    }
    if (!is_at_module_name()) throw_syntax_error("a statement");
    if (statement.is_disabled) {
      lexer_.advance();
      expect_token('(');
      skip_to_closing_token('(', ')');
    } else {
      const NodeType* type = find_node_type(token.name);
      if (type == nullptr) throw_not_csg(std::format("'{}'", token.name));
      statement.node = {.type = *type,
                        .is_background = modifiers.is_background,
                        .is_highlight = modifiers.is_highlight,
                        .is_root = modifiers.is_root,
                        .module_name = token.name,
                        .location = token.location};
      if (*type == NodeType::kText) lexer_.detect_exported_text();
      lexer_.advance();
      statement.node->arguments = &intern_arguments();
    }
    lexer_.advance();
    statement.has_braces = accept_token('{');
    open_statements_.push_back(statement);
  }

  void close_statements() {
    do {
      const OpenStatement& statement = open_statements_.back();
      if (statement.node) builder_.append_node(*statement.node, statement.first_child);
      open_statements_.pop_back();
    } while (!open_statements_.empty() && !open_statements_.back().has_braces);
  }

  /// Reads from `(` through `)`, and does not advance to the next token.
  const ArgumentList& intern_arguments() {
    if (is_at('(') && lexer_.skip_text(")")) return kNoArguments;
    const std::string_view text = is_at('(') ? lexer_.peek_plain_arguments() : "";
    if (text.empty()) return builder_.intern_arguments(read_arguments(packer_));
    ContentHash hash = ContentHash::compute(text);
    hash.high = ~hash.high;  // Differs from the hash of packed words with the same bytes.
    ArgumentList& list = builder_.intern_arguments(hash);
    if (list.words.empty() && text.size() <= kMaxInlineArgumentBytes) {
      builder_.store_words(list, read_arguments(packer_));
      return list;
    }
    if (list.words.empty()) {
      static constexpr std::uint64_t kPlaceholder = 0;
      list.words = {&kPlaceholder, 1};
      deferred_arguments_.push_back({&list, CsgArgumentReader(lexer_)});
    }
    lexer_.skip_bytes(text.size());
    return list;
  }

  void read_deferred_arguments() {
    if (deferred_arguments_.empty()) return;
    std::mutex mutex;
    parallel_for_index(deferred_arguments_.size(), [&](std::size_t index) {
      DeferredArguments& deferred = deferred_arguments_[index];
      try {
        ArgumentPacker packer;
        const PackedArguments words = deferred.reader.read_arguments(packer);
        const std::scoped_lock lock(mutex);
        builder_.store_words(*deferred.list, words);
      } catch (const Error&) {
        deferred.error = std::current_exception();
      }
    });
    for (const DeferredArguments& deferred : deferred_arguments_) {
      if (deferred.error) std::rethrow_exception(deferred.error);
    }
  }

  Symbol file_;
  GraphBuilder builder_;
  ArgumentPacker packer_;
  std::vector<OpenStatement> open_statements_;
  std::vector<DeferredArguments> deferred_arguments_;
};

}  // namespace

CsgGraph read_csg(const std::string& text, const std::string& file) {
  check_deadline();
  return CsgReader({text, Symbol(file)}).read();
}

CsgGraph create_import_graph(const std::filesystem::path& file) {
  const SourceLocation location{Symbol(file.native())};
  ArgumentPacker packer;
  packer.add_text("file", file.filename().native());
  GraphBuilder builder;
  builder.append_node({.type = NodeType::kImport,
                       .module_name = Symbol("import"),
                       .location = location,
                       .arguments = &builder.intern_arguments(packer.take_words())},
                      0);
  return builder.finish(location, Dialect::k2021);
}

}  // namespace kerf::scad
