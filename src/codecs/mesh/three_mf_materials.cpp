#include "codecs/mesh/three_mf_materials.h"

#include <algorithm>
#include <bit>
#include <charconv>
#include <format>

#include <glm/vec4.hpp>

#include "codecs/common/tokenizer.h"
#include "support/deadline.h"

namespace kerf {
namespace {

constexpr std::uint32_t kOpaqueAlphaBits = 0xff000000;

/// Parses "#RRGGBB" or "#RRGGBBAA".
std::uint32_t parse_hex_color(std::string_view text, WarningList& warnings) {
  std::uint32_t rgba = 0;
  const char* end = text.data() + text.size();
  if ((text.size() == 7 || text.size() == 9) && text[0] == '#' &&
      std::from_chars(text.data() + 1, end, rgba, 16).ptr == end) {
    // The least alpha keeps transparent black distinct from `kNoColor`.
    return std::byteswap(text.size() == 7 ? rgba << 8 | 255 : std::max(rgba, 1U));
  }
  warnings.add(std::format("the color '{:.40}' is not #RRGGBB or #RRGGBBAA, and is ignored", text));
  return kNoColor;
}

glm::dvec4 unpack_mesh_color(std::uint32_t color) {
  return glm::dvec4(color & 255, color >> 8 & 255, color >> 16 & 255, color >> 24) / 255.0;
}

std::vector<std::string_view> split_attribute(pugi::xml_node element, const char* key) {
  const Source source(element.attribute(key).value(), "");
  Tokenizer tokenizer(source);
  std::vector<std::string_view> tokens;
  // The limit bounds the work for each element of a group.
  constexpr std::size_t kMaxTokenCount = 64;
  for (std::string_view token; tokens.size() < kMaxTokenCount && !(token = tokenizer.read_token()).empty();)
    tokens.push_back(token);
  return tokens;
}

/// Returns the number at `index` of a list, whose missing elements are 0.
double get_list_number(const std::vector<std::string_view>& tokens, std::size_t index) {
  return index < tokens.size() ? parse_number_token(tokens[index]).value_or(0) : 0;
}

}  // namespace

void ThreeMfMaterials::read_groups(pugi::xml_node resources, WarningList& warnings) {
  for (const pugi::xml_node element : resources.children()) {
    Group group;
    for (const pugi::xml_node property : element.children()) {
      check_deadline();
      const std::string_view type = property.name();
      group.is_material |= type == "base" || type == "composite";
      if (type == "base") group.colors.push_back(parse_hex_color(property.attribute("displaycolor").value(), warnings));
      if (type == "color") group.colors.push_back(parse_hex_color(property.attribute("color").value(), warnings));
      if (type == "composite") group.colors.push_back(mix_composite(element, property, warnings));
      if (type == "multi") group.colors.push_back(blend_layers(element, property, warnings));
      if (type == "tex2coord") group.colors.push_back(kNoColor);
    }
    if (std::string_view(element.name()) == "texture2d")
      warnings.add(std::format("the texture '{:.200}' is not drawn", element.attribute("path").value()));
    if (!group.colors.empty()) groups_[element.attribute("id").value()] = std::move(group);
  }
}

std::uint32_t ThreeMfMaterials::get_color(std::string_view group_id, double index, WarningList& warnings) const {
  const auto group = groups_.find(group_id);
  if (group != groups_.end() && index >= 0 && index < group->second.colors.size())
    return group->second.colors[static_cast<std::size_t>(index)];
  warnings.add(std::format("the property group '{:.40}' has no property {}, so a color is missing", group_id, index));
  return kNoColor;
}

std::uint32_t ThreeMfMaterials::mix_composite(pugi::xml_node group, pugi::xml_node composite,
                                              WarningList& warnings) const {
  const auto indices = split_attribute(group, "matindices");
  const auto weights = split_attribute(composite, "values");
  glm::dvec4 sum(0);
  double total_weight = 0;
  for (std::size_t i = 0; i < indices.size(); ++i) {
    // The offset gives equal weights if all are 0.
    const double weight = get_list_number(weights, i) + 1e-12;
    sum +=
        weight * unpack_mesh_color(get_color(group.attribute("matid").value(), get_list_number(indices, i), warnings));
    total_weight += weight;
  }
  return total_weight > 0 ? pack_mesh_color(Vec3(sum) / total_weight, sum.w / total_weight) : kNoColor;
}

std::uint32_t ThreeMfMaterials::blend_layers(pugi::xml_node group, pugi::xml_node multi, WarningList& warnings) const {
  const auto group_ids = split_attribute(group, "pids");
  const auto methods = split_attribute(group, "blendmethods");
  const auto indices = split_attribute(multi, "pindices");
  std::uint32_t result = kNoColor;
  for (std::size_t i = 0; i < group_ids.size(); ++i) {
    const std::uint32_t color = get_color(group_ids[i], get_list_number(indices, i), warnings);
    if (color == kNoColor) continue;
    const glm::dvec4 layer = unpack_mesh_color(color);
    const Vec3 base(result == kNoColor ? layer : unpack_mesh_color(result));
    const bool multiplies = result != kNoColor && i <= methods.size() && methods[i - 1] == "multiply";
    result = pack_mesh_color(multiplies ? base * Vec3(layer) : glm::mix(base, Vec3(layer), layer.w));
  }
  return result;
}

TriangleColors ThreeMfMaterials::get_triangle_colors(pugi::xml_node triangle, pugi::xml_node object,
                                                     WarningList& warnings) const {
  if (groups_.empty()) return {};
  const pugi::xml_attribute first_index = triangle.attribute("p1");
  const char* object_group_id = object.attribute("pid").value();
  const std::string_view group_id =
      first_index ? triangle.attribute("pid").as_string(object_group_id) : object_group_id;
  if (group_id.empty()) return {};
  const unsigned default_index = first_index.as_uint(object.attribute("pindex").as_uint());
  const bool is_interpolated = first_index && triangle.attribute("p2") && triangle.attribute("p3");
  TriangleColors colors{};
  for (int k = 0; k < 3; ++k) {
    const unsigned index =
        k > 0 && is_interpolated ? triangle.attribute(k == 1 ? "p2" : "p3").as_uint() : default_index;
    colors[k] = get_color(group_id, index, warnings);
    if (colors[k] == kNoColor) return {};
    if (!groups_.at(group_id).is_material || colors[k] >> 24 <= 1) colors[k] |= kOpaqueAlphaBits;
  }
  return colors;
}

}  // namespace kerf
