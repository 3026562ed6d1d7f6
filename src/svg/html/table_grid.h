#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "kerf/path.h"

namespace kerf::svg {

struct Box;
struct ConversionContext;

/// The rows and columns that each cell of a table occupies. Ranges exclude their end.
struct TableGrid {
  struct Cell {
    Box* box;
    std::size_t row, end_row, column, end_column;
  };

  std::vector<Cell> cells;
  std::size_t column_count = 0;
  Point2 spacing;
};

/// Assigns the cells of `table` to slots, and resolves its borders if they collapse.
std::unique_ptr<TableGrid> build_table_grid(ConversionContext& context, Box& table);

}  // namespace kerf::svg
