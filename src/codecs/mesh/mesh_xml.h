// What the 3MF and AMF readers share. Functions throw `Error`.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include <pugixml.hpp>

#include "codecs/mesh/mesh_scene.h"

namespace kerf {

/// Parses `text` into `document`, and removes the namespace prefix of each element. `name` locates errors.
void parse_mesh_xml(pugi::xml_document& document, std::string_view text, const std::string& name);

/// Parses `text`, the value of the attribute or element `key`.
double parse_xml_number(const char* text, const char* key);
/// Like `parse_xml_number`, for an index in [0, `count`).
std::uint32_t parse_xml_index(const char* text, const char* key, std::size_t count);

/// Returns the transform from `unit` to millimeters. For an import, returns the identity and warns of another unit.
Affine make_unit_transform(std::string_view unit, const MeshReadOptions& options, WarningList& warnings);

enum class VolumeRole { kPart, kNegative, kOmitted };

/// Classifies the type of a volume in a PrusaSlicer or Bambu Studio project. Modifiers and support hints are omitted.
/// For an import, every volume is a part, with a warning.
VolumeRole get_volume_role(std::string_view type, const MeshReadOptions& options, WarningList& warnings);

/// Throws if expanding components or constellations has reached too many instances or too great a depth.
void check_instance_limits(std::size_t instance_count, int depth);

}  // namespace kerf
