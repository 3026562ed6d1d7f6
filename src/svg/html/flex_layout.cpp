#include "svg/html/flex_layout.h"

#include <algorithm>
#include <cmath>
#include <span>
#include <string_view>
#include <vector>

#include "svg/html/sizing.h"

namespace kerf::svg {
namespace {

/// Sizes are of the border box, along the main axis.
struct FlexItem {
  Box* box;
  double base_size, min_size, size;
  double margin;
  bool is_frozen = false;
};

struct FlexLine {
  std::span<FlexItem> items;
  double cross_size = 0;
};

/// Where free space goes: before the first of several boxes, and between them.
struct Distribution {
  double offset = 0, spacing = 0;
};

Distribution distribute_space(std::string_view alignment, double free_space, std::size_t box_count) {
  const auto count = static_cast<double>(box_count);
  if (alignment == "center") return {free_space / 2};
  if (alignment.ends_with("end")) return {free_space};
  if (free_space <= 0) return {};
  if (alignment == "space-between" && count > 1) return {0, free_space / (count - 1)};
  if (alignment == "space-around") return {free_space / count / 2, free_space / count};
  if (alignment == "space-evenly") return {free_space / (count + 1), free_space / (count + 1)};
  return {};
}

bool is_stretch(std::string_view alignment) {
  return alignment == "normal" || alignment == "stretch";
}

bool is_row_container(const Box& container) {
  return container["flex-direction"].text.starts_with("row");
}

class FlexLayout {
 public:
  FlexLayout(ConversionContext& context, Box& container, const ContentSize& size)
      : context_(context), container_(container), size_(size) {}

  double lay_out_items() {
    std::vector<FlexItem> items;
    for (Box& child : container_.children) {
      if (child.is_in_flow()) items.push_back(measure_item(child));
    }
    std::vector<FlexLine> lines = break_lines(items);
    double longest_line = 0;
    for (const FlexLine& line : lines) longest_line = std::max(longest_line, compute_line_length(line.items));
    const double main_size = main_size_.value_or(longest_line);
    double total_cross_size = cross_gap_ * (static_cast<double>(lines.size()) - 1);
    for (FlexLine& line : lines) {
      resolve_flexible_lengths(line.items, main_size);
      for (const FlexItem& item : line.items) {
        // In a column of indefinite height, `measure_item` has already laid out an item that does not flex.
        if (main_size_ || item.size != item.box->size.y)
          lay_out_box(context_, *item.box, make_constraints(*item.box, item.size));
        line.cross_size = std::max(line.cross_size, get_component(item.box->get_margin_box_size(), cross_axis_));
      }
      if (!wraps_) line.cross_size = cross_size_.value_or(line.cross_size);
      total_cross_size += line.cross_size;
    }
    const double free_space = cross_size_.value_or(total_cross_size) - total_cross_size;
    const std::string_view alignment = container_["align-content"].text;
    auto [cross_offset, spacing] = distribute_space(alignment, free_space, lines.size());
    for (FlexLine& line : lines) {
      if (is_stretch(alignment) && free_space > 0) line.cross_size += free_space / static_cast<double>(lines.size());
      position_line(line, main_size, cross_offset);
      cross_offset += line.cross_size + cross_gap_ + spacing;
    }
    for (Box& child : container_.children) {
      if (!child.is_in_flow())
        set_static_position(child, main_size, cross_size_.value_or(std::max(total_cross_size, 0.0)));
    }
    if (!items.empty()) container_.include_baselines(*items.front().box);
    return !is_row_ ? main_size : items.empty() ? 0 : total_cross_size;
  }

 private:
  std::string_view get_alignment(const Box& box) const {
    return (box["align-self"].is_keyword("auto") ? container_["align-items"] : box["align-self"]).text;
  }

  /// Returns `justify-content` relative to the main axis, which may run against the writing direction.
  std::string_view get_justification() const {
    const std::string_view value = container_["justify-content"].text;
    if (value == "start" || value == "end")
      return (value == "end") != has_reverse_direction_ ? "flex-end" : "flex-start";
    if (value == "left" || value == "right")
      return (is_row_ && value == "right") != is_reversed_ ? "flex-end" : "flex-start";
    return value;
  }

  /// An absolute box is aligned as if it were the only item.
  void set_static_position(Box& box, double main_size, double cross_size) const {
    const auto get_fraction = [](std::string_view alignment, bool is_mirrored) {
      return std::abs(distribute_space(alignment, 1, 1).offset - (is_mirrored ? 1 : 0));
    };
    const double main = get_fraction(get_justification(), is_reversed_);
    const double cross = get_fraction(get_alignment(box), is_cross_axis_reversed_);
    box.static_alignment = to_point(main, cross);
    box.position = container_.get_content_origin() + to_point(main * main_size, cross * cross_size);
  }

