#include "svg/html/table_layout.h"

#include <algorithm>
#include <array>
#include <numeric>
#include <span>
#include <vector>

#include "svg/html/sizing.h"

namespace kerf::svg {
namespace {

double sum_sizes(std::span<const double> sizes) {
  return std::accumulate(sizes.begin(), sizes.end(), 0.0);
}

/// Grows `sizes` to a total of at least `total`, in proportion to `weights`, or equally if those are all zero.
void grow_sizes(std::span<double> sizes, double total, std::span<const double> weights) {
  const double excess = total - sum_sizes(sizes);
  const double total_weight = sum_sizes(weights);
  for (std::size_t i = 0; i < sizes.size() && excess > 0; ++i)
    sizes[i] += excess * (total_weight > 0 ? weights[i] / total_weight : 1 / static_cast<double>(sizes.size()));
}

/// Returns the start of each track, and then the end of the table.
std::vector<double> compute_track_offsets(std::span<const double> sizes, double spacing) {
  std::vector<double> offsets{spacing};
  for (const double size : sizes) offsets.push_back(offsets.back() + size + spacing);
  return offsets;
}

/// What the cells require of each column.
struct Columns {
  std::vector<double> min_widths, max_widths, fractions;
  std::vector<bool> has_fixed_width;
};

Columns measure_columns(ConversionContext& context, const TableGrid& grid) {
  const std::vector<double> zeros(grid.column_count);
  Columns columns{zeros, zeros, zeros, std::vector<bool>(grid.column_count)};
  std::vector<TableGrid::Cell> cells = grid.cells;
  // Cells with a fixed width come first, since the others do not widen their column beyond its min-content width.
  std::ranges::stable_sort(cells, {}, [](const TableGrid::Cell& cell) {
    return std::pair(cell.end_column - cell.column, !cell.box->resolve_length("width", std::nullopt));
  });
  for (const auto& [box, row, end_row, column, end_column] : cells) {
    const std::size_t span = end_column - column;
    context.budget.consume(*box->element, 8 * span);
    resolve_edges(*box, 0);
    WidthRange widths = get_content_widths(context, *box) + box->get_frame().get_total().x;
    const std::optional<double> width = resolve_box_size(*box, "width", Axis::kHorizontal, std::nullopt);
    if (width || (span == 1 && columns.has_fixed_width[column])) widths.max = std::max(widths.min, width.value_or(0));
    if (span == 1) {
      if (width) columns.has_fixed_width[column] = true;
      columns.fractions[column] = std::max(columns.fractions[column], (*box)["width"].length.fraction);
    }
    const std::span max_widths = std::span(columns.max_widths).subspan(column, span);
    const auto grow_columns = [&](std::span<double> sizes, double total) {
      const double inner_spacing = grid.spacing.x * static_cast<double>(span - 1);
      grow_sizes(sizes, clamp_box_size(*box, total, Axis::kHorizontal, std::nullopt) - inner_spacing, max_widths);
    };
    grow_columns(std::span(columns.min_widths).subspan(column, span), widths.min);
    grow_columns(max_widths, widths.max);
  }
  for (std::size_t i = 0; i < grid.column_count; ++i)
    columns.max_widths[i] = std::max(columns.max_widths[i], columns.min_widths[i]);
  return columns;
}

/// Interpolates between the sizing guesses of CSS: all columns start at their minimum, and then those with a
/// percentage, those with a fixed width and the others grow in turn.
std::vector<double> distribute_width(const Columns& columns, double total_width) {
  std::vector<double> widths = columns.min_widths;
  std::array<std::vector<double>, 3> targets_by_type;
  targets_by_type.fill(std::vector<double>(widths.size()));
  for (std::size_t i = 0; i < widths.size(); ++i) {
    const bool is_percentage = columns.fractions[i] > 0;
    targets_by_type[is_percentage                ? 0
                    : columns.has_fixed_width[i] ? 1
                                                 : 2][i] =
        is_percentage ? columns.fractions[i] * total_width : std::max(columns.max_widths[i], kLayoutTolerance);
  }
  std::vector<double> excess_weights(widths.size());
  for (const std::vector<double>& targets : targets_by_type) {
    std::vector<double> deficits(widths.size());
    for (std::size_t i = 0; i < widths.size(); ++i) deficits[i] = std::max(targets[i] - widths[i], 0.0);
    grow_sizes(widths, std::min(total_width, sum_sizes(widths) + sum_sizes(deficits)), deficits);
    if (sum_sizes(targets) > 0) excess_weights = targets;
  }
  grow_sizes(widths, total_width, excess_weights);
  return widths;
}

bool is_baseline_aligned(const Box& cell) {
  const Value& alignment = cell["vertical-align"];
  return !alignment.is_keyword("top") && !alignment.is_keyword("middle") && !alignment.is_keyword("bottom");
}

/// The height that the content of a cell needs, and its distance from the top of the row.
struct CellContent {
  double height, offset = 0;
};

std::vector<double> compute_row_heights(const Box& table, std::span<const CellContent> contents,
                                        std::optional<double> table_height) {
  const TableGrid& grid = *table.grid;
  std::vector<double> heights, weights;
  for (const Box& row : table.children) heights.push_back(row.resolve_length("height", table_height).value_or(0));
  std::vector<bool> has_fixed_height(heights.begin(), heights.end());
  for (const bool is_spanning : {false, true}) {
    for (std::size_t i = 0; i < grid.cells.size(); ++i) {
      const auto& [box, row, end_row, column, end_column] = grid.cells[i];
      if ((end_row - row > 1) != is_spanning) continue;
      const std::optional<double> height = resolve_box_size(*box, "height", Axis::kVertical, std::nullopt);
      if (height && !is_spanning) has_fixed_height[row] = true;
      const std::span rows = std::span(heights).subspan(row, end_row - row);
      const double inner_spacing = grid.spacing.y * static_cast<double>(rows.size() - 1);
      grow_sizes(rows, std::max(contents[i].offset + contents[i].height, height.value_or(0)) - inner_spacing, rows);
    }
  }
  for (std::size_t row = 0; row < heights.size(); ++row) weights.push_back(has_fixed_height[row] ? 0 : heights[row]);
  grow_sizes(heights, table_height.value_or(0) - grid.spacing.y * static_cast<double>(heights.size() + 1),
             sum_sizes(weights) > 0 ? weights : heights);
  return heights;
}

/// Moves the content of `cell` down by `offset`.
void shift_content(Box& cell, double offset) {
  for (Box& child : cell.children) child.position.y += offset;
  if (cell.first_baseline) *cell.first_baseline += offset;
  if (cell.last_baseline) *cell.last_baseline += offset;
}

double compute_total_spacing(const TableGrid& grid) {
  return grid.spacing.x * static_cast<double>(grid.column_count + 1);
}

}  // namespace

WidthRange compute_table_widths(ConversionContext& context, Box& table) {
  const Columns columns = measure_columns(context, *table.grid);
  return WidthRange{sum_sizes(columns.min_widths), sum_sizes(columns.max_widths)} + compute_total_spacing(*table.grid);
}

double lay_out_table(ConversionContext& context, Box& table, const ContentSize& size) {
  const TableGrid& grid = *table.grid;
  const std::vector<double> lefts = compute_track_offsets(
      distribute_width(measure_columns(context, grid), size.width - compute_total_spacing(grid)), grid.spacing.x);
  std::vector<CellContent> contents;
  std::vector<double> row_baselines(table.children.size());
  for (const auto& [box, row, end_row, column, end_column] : grid.cells) {
    lay_out_box(context, *box,
                {.containing_width = size.width, .width = lefts[end_column] - lefts[column] - grid.spacing.x});
    contents.push_back({box->size.y});
    if (is_baseline_aligned(*box)) row_baselines[row] = std::max(row_baselines[row], box->first_baseline.value_or(0));
  }
  for (std::size_t i = 0; i < grid.cells.size(); ++i) {
    const Box& cell = *grid.cells[i].box;
    if (is_baseline_aligned(cell) && cell.first_baseline)
      contents[i].offset = row_baselines[grid.cells[i].row] - *cell.first_baseline;
  }
  const std::vector<double> tops =
      compute_track_offsets(compute_row_heights(table, contents, size.height), grid.spacing.y);
  for (std::size_t row = 0; row < table.children.size(); ++row) {
    table.children[row].position = table.get_content_origin() + Point2{grid.spacing.x, tops[row]};
    table.children[row].size = {size.width - 2 * grid.spacing.x, tops[row + 1] - tops[row] - grid.spacing.y};
  }
  for (std::size_t i = 0; i < grid.cells.size(); ++i) {
    const auto& [box, row, end_row, column, end_column] = grid.cells[i];
    const double left = table.is_right_to_left() ? size.width - lefts[column] - box->size.x : lefts[column];
    box->position = {left - grid.spacing.x, 0};
    box->size.y = tops[end_row] - tops[row] - grid.spacing.y;
    const Value& alignment = (*box)["vertical-align"];
    const double fraction = alignment.is_keyword("middle") ? 0.5 : alignment.is_keyword("bottom") ? 1 : 0;
    shift_content(*box, contents[i].offset + (box->size.y - contents[i].height) * fraction);
  }
  if (!grid.cells.empty()) {
    const Box& row = table.children.front();
    table.first_baseline = table.last_baseline =
        row.position.y + (row_baselines[0] > 0 ? row_baselines[0] : row.size.y - grid.cells[0].box->get_frame().bottom);
  }
  return tops.back();
}

}  // namespace kerf::svg
