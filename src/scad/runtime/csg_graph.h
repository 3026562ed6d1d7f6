// The result of evaluating a script: a directed acyclic graph of calls to built-in modules.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "kerf/dialect.h"
#include "scad/syntax/arena.h"
#include "scad/syntax/source_location.h"

namespace kerf::scad {

/// The commonest come first.
enum class NodeType : std::uint8_t {
  kMultmatrix,
  kGroup,
  kCube,
  kCylinder,
  kSphere,
  kUnion,
  kDifference,
  kIntersection,
  kColor,
  kRender,
  kPolyhedron,
  kSquare,
  kCircle,
  kPolygon,
  kLinearExtrude,
  kRotateExtrude,
  kHull,
  kMinkowski,
  kResize,
  kOffset,
  kFill,
  kProjection,
  kText,
  kImport,
  kSurface,
  kRoof,
};

/// The `.csg` name of each `NodeType`.
inline constexpr std::string_view kNodeTypeNames[] = {
    "multmatrix",     "group",          "cube",   "cylinder",   "sphere", "union",  "difference",
    "intersection",   "color",          "render", "polyhedron", "square", "circle", "polygon",
    "linear_extrude", "rotate_extrude", "hull",   "minkowski",  "resize", "offset", "fill",
    "projection",     "text",           "import", "surface",    "roof"};

inline std::string_view get_node_name(NodeType type) {
  return kNodeTypeNames[std::to_underlying(type)];
}

/// A 128-bit hash, which is wide enough to stand for the content.
struct ContentHash {
  std::uint64_t low = 0;
  std::uint64_t high = 0;

  static ContentHash hash_bytes(std::span<const std::byte> bytes);
  template <class T>
  static ContentHash compute(const T& range) {
    return hash_bytes(std::as_bytes(std::span(range)));
  }

  bool operator==(const ContentHash&) const = default;

  struct Hasher {
    std::size_t operator()(const ContentHash& hash) const noexcept { return hash.low; }
  };
};

/// One argument of a node. Its arrays follow it in memory, in the order of the getters, and are padded to 8 bytes.
struct NodeArgument {
  enum class Type : std::uint16_t { kUndefined, kBool, kNumber, kText, kNumbers, kRows };

  std::span<const double> get_numbers() const { return {reinterpret_cast<const double*>(this + 1), number_count}; }
  /// For kRows: the index in `get_numbers()` at which each row ends.
  std::span<const std::uint32_t> get_row_ends() const {
    return {reinterpret_cast<const std::uint32_t*>(get_numbers().data() + number_count), row_count};
  }
  /// For kText, the value. For another type, if not empty, the `.csg` spelling of a value that the type only
  /// approximates, such as a list of points with a string among them.
  std::string_view get_text() const {
    return {reinterpret_cast<const char*>(get_row_ends().data() + row_count), text_length};
  }
  /// The size with the arrays, in 8-byte words.
  std::size_t count_words() const {
    return sizeof(NodeArgument) / 8 + number_count + (4 * std::size_t{row_count} + text_length + 7) / 8;
  }
  std::string_view get_name() const { return {name, name_length}; }

  /// Has static lifetime. Empty for a positional argument.
  const char* name;
  std::uint16_t name_length;
  Type type;
  std::uint32_t number_count;
  std::uint32_t row_count;
  std::uint32_t text_length;
};

/// A sequence of `NodeArgument`s.
using PackedArguments = std::span<const std::uint64_t>;

template <class Visitor>
void for_each_argument(PackedArguments words, Visitor visit) {
  while (!words.empty()) {
    const auto& argument = *reinterpret_cast<const NodeArgument*>(words.data());
    visit(argument);
    words = words.subspan(argument.count_words());
  }
}

struct ArgumentList {
  /// Equal hashes mean equal arguments.
  ContentHash hash;
  PackedArguments words;
};
inline constexpr ArgumentList kNoArguments;

using NodeId = std::uint32_t;

struct CsgNode {
  NodeType type = NodeType::kGroup;
  bool is_background = false;  ///< `%`
  bool is_highlight = false;   ///< `#`
  bool is_root = false;        ///< `!`
  /// Whether it or a descendant has `!`.
  bool contains_root = false;
  /// The module that the statement calls, which may be the user's, and where the statement is.
  Symbol module_name;
  SourceLocation location;
  const ArgumentList* arguments = &kNoArguments;
  std::span<const NodeId> children;
};

/// Children precede their parents. Repeated runs of one statement that give equal subtrees share a node, and a path
/// from the root is a call stack.
class CsgGraph {
 public:
  NodeId get_node_count() const { return node_count_; }
  const CsgNode& get_node(NodeId id) const { return segments_[id / kSegmentSize][id % kSegmentSize]; }

  NodeId append_node(const CsgNode& node) {
    if (node_count_ % kSegmentSize == 0) segments_.push_back(arena.create_array<CsgNode>(kSegmentSize).data());
    segments_.back()[node_count_ % kSegmentSize] = node;
    return node_count_++;
  }

  /// A group of the top-level statements, or of the first with `!`.
  NodeId root = 0;
  Dialect dialect = Dialect::k2021;
  Arena arena;

 private:
  /// Nodes never move, so a large graph grows without a pause.
  static constexpr NodeId kSegmentSize = 64;

  std::vector<CsgNode*> segments_;
  NodeId node_count_ = 0;
};

}  // namespace kerf::scad
