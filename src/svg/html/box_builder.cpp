#include "svg/html/box_builder.h"

#include <algorithm>
#include <format>
#include <span>
#include <string_view>
#include <utility>

#include "support/strings/css_text.h"
#include "svg/convert/images.h"
#include "svg/html/list_markers.h"
#include "svg/html/paragraph_builder.h"

namespace kerf::svg {
namespace {

constexpr std::string_view kUnsupportedTags =
    "audio button canvas details embed iframe input meter object progress q ruby select textarea video";
constexpr std::string_view kDisplayTypes =
    "inline block list-item flow-root flex table inline-block inline-flex inline-table contents table-row table-cell "
    "table-row-group table-header-group table-footer-group";
/// The default size of a replaced element in CSS.
constexpr Point2 kDefaultObjectSize{300, 150};

/// A child of an element. A text node has the styles of its parent.
struct Node : BoxSource {
  std::string_view display;
  const Style* inherited_style = nullptr;

  bool is_text() const { return element->name == "#characters"; }
  bool is_whitespace() const { return is_text() && trim_whitespace(element->get_characters()).empty(); }
  bool is_row_group() const { return display.ends_with("-group"); }
  bool is_table_part() const { return display.starts_with("table-"); }
  bool is_replaced() const { return element->name == "svg" || element->name == "img"; }
};

using Nodes = std::span<const Node>;

/// Removes and returns the leading `nodes` that satisfy `predicate` or are whitespace.
template <class Predicate>
Nodes consume_run(Nodes& nodes, Predicate predicate) {
  const Nodes run(nodes.begin(), std::ranges::find_if_not(
                                     nodes, [&](const Node& node) { return predicate(node) || node.is_whitespace(); }));
  nodes = nodes.subspan(run.size());
  return run;
}

struct ListCounter {
  int next_ordinal = 1, step = 1;
};

class BoxBuilder {
 public:
  explicit BoxBuilder(ConversionContext& context) : context_(context) {}

  Box build_box(const Node& node) {
    const WorkBudget::ScopedVisit visit(context_.budget, *node.element);
    Box box{node};
    box.border = box.resolve_border();
    if (node.is_replaced()) {
      box.kind = Box::Kind::kReplaced;
      box.inherited_style = node.inherited_style;
      box.natural_size = get_natural_size(node);
      box.natural_width_fraction = get_natural_width_fraction(*node.element);
    } else if (node.display.ends_with("flex")) {
      add_flex_items(box, collect_children(node));
    } else if (node.display.ends_with("table")) {
      add_table_content(box, collect_children(node));
    } else {
      add_block_content(box, node);
    }
    return box;
  }

 private:
  void warn_unsupported(const Element& element, std::string_view feature) {
    context_.loader.add_warning(element, std::format("{:.80} in a <foreignObject> is not supported", feature));
  }

  /// Returns the children of `parent` that generate boxes.
  std::vector<Node> collect_children(const BoxSource& parent) {
    std::vector<Node> nodes;
    for (const Element& child : parent.element->get_children()) {
      context_.budget.consume_for_attributes(child);
      if (child.name == "#characters") {
        nodes.push_back({{&child, parent.style, &context_.styles.get_initial_box_style()}, "inline"});
        continue;
      }
      const Style& style = context_.styles.get_style(child, *parent.style);
      const std::string_view tag = context_.loader.get_tag_name(child);
      if (!style.is_displayed() || tag == "style") continue;
      if (!child.is_html && child.name != "svg") {
        warn_unsupported(child, "markup outside the XHTML namespace");
      } else if (find_keyword_index(kUnsupportedTags, tag) >= 0) {
        warn_unsupported(child, std::format("<{}>", tag));
        // These elements have content that is meant to be read.
        if (find_keyword_index("button details q ruby", tag) >= 0) add_node(nodes, child, style, parent);
      } else {
        add_node(nodes, child, style, parent);
      }
    }
    return nodes;
  }

