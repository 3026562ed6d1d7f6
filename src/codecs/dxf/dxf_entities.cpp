#include "codecs/dxf/dxf_entities.h"

#include <array>
#include <cmath>
#include <format>

namespace kerf {

std::string_view DxfEntity::get_value(int code) const {
  const auto group = std::ranges::find(groups, code, [](const auto& pair) { return pair.first; });
  return group == groups.end() ? std::string_view() : group->second;
}

double DxfEntity::parse_number(std::string_view text) const {
  const Tokenizer tokenizer(*source);
  const double value = tokenizer.parse_number(text);
  if (!(std::abs(value) < 1e12)) tokenizer.throw_unexpected_token(text, "a number of magnitude below 1e12");
  return value;
}

double DxfEntity::get_number(int code, double default_value) const {
  const std::string_view text = get_value(code);
  return text.empty() ? default_value : parse_number(text);
}

bool DxfEntity::has_flag(int code, int flag) const {
  return (static_cast<std::int64_t>(get_number(code)) & flag) != 0;
}

Vec3 DxfEntity::get_point(int code, const Vec3& default_point) const {
  return {get_number(code, default_point.x), get_number(code + 10, default_point.y),
          get_number(code + 20, default_point.z)};
}

std::vector<Vec3> DxfEntity::get_all_points(int code) const {
  std::vector<Vec3> points;
  for (const auto& [group_code, text] : groups) {
    if (group_code == code) points.emplace_back(parse_number(text), 0, 0);
    if (!points.empty() && (group_code == code + 10 || group_code == code + 20))
      points.back()[(group_code - code) / 10] = parse_number(text);
  }
  return points;
}

std::vector<DxfEntity> read_dxf_entities(const Source& source) {
  std::string_view rest = source.text;
  const auto read_line = [&] {
    std::string_view line = {rest.begin(), std::ranges::find_if(rest, is_line_break)};
    rest.remove_prefix(line.size());
    rest.remove_prefix(rest.starts_with("\r\n") ? 2 : rest.empty() ? 0 : 1);
    line.remove_prefix(std::min(line.find_first_not_of(" \t"), line.size()));
    return line.substr(0, line.find_last_not_of(" \t") + 1);
  };
  if (rest.starts_with("AutoCAD Binary"))
    throw Error("binary DXF is not supported; save the file as text", {source.name});
  const Tokenizer tokenizer(source);
  std::vector<DxfEntity> entities{{"", &source}};
  while (rest.find_first_not_of(" \t\r\n") != std::string_view::npos && entities.back().type != "EOF") {
    const int code = static_cast<int>(tokenizer.parse_integer(read_line(), 9999));
    if (code == 0) {
      entities.push_back({read_line(), &source});
    } else {
      entities.back().groups.emplace_back(code, read_line());
    }
  }
  return entities;
}

double get_dxf_unit_length(std::span<const DxfEntity> entities) {
  constexpr double kSurveyInch = 100'000.0 / 3937;
  // Indexed by $INSUNITS: none, inch, foot, mile, mm, cm, m, km, microinch, mil, yard, angstrom, nm, micron, dm, dam,
  // hm, Gm, astronomical unit, light year, parsec, and the US survey foot, inch, yard and mile.
  constexpr auto kUnitLengths = std::to_array<double>({1,
                                                       25.4,
                                                       304.8,
                                                       1609344,
                                                       1,
                                                       10,
                                                       1e3,
                                                       1e6,
                                                       25.4e-6,
                                                       25.4e-3,
                                                       914.4,
                                                       1e-7,
                                                       1e-6,
                                                       1e-3,
                                                       100,
                                                       1e4,
                                                       1e5,
                                                       1e12,
                                                       1.495978707e14,
                                                       9.4607304725808e18,
                                                       3.0856775814913673e19,
                                                       12 * kSurveyInch,
                                                       kSurveyInch,
                                                       36 * kSurveyInch,
                                                       63360 * kSurveyInch});
  for (const DxfEntity& entity : entities) {
    if (entity.type != "SECTION") continue;
    for (std::size_t i = 0; i + 1 < entity.groups.size(); ++i) {
      if (entity.groups[i].second != "$INSUNITS") continue;
      const double unit = entity.parse_number(entity.groups[i + 1].second);
      return unit >= 0 && unit < kUnitLengths.size() ? kUnitLengths[static_cast<std::size_t>(unit)] : 1;
    }
  }
  return 1;
}

void check_dxf_segment_count(std::size_t segment_count) {
  if (segment_count > kMaxDxfSegmentCount)
    throw Error(std::format("the segment count of the drawing is over the limit of {}", kMaxDxfSegmentCount));
}

}  // namespace kerf
