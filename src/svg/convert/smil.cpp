#include "svg/convert/smil.h"

#include <algorithm>
#include <cstdint>
#include <format>
#include <limits>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "support/strings/css_text.h"

namespace kerf::svg {
namespace {

/// Returns the start time in seconds, or `nullopt` if `begin` waits for the user. An animation that follows another
/// one starts last.
std::optional<double> parse_begin_seconds(std::string_view begin) {
  if (trim_whitespace(begin).empty()) return 0;
  for (const std::string_view item : split_top_level(begin, ";")) {
    if (const std::optional<Dimension> time = parse_dimension(item))
      return time->unit == "ms" ? time->value / 1000 : time->value;
    if (item.contains(".end") || item.contains(".begin")) return std::numeric_limits<double>::max();
  }
  return std::nullopt;
}

/// The animated values of one element, by attribute index.
using AnimatedValues = std::map<std::uint32_t, std::string>;

/// Replaces the attributes of `target`. A property is appended to `style`, since an animation overrides style sheets.
void replace_attributes(Document& document, NameTable& names, Element& target, AnimatedValues values) {
  std::string style(target["style"]);
  for (const auto& [index, value] : values) {
    const Name name = Name::from_index(index);
    if (name.is_property() && name != "transform") style.append(";").append(names.get_text(name)).append(":") += value;
  }
  values[to_index("style")] = std::move(style);
  std::vector<Attribute> attributes;
  for (const auto& [index, value] : values) {
    attributes.push_back(
        {document.arena.copy(value).data(), static_cast<std::uint32_t>(value.size()), Name::from_index(index)});
  }
  for (const Attribute& attribute : target.get_attributes()) {
    if (!values.contains(attribute.name.get_index())) attributes.push_back(attribute);
  }
  target.first_attribute = document.arena.copy<Attribute>(attributes).data();
  target.attribute_count = std::min<std::size_t>(attributes.size(), std::numeric_limits<std::uint16_t>::max());
}

}  // namespace

void apply_smil_animations(ResourceLoader& loader, Document& document, std::span<const Element* const> animations) {
  NameTable& names = loader.names;
  std::multimap<double, const Element*> by_begin_time;
  for (const Element* animation : animations) {
    if (const std::optional<double> seconds = parse_begin_seconds((*animation)[names["begin"]]))
      by_begin_time.emplace(*seconds, animation);
  }
  std::map<const Element*, AnimatedValues> values_by_target;
  for (const auto& [seconds, animation] : by_begin_time) {
    const auto get_attribute = [&](std::string_view name) { return trim_whitespace((*animation)[names[name]]); };
    const auto warn = [&](std::string_view problem) {
      loader.add_warning(
          *animation, std::format("the animation with <{}> is ignored: {}", loader.get_tag_name(*animation), problem));
    };
    const bool has_duration = !get_attribute("dur").empty() && get_attribute("dur") != "indefinite";
    // Several start times usually form a loop, as in `0s; last.end`.
    if (get_attribute("repeatCount") == "indefinite" || get_attribute("repeatDur") == "indefinite" ||
        (get_attribute("begin").contains(';') && get_attribute("begin").contains(".end"))) {
      warn("it never ends");
      continue;
    }
    const bool holds_value =
        has_duration || !get_attribute("end").empty() ? get_attribute("fill") == "freeze" : animation->name == "set";
    const std::string_view link = animation->get_href();
    const Element* target = link.empty() ? animation->get_parent() : document.find_by_id(link.substr(1));
    if (!holds_value || !target) continue;
    const std::vector<std::string_view> values = split_top_level(get_attribute("values"), ";");
    const std::string_view end_value = values.empty() ? get_attribute("to") : values.back();
    const bool is_transform = animation->name == "animateTransform";
    const bool is_additive = get_attribute("additive") == "sum";
    if (end_value.empty() || animation->name == "animateMotion" || (is_additive && !is_transform) ||
        get_attribute("accumulate") == "sum") {
      warn("motion paths and relative values are not supported");
      continue;
    }
    const Name name = names[get_attribute("attributeName")];
    std::string& value = values_by_target[target].try_emplace(name.get_index(), (*target)[name]).first->second;
    if (!is_additive) value.clear();
    const std::string_view type = get_attribute("type").empty() ? "translate" : get_attribute("type");
    value += is_transform ? std::format(" {}({})", type, end_value) : std::string(end_value);
  }
  for (auto& [target, values] : values_by_target)
    replace_attributes(document, names, document.elements[target - &document.get_root()], std::move(values));
}

}  // namespace kerf::svg