  Point2 to_point(double main, double cross) const { return is_row_ ? Point2{main, cross} : Point2{cross, main}; }

  std::optional<double> resolve_cross_auto_margins(const Box& box, double free_space) const {
    return is_row_                   ? resolve_auto_margins(box, "margin-top", "margin-bottom", free_space)
           : is_cross_axis_reversed_ ? resolve_auto_margins(box, "margin-right", "margin-left", free_space)
                                     : resolve_auto_margins(box, "margin-left", "margin-right", free_space);
  }

  bool is_stretched(const Box& box) const {
    return is_stretch(get_alignment(box)) && box[is_row_ ? Name("height") : "width"].is_keyword("auto") &&
           !resolve_cross_auto_margins(box, 0);
  }

  /// `line_size` is the cross size to stretch to, if it is known.
  Constraints make_constraints(const Box& box, std::optional<double> main_size,
                               std::optional<double> line_size = std::nullopt) const {
    if (!line_size && !wraps_) line_size = cross_size_;
    std::optional<double> cross_size;
    if (line_size && is_stretched(box)) {
      cross_size = clamp_box_size(box, *line_size - get_component(box.margin.get_total(), cross_axis_), cross_axis_,
                                  cross_size_);
    }
    return {size_.width, size_.height, is_row_ ? main_size : cross_size, is_row_ ? cross_size : main_size, true};
  }

  FlexItem measure_item(Box& box) {
    resolve_edges(box, size_.width);
    WidthRange content;
    if (is_row_) {
      content = get_content_widths(context_, box) + box.get_frame().get_total().x;
    } else {
      lay_out_box(context_, box, make_constraints(box, std::nullopt));
      content = {box["height"].keyword_index >= 0 ? box.size.y : box.content_height + box.get_frame().get_total().y,
                 box.size.y};
    }
    const std::optional<double> preferred_size =
        resolve_box_size(box, is_row_ ? Name("width") : "height", main_axis_, main_size_);
    const double base_size =
        resolve_box_size(box, "flex-basis", main_axis_, main_size_).value_or(preferred_size.value_or(content.max));
    const bool has_automatic_minimum =
        box[is_row_ ? Name("min-width") : "min-height"].is_keyword("auto") && !box.clips_overflow();
    FlexItem item{&box, base_size,
                  has_automatic_minimum ? std::min(content.min, preferred_size.value_or(content.min)) : 0, 0,
                  get_component(box.margin.get_total(), main_axis_)};
    item.size = clamp_item_size(item, base_size);
    return item;
  }

  double clamp_item_size(const FlexItem& item, double size) const {
    return clamp_box_size(*item.box, std::max(size, item.min_size), main_axis_, main_size_);
  }

  double compute_line_length(std::span<const FlexItem> items) const {
    double length = -main_gap_;
    for (const FlexItem& item : items) length += item.size + item.margin + main_gap_;
    return length;
  }

  std::vector<FlexLine> break_lines(std::span<FlexItem> items) const {
    std::vector<FlexLine> lines;
    double length = 0;
    for (FlexItem& item : items) {
      length += main_gap_ + item.size + item.margin;
      if (lines.empty() || (wraps_ && main_size_ && length > *main_size_ + kLayoutTolerance)) {
        lines.push_back({{&item, 1}});
        length = item.size + item.margin;
      } else {
        lines.back().items = {lines.back().items.data(), &item + 1};
      }
    }
    return lines;
  }

  /// Grows or shrinks `items` to fill `main_size`. Each pass freezes the items that reach a limit.
  void resolve_flexible_lengths(std::span<FlexItem> items, double main_size) {
    const bool grows = compute_line_length(items) < main_size;
    const auto get_factor = [&](const FlexItem& item) {
      return (*item.box)[grows ? Name("flex-grow") : "flex-shrink"].get_number();
    };
    const auto get_weight = [&](const FlexItem& item) { return get_factor(item) * (grows ? 1 : item.base_size); };
    for (FlexItem& item : items) item.is_frozen = !(get_weight(item) > 0);
    for (std::size_t pass = 0; pass < items.size(); ++pass) {
      context_.budget.consume(*container_.element, 8 * items.size());
      double total_weight = 0, total_factor = 0, total_violation = 0;
      for (FlexItem& item : items) {
        if (item.is_frozen) continue;
        item.size = item.base_size;
        total_weight += get_weight(item);
        total_factor += get_factor(item);
      }
      const double free_space = (main_size - compute_line_length(items)) * std::min(total_factor, 1.0);
      const auto get_target = [&](const FlexItem& item) {
        return item.base_size + free_space * get_weight(item) / total_weight;
      };
      for (FlexItem& item : items) {
        if (item.is_frozen) continue;
        item.size = clamp_item_size(item, get_target(item));
        total_violation += item.size - get_target(item);
      }
      if (std::abs(total_violation) < kLayoutTolerance) return;
      for (FlexItem& item : items) item.is_frozen |= (item.size - get_target(item)) * total_violation > 0;
    }
  }

