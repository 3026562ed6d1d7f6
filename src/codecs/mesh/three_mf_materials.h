#pragma once

#include <cstdint>
#include <map>
#include <string_view>
#include <vector>

#include <pugixml.hpp>

#include "codecs/mesh/mesh_scene.h"

namespace kerf {

/// The display colors of the property groups in one model part of a 3MF file.
class ThreeMfMaterials {
 public:
  /// Reads the groups among the children of `resources`, whose document must outlive this object.
  void read_groups(pugi::xml_node resources, WarningList& warnings);

  /// Returns the colors of a `triangle` element of `object`. Invalid references give no color, with a warning.
  TriangleColors get_triangle_colors(pugi::xml_node triangle, pugi::xml_node object, WarningList& warnings) const;

 private:
  std::uint32_t get_color(std::string_view group_id, double index, WarningList& warnings) const;
  std::uint32_t mix_composite(pugi::xml_node group, pugi::xml_node composite, WarningList& warnings) const;
  std::uint32_t blend_layers(pugi::xml_node group, pugi::xml_node multi, WarningList& warnings) const;

  struct Group {
    /// `kNoColor` for texture coordinates. An alpha of 0 is kept, for blending.
    std::vector<std::uint32_t> colors;
    /// Whether alpha is the object's translucency, and not the weight of a layer.
    bool is_material = false;
  };
  std::map<std::string_view, Group> groups_;
};

}  // namespace kerf
