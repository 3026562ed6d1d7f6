// The reader of the Additive Manufacturing File Format (ISO/ASTM 52915), plain or zipped.
#include <algorithm>
#include <array>
#include <format>
#include <map>
#include <set>

#include "codecs/common/tokenizer.h"
#include "codecs/mesh/mesh_files.h"
#include "codecs/mesh/mesh_xml.h"
#include "codecs/mesh/zip.h"
#include "math/points.h"

namespace kerf {
namespace {

class AmfReader {
 public:
  AmfReader(pugi::xml_node root, const MeshReadOptions& options) : root_(root), options_(options) {}

  MeshScene read_scene() && {
    for (const pugi::xml_node material : root_.children("material"))
      material_colors_[material.attribute("id").value()] = read_color(material, kNoColor);
    std::vector<std::pair<std::string_view, Definition>> definitions;
    std::set<std::string_view> instanced_ids;
    for (const pugi::xml_node object : root_.children("object"))
      definitions.emplace_back(object.attribute("id").value(), Definition{read_object(object)});
    for (const pugi::xml_node constellation : root_.children("constellation")) {
      if (options_.is_import) {
        scene_.warnings.add("constellations are ignored, as in OpenSCAD");
        break;
      }
      definitions.emplace_back(constellation.attribute("id").value(), Definition{{}, constellation});
      for (const pugi::xml_node instance : constellation.children("instance"))
        instanced_ids.insert(instance.attribute("objectid").value());
    }
    definitions_.insert(definitions.begin(), definitions.end());

    const Affine to_millimeters = make_unit_transform(root_.attribute("unit").value(), options_, scene_.warnings);
    // Whatever no constellation contains stands at the origin.
    for (const auto& [id, definition] : definitions) {
      if (!instanced_ids.contains(id)) add_instance(definition, to_millimeters, 0);
    }
    if (!definitions.empty() && instance_count_ == 0) throw Error("the constellations contain one another");
    return std::move(scene_);
  }

 private:
  /// An object with identity transforms, or a constellation.
  struct Definition {
    MeshObject object;
    pugi::xml_node constellation;
  };

  /// Returns the color of `element`, or `inherited_color`. Alpha is ignored: programs disagree on whether 0 is opaque.
  std::uint32_t read_color(pugi::xml_node element, std::uint32_t inherited_color) {
    const pugi::xml_node color = element.child("color");
    if (!color || options_.is_import) return inherited_color;
    const auto red = parse_number_token(color.child_value("r"));
    const auto green = parse_number_token(color.child_value("g"));
    const auto blue = parse_number_token(color.child_value("b"));
    if (red && green && blue) return pack_mesh_color({*red, *green, *blue});
    scene_.warnings.add("colors that are formulas are ignored");
    return inherited_color;
  }

  VolumeRole read_volume_role(pugi::xml_node volume) {
    const char* type = volume.find_child_by_attribute("metadata", "type", "slic3r.volume_type").child_value();
    if (*type == 0 && volume.find_child_by_attribute("metadata", "type", "slic3r.modifier").text().as_bool())
      type = "ParameterModifier";
    return get_volume_role(type, options_, scene_.warnings);
  }

  void read_volume(pugi::xml_node volume, std::uint32_t object_color, std::span<const std::uint32_t> vertex_colors,
                   ColoredMesh& result) {
    const std::uint32_t volume_color = read_color(
        volume, object_color != kNoColor ? object_color : material_colors_[volume.attribute("materialid").value()]);
    constexpr std::array kKeys{"v1", "v2", "v3"};
    for (const pugi::xml_node element : volume.children("triangle")) {
      const std::uint32_t face_color = read_color(element, kNoColor);
      Triangle triangle{};
      TriangleColors colors{};
      for (int k = 0; k < 3; ++k) {
        triangle[k] = parse_xml_index(element.child_value(kKeys[k]), kKeys[k], vertex_colors.size());
        const std::uint32_t vertex_color = vertex_colors[triangle[k]];
        colors[k] = face_color != kNoColor ? face_color : vertex_color != kNoColor ? vertex_color : volume_color;
      }
      result.add_triangle(triangle, std::ranges::count(colors, kNoColor) > 0 ? TriangleColors{} : colors);
      if (!options_.is_import && (element.child("texmap") || element.child("map")))
        scene_.warnings.add("textures are not drawn");
    }
  }

