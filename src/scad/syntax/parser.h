#pragma once

#include <optional>
#include <vector>

#include "scad/syntax/arena.h"
#include "scad/syntax/lexer.h"
#include "scad/syntax/syntax_tree.h"

namespace kerf::scad {

/// The syntax tree of one file. It does not refer to the source text, and any number of threads may read it.
struct ParsedFile {
  Symbol file;
  /// A kBlock. Bare braces are flattened, and statements disabled by `*` are dropped.
  const SyntaxNode* root = nullptr;
  /// Every kInclude and kUse, in source order.
  std::vector<const SyntaxNode*> directives;
  /// Each kBlock below the root that assigns a name twice or contains a kInclude.
  std::vector<const SyntaxNode*> blocks_to_lint;
  bool has_top_level_reassignment = false;
  /// The first syntax that 2021.01 rejects.
  std::optional<SourceLocation> development_syntax;
  bool has_hexadecimal = false;
  std::vector<SourceLocation> unknown_escapes;
  Arena arena;
};

struct ParseOptions {
  /// Makes `include` textual, for a directive that is not a whole statement.
  IncludeExpander expand_include;
  /// If not null, supplies the memory of the tree.
  Arena::BlockAllocator allocate_block = nullptr;
};

/// Must run on a worker of `run_on_workers`. Throws `Error` at the first syntax error.
ParsedFile parse_file(SourceText source, const ParseOptions& options = {});

}  // namespace kerf::scad