  void add_node(std::vector<Node>& nodes, const Element& element, const Style& style, const BoxSource& parent) {
    Node node{{&element, &style, &context_.styles.get_box_style(element, style, *parent.box_style)},
              style["display"].text,
              parent.style};
    if (style["writing-mode"].keyword_index >= 5) warn_unsupported(element, "vertical text");
    for (const std::string_view line_style : {"dashed", "dotted", "double", "wavy"}) {
      if (style["text-decoration"].text.contains(line_style))
        warn_unsupported(element, std::format("a {} text decoration", line_style));
    }
    if (node.display.starts_with("table-column")) {
      if (node["width"].keyword_index < 0) warn_unsupported(element, "the width of a table column");
      if (element.descendant_count > 0) collect_children(node);
      return;
    }
    if (find_keyword_index(kDisplayTypes, node.display) < 0) {
      warn_unsupported(element, std::format("display: {}", node.display));
      node.display = node.display.starts_with("inline") ? "inline-block" : "block";
    }
    if (node.display != "contents") return nodes.push_back(node);
    const WorkBudget::ScopedVisit visit(context_.budget, element);
    for (const Node& child : collect_children(node)) nodes.push_back(child);
  }

  Point2 get_natural_size(const Node& node) {
    const Element& element = *node.element;
    if (element.name == "img") return load_image(context_, element["src"], element).size;
    const auto resolve_side = [&](Name name) {
      return element[name].contains('%') ? std::nullopt
                                         : context_.get_length(element, {.style = node.style}, name, Axis::kHorizontal);
    };
    const std::optional<double> width = resolve_side("width");
    const std::optional<double> height = resolve_side("height");
    const Rectangle view_box = parse_view_box(element["viewBox"]).value_or(Rectangle{});
    if (!has_area(view_box)) return {width.value_or(kDefaultObjectSize.x), height.value_or(kDefaultObjectSize.y)};
    const double aspect_ratio = view_box.width() / view_box.height();
    const double used_width = width.value_or(height ? *height * aspect_ratio : kDefaultObjectSize.x);
    return {used_width, height.value_or(used_width / aspect_ratio)};
  }

  /// An `svg` element with an aspect ratio and no absolute size scales with its containing block.
  std::optional<double> get_natural_width_fraction(const Element& element) const {
    const auto is_absolute = [&](Name name) { return !element[name].empty() && !element[name].contains('%'); };
    if (element.name != "svg" || element["viewBox"].empty() || is_absolute("width") || is_absolute("height"))
      return std::nullopt;
    return parse_length(element["width"], context_.units).value_or(Length{.fraction = 1}).fraction;
  }

  int parse_integer_attribute(const Element& element, std::string_view name, int default_value) {
    const double value = parse_unitless_number(element[context_.loader.names[name]]).value_or(default_value);
    return static_cast<int>(std::clamp(value, -1e9, 1e9));
  }

  void add_block_content(Box& box, const Node& node) {
    ParagraphBuilder paragraphs(context_, box);
    if (node.display == "list-item") {
      const int ordinal = parse_integer_attribute(*node.element, "value", counter_.next_ordinal);
      counter_.next_ordinal = ordinal + counter_.step;
      if (!node["list-style-type"].is_keyword("none")) {
        node["list-style-position"].is_keyword("inside")
            ? paragraphs.add_text(format_list_marker(*node.style, ordinal))
            : box.children.push_back(make_list_marker(context_, node, ordinal));
      }
    }
    const bool is_list = find_keyword_index("ol ul", context_.loader.get_tag_name(*node.element)) >= 0;
    const std::vector<Node> children = collect_children(node);
    const ListCounter outer_counter = counter_;
    if (is_list) {
      const bool is_reversed = node.element->find_attribute(context_.loader.names["reversed"]).has_value();
      const auto item_count = static_cast<int>(std::ranges::count(children, "list-item", &Node::display));
      counter_ = {parse_integer_attribute(*node.element, "start", is_reversed ? item_count : 1), is_reversed ? -1 : 1};
    }
    add_flow_content(box, paragraphs, children);
    paragraphs.end_paragraph();
    if (is_list) counter_ = outer_counter;
  }

  void add_flow_content(Box& container, ParagraphBuilder& paragraphs, Nodes nodes) {
    while (!nodes.empty()) {
      const Node& node = nodes.front();
      if (node.is_table_part()) {
        paragraphs.end_paragraph();
        Box table = make_anonymous_box(context_, container, Box::Kind::kTable);
        add_table_content(table, consume_run(nodes, [](const Node& part) { return part.is_table_part(); }));
        container.children.push_back(std::move(table));
        continue;
      }
      nodes = nodes.subspan(1);
      if (node.is_text()) {
        paragraphs.add_text(node.element->get_characters());
      } else if (node["position"].keyword_index >= 3) {
        paragraphs.add_absolute(build_box(node));
      } else if (!node.display.starts_with("inline")) {
        paragraphs.end_paragraph();
        container.children.push_back(build_box(node));
      } else if (node.display != "inline" || node.is_replaced()) {
        paragraphs.add_atomic(build_box(node));
      } else {
        add_inline(container, paragraphs, node);
      }
    }
  }

