#include "svg/html/table_grid.h"

#include <algorithm>
#include <span>
#include <string_view>

#include "svg/html/box.h"

namespace kerf::svg {
namespace {

/// The limit of `colspan` in HTML.
constexpr std::size_t kMaxColumnSpan = 1000;

/// Each grid line takes the widest border along it, and the boxes on both sides get half.
void collapse_borders(Box& table, const TableGrid& grid) {
  const std::size_t row_count = table.children.size();
  std::vector<double> row_lines(row_count + 1), column_lines(grid.column_count + 1);
  std::vector<TableGrid::Cell> areas = grid.cells;
  areas.push_back({&table, 0, row_count, 0, grid.column_count});
  for (std::size_t row = 0; row < row_count; ++row)
    areas.push_back({&table.children[row], row, row + 1, 0, grid.column_count});
  const auto get_line = [&](const TableGrid::Cell& area, int side) -> double& {
    return side % 2 == 0 ? row_lines[side == 0 ? area.row : area.end_row]
                         : column_lines[side == 1 ? area.end_column : area.column];
  };
  for (const TableGrid::Cell& area : areas) {
    const Insets border = area.box->resolve_border();
    for (int side = 0; side < 4; ++side) get_line(area, side) = std::max(get_line(area, side), border[side]);
  }
  for (const TableGrid::Cell& area : areas) {
    area.box->border = Insets::generate([&](int side) { return get_line(area, side) / 2; });
    area.box->has_collapsed_borders = true;
  }
}

}  // namespace

std::unique_ptr<TableGrid> build_table_grid(ConversionContext& context, Box& table) {
  auto grid = std::make_unique<TableGrid>();
  const std::size_t row_count = table.children.size();
  std::vector<std::size_t> first_free_rows;
  for (std::size_t row = 0; row < row_count; ++row) {
    std::size_t column = 0;
    for (Box& cell : table.children[row].children) {
      const auto parse_span = [&](std::string_view name, std::size_t max_span) {
        const bool is_anonymous = cell.element == table.children[row].element;
        const double span =
            is_anonymous ? 1 : parse_unitless_number((*cell.element)[context.loader.names[name]]).value_or(1);
        if (span == 0 && name == "rowspan") return max_span;
        return static_cast<std::size_t>(std::clamp(span, 1.0, static_cast<double>(max_span)));
      };
      while (column < first_free_rows.size() && first_free_rows[column] > row) ++column;
      const TableGrid::Cell& area = grid->cells.emplace_back(&cell, row, row + parse_span("rowspan", row_count - row),
                                                             column, column + parse_span("colspan", kMaxColumnSpan));
      context.budget.consume(*cell.element, 8 * (area.end_row - row + area.end_column - column));
      grid->column_count = std::max(grid->column_count, area.end_column);
      first_free_rows.resize(grid->column_count);
      for (; column < area.end_column; ++column) first_free_rows[column] = area.end_row;
    }
    context.budget.consume(*table.element, column);
  }
  if (table["border-collapse"].is_keyword("collapse")) {
    collapse_borders(table, *grid);
  } else if (!grid->cells.empty()) {
    const std::span<const Length> spacing = table["border-spacing"].lengths;
    const double font_size = table.style->get_font_size();
    grid->spacing = {spacing.front().resolve(0, font_size), spacing.back().resolve(0, font_size)};
  }
  return grid;
}

}  // namespace kerf::svg