  MeshObject read_object(pugi::xml_node element) {
    const pugi::xml_node vertex_list = element.child("mesh").child("vertices");
    bool is_curved = !vertex_list.child("edge").empty();
    ColoredMesh part;
    std::vector<std::uint32_t> vertex_colors;
    for (const pugi::xml_node vertex : vertex_list.children("vertex")) {
      const auto read_coordinate = [coordinates = vertex.child("coordinates")](const char* key) {
        return parse_xml_number(coordinates.child_value(key), key);
      };
      part.mesh.vertices.push_back({read_coordinate("x"), read_coordinate("y"), read_coordinate("z")});
      vertex_colors.push_back(read_color(vertex, kNoColor));
      is_curved |= !vertex.child("normal").empty();
    }
    if (is_curved) scene_.warnings.add("curved triangles are drawn flat");

    ColoredMesh negative_part;
    const std::uint32_t object_color = read_color(element, kNoColor);
    for (const pugi::xml_node volume : element.child("mesh").children("volume")) {
      if (const VolumeRole role = read_volume_role(volume); role != VolumeRole::kOmitted)
        read_volume(volume, object_color, vertex_colors, role == VolumeRole::kPart ? part : negative_part);
    }
    MeshObject object;
    if (!negative_part.mesh.triangles.empty()) {
      negative_part.mesh.vertices = part.mesh.vertices;
      object.negative_parts.push_back({scene_.add_mesh(std::move(negative_part))});
    }
    object.parts.push_back({scene_.add_mesh(std::move(part))});
    return object;
  }

  static Affine read_instance_transform(pugi::xml_node instance) {
    const auto read_vector = [&](const std::string& prefix, double default_value) {
      Vec3 vector(default_value);
      for (int axis = 0; axis < 3; ++axis) {
        const std::string key = prefix + "xyz"[axis];
        if (instance.child(key.c_str()))
          vector[axis] = parse_xml_number(instance.child_value(key.c_str()), key.c_str());
        if (!is_finite(vector)) throw Error(std::format("'{}' must be finite, got {}", key, vector[axis]));
      }
      return vector;
    };
    // Scale and mirror factors are PrusaSlicer's extension.
    return Affine{make_rotation_matrix(to_point(read_vector("r", 0))), read_vector("delta", 0)} *
           Affine::from_scale(read_vector("scale", 1) * read_vector("mirror", 1));
  }

  void add_instance(const Definition& definition, const Affine& transform, int depth) {
    check_instance_limits(++instance_count_, depth);
    if (!definition.constellation) {
      MeshObject& object = scene_.objects.emplace_back(definition.object);
      for (MeshInstance& part : object.parts) part.transform = transform;
      for (MeshInstance& part : object.negative_parts) part.transform = transform;
    }
    for (const pugi::xml_node instance : definition.constellation.children("instance")) {
      const char* id = instance.attribute("objectid").value();
      const auto child = definitions_.find(id);
      if (child == definitions_.end()) throw Error(std::format("there is no object or constellation '{:.40}'", id));
      add_instance(child->second, transform * read_instance_transform(instance), depth + 1);
    }
  }

  pugi::xml_node root_;
  const MeshReadOptions& options_;
  MeshScene scene_;
  std::map<std::string_view, std::uint32_t> material_colors_;
  std::map<std::string_view, Definition> definitions_;
  std::size_t instance_count_ = 0;
};

/// Parses the first entry with the extension ".amf", or else the first entry.
void parse_zipped_amf(pugi::xml_document& document, std::string_view bytes, const std::string& name) {
  ZipArchive archive(bytes);
  std::string selected_path;
  for (const auto& [path, index] : archive.get_entries()) {
    if (path.starts_with("/__macosx")) continue;
    if (selected_path.empty() || (path.ends_with(".amf") && !selected_path.ends_with(".amf"))) selected_path = path;
  }
  if (const auto text = archive.read_entry(selected_path)) parse_mesh_xml(document, *text, name + selected_path);
}

}  // namespace

MeshScene read_amf(std::string_view bytes, const std::string& name, const MeshReadOptions& options) {
  pugi::xml_document document;
  (is_zip(bytes) ? parse_zipped_amf : parse_mesh_xml)(document, bytes, name);
  if (!document.child("amf")) throw Error("there is no <amf> element");
  return AmfReader(document.child("amf"), options).read_scene();
}

}  // namespace kerf