  void add_inline(Box& container, ParagraphBuilder& paragraphs, const Node& node) {
    const std::string_view tag = context_.loader.get_tag_name(*node.element);
    if (tag == "br") return paragraphs.add_forced_break();
    if (tag == "wbr") return paragraphs.add_break_opportunity();
    const WorkBudget::ScopedVisit visit(context_.budget, *node.element);
    paragraphs.open_inline(node);
    add_flow_content(container, paragraphs, collect_children(node));
    paragraphs.close_inline();
  }

  Box wrap_in_anonymous_block(const BoxSource& parent, Nodes nodes) {
    Box block = make_anonymous_box(context_, parent, Box::Kind::kBlock);
    ParagraphBuilder paragraphs(context_, block);
    add_flow_content(block, paragraphs, nodes);
    paragraphs.end_paragraph();
    return block;
  }

  void add_flex_items(Box& container, Nodes nodes) {
    container.kind = Box::Kind::kFlex;
    const auto is_text = [&](const Node& node) {
      return node.is_text() || context_.loader.get_tag_name(*node.element) == "br";
    };
    while (!nodes.empty()) {
      if (const Nodes text = consume_run(nodes, is_text); !std::ranges::all_of(text, &Node::is_whitespace))
        container.children.push_back(wrap_in_anonymous_block(container, text));
      if (nodes.empty()) break;
      container.children.push_back(build_box(nodes.front()));
      nodes = nodes.subspan(1);
    }
    std::ranges::stable_sort(container.children, {}, [](const Box& item) { return item["order"].get_number(); });
  }

  void add_table_content(Box& table, Nodes nodes) {
    table.kind = Box::Kind::kTable;
    std::vector<Node> sorted_nodes(nodes.begin(), nodes.end());
    std::ranges::stable_sort(sorted_nodes, {}, [](const Node& node) {
      return node.display == "table-header-group" ? -1 : node.display == "table-footer-group" ? 1 : 0;
    });
    add_rows(table, table, sorted_nodes);
    table.grid = build_table_grid(context_, table);
  }

  /// `parent` is the table or a row group, whose rows become direct children of `table`.
  void add_rows(Box& table, const BoxSource& parent, Nodes nodes) {
    const auto is_row_content = [](const Node& node) { return node.display != "table-row" && !node.is_row_group(); };
    while (!nodes.empty()) {
      if (const Nodes cells = consume_run(nodes, is_row_content); !std::ranges::all_of(cells, &Node::is_whitespace))
        add_cells(table.children.emplace_back(make_anonymous_box(context_, parent, Box::Kind::kRow)), cells);
      if (nodes.empty()) break;
      const Node& node = nodes.front();
      nodes = nodes.subspan(1);
      const WorkBudget::ScopedVisit visit(context_.budget, *node.element);
      if (node.is_row_group()) {
        add_rows(table, node, collect_children(node));
        continue;
      }
      Box& row = table.children.emplace_back(Box{node, Box::Kind::kRow});
      if (&parent != &table && row.style->get_color("background-color").alpha == 0)
        row.style =
            &context_.styles.get_modified_style(*row.style, {{"background-color", parent["background-color"].text}});
      add_cells(row, collect_children(node));
    }
  }

  void add_cells(Box& row, Nodes nodes) {
    const auto is_cell_content = [](const Node& node) { return node.display != "table-cell"; };
    while (!nodes.empty()) {
      if (const Nodes content = consume_run(nodes, is_cell_content);
          !std::ranges::all_of(content, &Node::is_whitespace))
        row.children.push_back(wrap_in_anonymous_block(row, content));
      if (nodes.empty()) break;
      row.children.push_back(build_box(nodes.front()));
      nodes = nodes.subspan(1);
    }
    for (Box& cell : row.children) cell.is_cell = true;
  }

  ConversionContext& context_;
  ListCounter counter_;
};

}  // namespace

Box build_box_tree(ConversionContext& context, const Element& object, const Style& style) {
  return BoxBuilder(context).build_box({{&object, &style, &context.styles.get_initial_box_style()}, "block"});
}

}  // namespace kerf::svg
