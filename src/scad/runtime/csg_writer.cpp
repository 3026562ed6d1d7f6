#include "scad/runtime/csg_writer.h"

#include <charconv>
#include <cmath>

#include "scad/syntax/printer.h"
#include "support/deadline.h"

namespace kerf::scad {
namespace {

constexpr std::size_t kCsgChunkBytes = std::size_t{256} << 10;
constexpr std::size_t kMaxCsgBytes = std::size_t{4} << 30;

/// OpenSCAD prints the numbers of most nodes as C's `%g` does, and those of points as `echo` does.
void append_numbers(std::string& text, std::span<const double> numbers, NodeType type) {
  for (const double& number : numbers) {
    if (&number != numbers.data()) text += type == NodeType::kResize ? "," : ", ";
    if (type == NodeType::kPolygon || type == NodeType::kPolyhedron || type == NodeType::kMultmatrix) {
      append_number(text, number);
    } else {
      std::array<char, 32> buffer{};
      text.append(buffer.data(),
                  std::to_chars(buffer.begin(), buffer.end(), number, std::chars_format::general, 6).ptr);
    }
  }
}

void append_argument_value(std::string& text, const NodeArgument& argument, NodeType type, Dialect dialect) {
  using enum NodeArgument::Type;
  if (argument.type == kText) {
    if (type != NodeType::kText || dialect == Dialect::kDevelopment) return append_quoted(text, argument.get_text());
    text += std::format("\"{}\"", argument.get_text());  // 2021.01 escapes nothing here.
  } else if (!argument.get_text().empty()) {
    text += argument.get_text();
  } else if (argument.type == kUndefined) {
    text += "undef";
  } else if (argument.type == kBool) {
    text += argument.get_numbers()[0] != 0 ? "true" : "false";
  } else if (argument.type == kNumber) {
    append_numbers(text, argument.get_numbers(), type);
  } else {
    text += '[';
    if (argument.type == kNumbers) append_numbers(text, argument.get_numbers(), type);
    std::uint32_t row_start = 0;
    for (const std::uint32_t& row_end : argument.get_row_ends()) {
      text += &row_end == argument.get_row_ends().data() ? "[" : ", [";
      append_numbers(text, argument.get_numbers().subspan(row_start, row_end - row_start), type);
      text += ']';
      row_start = row_end;
    }
    text += ']';
  }
}

void append_node_header(std::string& text, const CsgNode& node, std::size_t depth, Dialect dialect) {
  if (node.is_background) text += '%';
  if (node.is_highlight) text += '#';
  text.append(depth, '\t').append(get_node_name(node.type)) += '(';
  std::string_view separator;
  for_each_argument(node.arguments->words, [&](const NodeArgument& argument) {
    text += std::exchange(separator, ", ");
    if (!argument.get_name().empty()) text.append(argument.get_name()) += " = ";
    append_argument_value(text, argument, node.type, dialect);
  });
  text += node.children.empty() ? ");\n" : ") {\n";
}

}  // namespace

void write_csg(const CsgGraph& graph, const std::function<void(std::string_view)>& write) {
  std::string text;
  std::size_t written_bytes = 0;
  // For each open node, the children that are still to be written.
  std::vector<std::span<const NodeId>> stack{graph.get_node(graph.root).children};
  while (!stack.empty()) {
    if (stack.back().empty()) {
      stack.pop_back();
      text += stack.empty() ? "\n" : std::string(stack.size() - 1, '\t') + "}\n";
    } else {
      const CsgNode& node = graph.get_node(stack.back().front());
      stack.back() = stack.back().subspan(1);
      append_node_header(text, node, stack.size() - 1, graph.dialect);
      if (!node.children.empty()) stack.push_back(node.children);
    }
    if (text.size() < kCsgChunkBytes && !stack.empty()) continue;
    check_deadline();
    written_bytes += text.size();
    if (written_bytes > kMaxCsgBytes)
      throw Error(std::format("the .csg text exceeds the limit of {} bytes", kMaxCsgBytes));
    write(text);
    text.clear();
  }
}

}  // namespace kerf::scad
