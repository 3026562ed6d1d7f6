#include "codecs/mesh/mesh_xml.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <format>
#include <utility>

#include "codecs/common/tokenizer.h"
#include "support/deadline.h"
#include "support/strings/ascii.h"

namespace kerf {
namespace {

struct PrefixRemover : pugi::xml_tree_walker {
  bool for_each(pugi::xml_node& node) override {
    if (const char* colon = std::strchr(node.name(), ':')) node.set_name(std::string(colon + 1).c_str());
    return true;
  }
};

}  // namespace

void parse_mesh_xml(pugi::xml_document& document, std::string_view text, const std::string& name) {
  const auto result = document.load_buffer(text.data(), text.size(),
                                           pugi::parse_default | pugi::parse_trim_pcdata | pugi::parse_wnorm_attribute);
  if (result.status == pugi::status_out_of_memory) throw std::bad_alloc();
  if (!result) {
    Source source(text, name);
    // pugixml's offset is into its own UTF-8 copy of the text, and includes any byte order mark.
    source.has_line_numbers = result.encoding == pugi::encoding_utf8;
    const char* position =
        std::max(text.data() + std::min<std::size_t>(result.offset, text.size()), source.text.data());
    throw Error(std::format("bad XML: {}", result.description()), source.get_location(position));
  }
  PrefixRemover prefix_remover;
  document.traverse(prefix_remover);
}

double parse_xml_number(const char* text, const char* key) {
  const std::optional<double> value = parse_number_token(text);
  if (!value) throw Error(std::format("expected a number for '{}', found '{:.40}'", key, text));
  return *value;
}

std::uint32_t parse_xml_index(const char* text, const char* key, std::size_t count) {
  const double index = parse_xml_number(text, key);
  if (!(index >= 0 && index < count))
    throw Error(std::format("the index '{}' must be in [0, {}), got {}", key, count, index));
  return static_cast<std::uint32_t>(index);
}

Affine make_unit_transform(std::string_view unit, const MeshReadOptions& options, WarningList& warnings) {
  using Unit = std::pair<std::string_view, double>;
  constexpr auto kUnits = std::to_array<Unit>({{"", 1},
                                               {"millimeter", 1},
                                               {"micron", 0.001},
                                               {"micrometer", 0.001},
                                               {"centimeter", 10},
                                               {"meter", 1000},
                                               {"inch", 25.4},
                                               {"foot", 304.8},
                                               {"feet", 304.8}});
  const auto match = std::ranges::find(kUnits, to_lower_case(unit), &Unit::first);
  if (match == kUnits.end()) {
    warnings.add(std::format("the unit '{:.40}' is unknown, so lengths are taken as millimeters", unit));
  } else if (!options.is_import) {
    return Affine::from_scale(Vec3(match->second));
  } else if (match->second != 1) {
    warnings.add(
        std::format("the unit '{}' is ignored, as in OpenSCAD; scale by {} for millimeters", unit, match->second));
  }
  return {};
}

VolumeRole get_volume_role(std::string_view type, const MeshReadOptions& options, WarningList& warnings) {
  constexpr auto kOmittedTypes =
      std::to_array<std::string_view>({"ParameterModifier", "SupportEnforcer", "SupportBlocker", "modifier_part",
                                       "support_enforcer", "support_blocker"});
  const bool is_negative = type == "NegativeVolume" || type == "negative_part";
  if (!is_negative && std::ranges::count(kOmittedTypes, type) == 0) return VolumeRole::kPart;
  if (!options.is_import) return is_negative ? VolumeRole::kNegative : VolumeRole::kOmitted;
  warnings.add(std::format("a slicer's volume of type '{}' is imported as material, as in OpenSCAD", type));
  return VolumeRole::kPart;
}

void check_instance_limits(std::size_t instance_count, int depth) {
  check_deadline();
  const auto check_count = [](std::size_t count, std::size_t limit, std::string_view plural_noun) {
    if (count > limit)
      throw Error(std::format("the components expand to {} {}, over the limit of {}", count, plural_noun, limit));
  };
  check_count(depth, kMaxInstanceDepth, "levels");
  check_count(instance_count, kMaxMeshInstanceCount, "objects");
}

}  // namespace kerf
