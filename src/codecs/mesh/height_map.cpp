#include "codecs/mesh/height_map.h"

#include <algorithm>
#include <array>
#include <format>
#include <span>

#include "codecs/common/tokenizer.h"
#include "codecs/image/png_reader.h"
#include "support/rethrow.h"
#include "support/strings/ascii.h"

namespace kerf {
namespace {

constexpr std::size_t kMaxHeightSampleCount = 50'000'000;

void check_height_field_size(std::size_t column_count, std::size_t row_count, const std::string& name) {
  if (column_count * row_count > kMaxHeightSampleCount) {
    throw Error(
        std::format("{} by {} heights are over the limit of {}", column_count, row_count, kMaxHeightSampleCount),
        {name});
  }
}

HeightField make_zero_height_field(std::size_t column_count, std::size_t row_count, const std::string& name) {
  check_height_field_size(column_count, row_count, name);
  return {static_cast<std::uint32_t>(column_count), static_cast<std::uint32_t>(row_count),
          std::vector<double>(column_count * row_count)};
}

HeightField read_png_heights(std::string_view bytes, const std::string& name) {
  PngReader png(bytes);
  HeightField field = make_zero_height_field(png.get_width(), png.get_height(), name);
  std::vector<std::array<std::uint16_t, 4>> pixels(field.heights.size());
  png.read_pixels(std::as_writable_bytes(std::span(pixels)), 16);
  for (std::size_t i = 0; i < pixels.size(); ++i) {
    const auto& [red, green, blue, alpha] = pixels[i];
    const std::size_t row = field.row_count - 1 - i / field.column_count;
    field.heights[row * field.column_count + i % field.column_count] =
        (0.2126 * red + 0.7152 * green + 0.0722 * blue) / 65535;
  }
  return field;
}

/// Returns whether `comment`, which starts with `#`, is the error value of a spreadsheet cell.
bool is_spreadsheet_error(std::string_view comment) {
  const std::string_view token = comment.substr(0, comment.find_first_of(kWhitespace));
  // Localized forms, such as #NV and #WERT!, are included.
  const auto is_error_character = [](char c) { return (c >= 'A' && c <= 'Z') || c == '/' || c == '0'; };
  return token == "#N/A" || token == "#NA" || token == "#NV" || token == "#N/D" ||
         (token.size() > 3 && (token.ends_with('!') || token.ends_with('?')) &&
          std::ranges::all_of(token.substr(1, token.size() - 2), is_error_character));
}

struct HeightRow {
  std::vector<double> heights;
  /// The number of tabs before each height. Rows that differ in these have empty cells.
  std::vector<std::size_t> tab_counts;
};

/// Reads the `line` of the tokenizer's text.
HeightRow read_height_row(Tokenizer& tokenizer, std::string_view line) {
  if (const std::size_t comment = line.find('#');
      comment != std::string_view::npos && is_spreadsheet_error(line.substr(comment)))
    tokenizer.throw_unexpected_token(line.substr(comment, line.find_first_of(kWhitespace, comment) - comment),
                                     "a number");
  HeightRow row;
  const char* gap = line.data();
  tokenizer.seek(gap);
  for (std::string_view token; !(token = tokenizer.read_token_on_line()).empty(); gap = token.data()) {
    if (!is_finite(Vec3(row.heights.emplace_back(tokenizer.parse_number(token)))))
      tokenizer.throw_unexpected_token(token, "a finite number");
    row.tab_counts.push_back(std::count(gap, token.data(), '\t'));
  }
  return row;
}

HeightMap read_height_table(const Source& source, std::vector<std::string>& warnings) {
  Tokenizer tokenizer(source);
  std::vector<std::vector<double>> rows;
  std::vector<std::size_t> first_tab_counts;
  std::size_t column_count = 0;
  bool is_regular = true;
  for (std::string_view rest = source.text; !rest.empty();) {
    const std::string_view line(rest.begin(), std::ranges::find_if(rest, is_line_break));
    rest.remove_prefix(std::min(line.size() + 1, rest.size()));
    auto [heights, tab_counts] = read_height_row(tokenizer, line);
    if (heights.empty() && (rows.empty() || line.contains('#') || !line.contains('\t'))) continue;
    if (rows.empty()) first_tab_counts = tab_counts;
    if (is_regular && tab_counts != first_tab_counts) {
      is_regular = false;
      const std::string problem =
          heights.size() == column_count
              ? "has its tabs in other positions than the first row"
              : std::format("has {} numbers, but the first row has {}", heights.size(), column_count);
      warnings.push_back(
          std::format("line {} of '{}' {}: empty cells are skipped, and short rows are padded with zeros",
                      source.get_location(line.data()).line, source.name, problem));
    }
    if (heights.empty()) continue;
    column_count = std::max(column_count, rows.emplace_back(std::move(heights)).size());
    check_height_field_size(column_count, rows.size(), source.name);
  }
  HeightMap map{make_zero_height_field(column_count, rows.size(), source.name)};
  for (std::size_t y = 0; y < rows.size(); ++y) {
    std::ranges::copy(rows[y], &map.field.heights[y * column_count]);
    map.min_value = std::min(map.min_value, std::ranges::min(rows[y]));
  }
  return map;
}

}  // namespace

HeightMap read_height_map(const std::filesystem::path& file, std::vector<std::string>& warnings) {
  const std::string bytes = read_file(file);
  if (!PngReader::has_signature(bytes))
    return read_height_table(Source(validate_text_encoding(bytes, file.string()), file.string()), warnings);
  try {
    return {read_png_heights(bytes, file.string()), true};
  } catch (const Error& error) {
    rethrow_with_context(error, error.cause(), {file.string()});
  }
}

}  // namespace kerf
