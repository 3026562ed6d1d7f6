#include "tracked_statement.h"

#include <algorithm>
#include <fstream>
#include <utility>
#include <vector>

namespace kerf::viewer {
namespace {

struct SourceLine {
  int number;
  int indentation;
  std::string text;
};

std::vector<SourceLine> read_source_lines(const std::string& file) {
  std::vector<SourceLine> lines;
  std::ifstream stream(file);
  for (std::string text; std::getline(stream, text);) {
    const std::size_t indentation = std::min(text.find_first_not_of(" \t"), text.size());
    lines.push_back({static_cast<int>(lines.size()) + 1, static_cast<int>(indentation), text.substr(indentation)});
  }
  return lines;
}

}  // namespace

TrackedStatement::TrackedStatement(SourceFrame statement) : statement_(std::move(statement)) {
  const std::vector<SourceLine> lines = read_source_lines(statement_.place.file);
  if (statement_.place.line < 1 || statement_.place.line > std::ssize(lines)) return;
  const auto line = lines.begin() + statement_.place.line - 1;
  line_text_ = line->text;
  indentation_ = line->indentation;
  match_index_ = std::ranges::count(lines.begin(), line, line_text_, &SourceLine::text);
  match_count_ = std::ranges::count(lines, line_text_, &SourceLine::text);
}

SourceFrame TrackedStatement::find_current_location() const {
  std::vector<SourceLine> matches = read_source_lines(statement_.place.file);
  std::erase_if(matches, [&](const SourceLine& line) { return line.text != line_text_; });
  SourceFrame statement = statement_;
  if (matches.empty() || matches.size() != match_count_) return statement;
  statement.place.line = matches[match_index_].number;
  statement.place.column += matches[match_index_].indentation - indentation_;
  return statement;
}

}  // namespace kerf::viewer