  void position_line(const FlexLine& line, double main_size, double cross_offset) {
    const auto has_auto_margin = [&](const FlexItem& item, bool is_at_end) {
      const int side = (is_row_ ? 3 : 0) + (is_at_end != is_reversed_ ? 2 : 0);
      return (*item.box)[Name("margin-top").get_side(side % 4)].is_keyword("auto");
    };
    double free_space = main_size - compute_line_length(line.items);
    int auto_margin_count = 0;
    for (const FlexItem& item : line.items)
      auto_margin_count += has_auto_margin(item, false) + has_auto_margin(item, true);
    const double auto_margin = auto_margin_count > 0 ? std::max(free_space, 0.0) / auto_margin_count : 0;
    free_space -= auto_margin * auto_margin_count;
    auto [offset, spacing] = distribute_space(get_justification(), free_space, line.items.size());
    for (const FlexItem& item : line.items) {
      Box& box = *item.box;
      const auto get_cross_space = [&] {
        return line.cross_size - get_component(box.get_margin_box_size(), cross_axis_);
      };
      if (is_stretched(box) && get_cross_space() > kLayoutTolerance)
        lay_out_box(context_, box, make_constraints(box, item.size, line.cross_size));
      const double cross =
          cross_offset + resolve_cross_auto_margins(box, get_cross_space())
                             .value_or(distribute_space(get_alignment(box), get_cross_space(), 1).offset);
      if (has_auto_margin(item, false)) offset += auto_margin;
      const double main = is_reversed_ ? main_size - offset - item.size - item.margin : offset;
      box.position =
          container_.get_content_origin() + box.margin.get_top_left() +
          to_point(main, is_cross_axis_reversed_ ? size_.width - cross - box.get_margin_box_size().x : cross);
      offset += item.size + item.margin + main_gap_ + spacing + (has_auto_margin(item, true) ? auto_margin : 0);
    }
  }

  ConversionContext& context_;
  Box& container_;
  ContentSize size_;
  bool is_row_ = is_row_container(container_);
  bool has_reverse_direction_ = container_["flex-direction"].text.ends_with("reverse");
  bool is_reversed_ = has_reverse_direction_ != (is_row_ && container_.is_right_to_left());
  bool is_cross_axis_reversed_ = !is_row_ && container_.is_right_to_left();
  bool wraps_ = container_["flex-wrap"].is_keyword("wrap");
  Axis main_axis_ = is_row_ ? Axis::kHorizontal : Axis::kVertical;
  Axis cross_axis_ = is_row_ ? Axis::kVertical : Axis::kHorizontal;
  std::optional<double> main_size_ = is_row_ ? size_.width : size_.height;
  std::optional<double> cross_size_ = is_row_ ? size_.height : size_.width;
  double main_gap_ = container_.resolve_length(is_row_ ? Name("column-gap") : "row-gap", main_size_).value_or(0);
  double cross_gap_ = container_.resolve_length(is_row_ ? Name("row-gap") : "column-gap", cross_size_).value_or(0);
};

}  // namespace

WidthRange compute_flex_widths(ConversionContext& context, Box& container) {
  WidthRange largest, sum;
  double gap = 0;
  for (Box& child : container.children) {
    if (!child.is_in_flow()) continue;
    const WidthRange widths = compute_width_contribution(context, child);
    largest.include(widths);
    sum = WidthRange{sum.min + widths.min, sum.max + widths.max} + gap;
    gap = container.resolve_length("column-gap", std::nullopt).value_or(0);
  }
  if (!is_row_container(container)) return largest;
  return {container["flex-wrap"].is_keyword("wrap") ? largest.min : sum.min, sum.max};
}

double lay_out_flex_items(ConversionContext& context, Box& container, const ContentSize& size) {
  return FlexLayout(context, container, size).lay_out_items();
}

}  // namespace kerf::svg
