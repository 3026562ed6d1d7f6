#include "scad/loader/customizer.h"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "kerf/parameter_sets.h"
#include "scad/syntax/printer.h"
#include "support/strings/ascii.h"
#include "support/strings/numbers.h"

namespace kerf::scad {
namespace {

constexpr std::size_t kMaxParameterListLength = 4;

/// The comments before the first `{`, by line number.
struct CustomizerComments {
  std::map<std::uint32_t, std::string_view> descriptions;
  std::map<std::uint32_t, std::string_view> annotations;
  std::map<std::uint32_t, std::string> groups{{0, "Parameters"}};
  std::uint32_t end_line = UINT32_MAX;
};

/// `/* [A] [B] */` names the group "A-B".
std::string parse_group_name(std::string_view comment) {
  std::string name;
  for (std::size_t open = 0; (open = comment.find('[', open)) != std::string_view::npos; ++open) {
    const std::size_t close = comment.find(']', open);
    if (close == std::string_view::npos) break;
    name.append(name.empty() ? "" : "-").append(trim_whitespace(comment.substr(open + 1, close - open - 1)));
    open = close;
  }
  return name;
}

CustomizerComments collect_comments(std::string_view source) {
  CustomizerComments comments;
  std::uint32_t line = 1;
  for (std::size_t offset = 0; offset < source.size() && source[offset] != '{';) {
    const std::string_view rest = source.substr(offset);
    std::size_t length = 1;
    if (rest.starts_with("//")) {
      length = std::min(rest.find('\n'), rest.size());
      const bool starts_line = offset == 0 || source[offset - 1] == '\n';
      (starts_line ? comments.descriptions : comments.annotations)[line] = trim_whitespace(rest.substr(2, length - 2));
    } else if (rest.starts_with("/*")) {
      length = std::min(rest.find("*/", 2), rest.size() - 2) + 2;
      const std::string group = rest.substr(0, length).contains('\n') ? "" : parse_group_name(rest.substr(0, length));
      if (!group.empty()) comments.groups[line] = group;
    } else if (rest.starts_with('"')) {
      while (length < rest.size() && rest[length] != '"') length += rest[length] == '\\' ? 2 : 1;
      ++length;
    }
    line += std::ranges::count(rest.substr(0, length), '\n');
    offset += length;
    comments.end_line = offset < source.size() ? line : UINT32_MAX;
  }
  return comments;
}

std::optional<double> parse_whole_number(std::string_view text) {
  text = trim_whitespace(text);
  double number = 0;
  const char* end = text.data() + text.size();
  return !text.empty() && read_number(text.data(), end, number) == end ? std::optional(number) : std::nullopt;
}

/// Splits at each `separator` outside quotes.
std::vector<std::string_view> split_fields(std::string_view text, char separator) {
  std::vector<std::string_view> fields;
  bool is_quoted = false;
  std::size_t start = 0;
  for (std::size_t index = 0; index <= text.size(); ++index) {
    if (index < text.size() && text[index] == '"') is_quoted = !is_quoted;
    if (index < text.size() && (is_quoted || text[index] != separator)) continue;
    fields.push_back(trim_whitespace(text.substr(start, index - start)));
    start = index + 1;
  }
  return fields;
}

std::string remove_quotes(std::string_view text) {
  return std::string(text.size() >= 2 && text.front() == '"' && text.back() == '"' ? text.substr(1, text.size() - 2)
                                                                                   : text);
}

void apply_choices(Parameter& parameter, std::span<const std::string_view> items) {
  const bool is_numeric = std::holds_alternative<double>(parameter.default_value);
  for (const std::string_view item : items) {
    const std::vector<std::string_view> fields = split_fields(item, ':');
    const std::optional<double> number = is_numeric ? parse_whole_number(fields[0]) : std::nullopt;
    parameter.choices.push_back(
        {number ? ParameterValue(*number) : remove_quotes(fields[0]), remove_quotes(fields.back())});
  }
  if (std::ranges::count(parameter.choices, parameter.default_value, &ParameterChoice::value) > 0) return;
  std::string label = is_numeric ? "" : std::get<std::string>(parameter.default_value);
  if (is_numeric) append_number(label, std::get<double>(parameter.default_value));
  parameter.choices.insert(parameter.choices.begin(), {parameter.default_value, label});
}

/// Widens the range to include the default value.
void apply_range(Parameter& parameter, std::span<const double> fields) {
  const auto* list = std::get_if<std::vector<double>>(&parameter.default_value);
  const std::vector<double> defaults = list != nullptr ? *list : std::vector{std::get<double>(parameter.default_value)};
  parameter.minimum = std::min(fields.size() > 1 ? fields.front() : 0, std::ranges::min(defaults));
  parameter.maximum = std::max(fields.back(), std::ranges::max(defaults));
  if (fields.size() == 3) parameter.step = fields[1];
}

void apply_annotation(Parameter& parameter, std::string_view annotation) {
  if (std::holds_alternative<bool>(parameter.default_value)) return;
  const bool is_string = std::holds_alternative<std::string>(parameter.default_value);
  if (const std::optional<double> number = parse_whole_number(annotation)) {
    if (is_string) parameter.max_length = static_cast<int>(std::clamp(*number, 0.0, 1e9));
    if (!is_string) parameter.step = number;
  }
  if (!annotation.starts_with('[') || !annotation.ends_with(']')) return;
  const std::vector<std::string_view> items = split_fields(annotation.substr(1, annotation.size() - 2), ',');
  const std::vector<std::string_view> fields = split_fields(items[0], ':');
  if (items.size() == 1 && fields.size() <= 3 &&
      std::ranges::all_of(fields, [](auto field) { return parse_whole_number(field).has_value(); })) {
    std::vector<double> numbers;
    numbers.reserve(fields.size());
    for (const std::string_view field : fields) numbers.push_back(parse_whole_number(field).value_or(0));
    if (!is_string) apply_range(parameter, numbers);
  } else if (!items[0].empty() && !std::holds_alternative<std::vector<double>>(parameter.default_value)) {
    apply_choices(parameter, items);
  }
}

std::optional<double> read_number_literal(const SyntaxNode& expression) {
  const bool is_negated = expression.kind == SyntaxKind::kNegate;
  const SyntaxNode& magnitude = is_negated ? expression.get_child(0) : expression;
  if (magnitude.kind != SyntaxKind::kNumber) return std::nullopt;
  return is_negated ? -magnitude.number : magnitude.number;
}

std::string format_exact_number(double number) {
  return std::isfinite(number) ? std::format("{}", number) : std::isnan(number) ? "0/0" : number > 0 ? "1/0" : "-1/0";
}

}  // namespace

std::optional<ParameterValue> read_literal_value(const SyntaxNode& expression) {
  if (expression.kind == SyntaxKind::kTrue || expression.kind == SyntaxKind::kFalse)
    return expression.kind == SyntaxKind::kTrue;
  if (expression.kind == SyntaxKind::kString) return std::string(expression.get_text());
  if (expression.kind == SyntaxKind::kNumberList)
    return std::vector(expression.numbers, expression.numbers + expression.size);
  if (expression.kind != SyntaxKind::kList) return read_number_literal(expression);
  std::vector<double> numbers;
  for (const SyntaxNode& element : expression) {
    const std::optional<double> number = read_number_literal(element);
    if (!number) return std::nullopt;
    numbers.push_back(*number);
  }
  return numbers;
}

std::vector<Parameter> find_parameters(const Program& program, std::string_view source) {
  CustomizerComments comments = collect_comments(source);
  std::vector<Parameter> parameters;
  SymbolMap<std::size_t> positions;
  for (const SyntaxNode& statement : *program.main_file->root) {
    const std::uint32_t line = statement.location.line;
    if (statement.kind != SyntaxKind::kAssignment || statement.location.file != program.main_file->file ||
        line >= comments.end_line)
      continue;
    const std::optional<ParameterValue> value = read_literal_value(statement.get_child(0));
    const auto* list = value ? std::get_if<std::vector<double>>(&*value) : nullptr;
    const std::string& group = std::prev(comments.groups.lower_bound(line))->second;
    if (!value || group == "Hidden" || (list != nullptr && (list->empty() || list->size() > kMaxParameterListLength)))
      continue;
    std::size_t& position = positions[statement.name];
    if (position == 0) parameters.resize(position = parameters.size() + 1);
    parameters[position - 1] = {std::string(statement.name.get_text()), group,
                                std::string(comments.descriptions[line - 1]), *value};
    apply_annotation(parameters[position - 1], comments.annotations[line]);
  }
  return parameters;
}

std::string format_assignments(const std::map<std::string, ParameterValue>& values) {
  std::string text;
  for (const auto& [name, value] : values) {
    const auto is_word_character = [](unsigned char c) { return c == '_' || (c < 0x80 && std::isalnum(c) != 0); };
    if (name.empty() || !std::ranges::all_of(name.substr(name[0] == '$' ? 1 : 0), is_word_character)) {
      throw Error(std::format("a parameter name must be an identifier, got '{}'", name));
    }
    text += name + " = " + format_parameter_value(value) + ";\n";
  }
  return text;
}

}  // namespace kerf::scad

std::string kerf::format_parameter_value(const ParameterValue& value) {
  if (const auto* flag = std::get_if<bool>(&value)) return *flag ? "true" : "false";
  if (const auto* number = std::get_if<double>(&value)) return scad::format_exact_number(*number);
  std::string text;
  if (const auto* list = std::get_if<std::vector<double>>(&value)) {
    for (const double element : *list) text += (text.empty() ? "" : ", ") + scad::format_exact_number(element);
    return '[' + text + ']';
  }
  scad::append_quoted(text, std::get<std::string>(value));
  return text;
}
