// The reader of the 3D Manufacturing Format, with its production and materials extensions, and the volume types of
// PrusaSlicer and Bambu Studio projects.
#include <algorithm>
#include <array>
#include <format>
#include <map>
#include <optional>

#include "codecs/common/tokenizer.h"
#include "codecs/mesh/mesh_files.h"
#include "codecs/mesh/mesh_xml.h"
#include "codecs/mesh/three_mf_materials.h"
#include "codecs/mesh/zip.h"
#include "support/rethrow.h"

namespace kerf {
namespace {

/// Throws `Error` if `model` requires an extension that would change its geometry.
void check_required_extensions(pugi::xml_node model) {
  constexpr auto kSupportedExtensions =
      std::to_array<std::string_view>({"/core/", "/production/", "/material/", "/trianglesets/"});
  const Source source(model.attribute("requiredextensions").value(), "");
  Tokenizer tokenizer(source);
  for (std::string prefix; !(prefix = tokenizer.read_token()).empty();) {
    const std::string_view uri = model.attribute(("xmlns:" + prefix).c_str()).as_string(prefix.c_str());
    if (std::ranges::none_of(kSupportedExtensions, [&](std::string_view name) { return uri.contains(name); }))
      throw Error(std::format("the required 3MF extension '{:.200}' is not supported", uri));
  }
}

Affine read_3mf_transform(pugi::xml_node reference) {
  Affine transform;
  if (const pugi::xml_attribute attribute = reference.attribute("transform")) {
    Source source(attribute.value(), "");
    source.has_line_numbers = false;
    Tokenizer tokenizer(source);
    for (int column = 0; column < 4; ++column)
      (column < 3 ? transform.linear[column] : transform.translation) = tokenizer.read_point();
  }
  return transform;
}

class ThreeMfReader {
 public:
  ThreeMfReader(std::string_view bytes, const std::string& name, const MeshReadOptions& options)
      : archive_(bytes), name_(name), options_(options) {}

  MeshScene read_scene() && {
    root_ = &get_part(find_root_path());
    read_slicer_settings("/Metadata/Slic3r_PE_model.config", prusa_settings_);
    read_slicer_settings("/Metadata/model_settings.config", bambu_settings_);
    check_project_volumes();
    const pugi::xml_node model = root_->document.child("model");
    const Affine to_millimeters = make_unit_transform(model.attribute("unit").value(), options_, scene_.warnings);
    for (const pugi::xml_node item : model.child("build").children("item")) {
      scene_.objects.emplace_back();
      add_instance(read_reference(item, *root_), to_millimeters, false, 0);
    }
    return std::move(scene_);
  }

 private:
  struct Object;
  struct Part;

  /// A build item or a component.
  struct Reference {
    Object* object;
    Affine transform;
    VolumeRole role = VolumeRole::kPart;
  };

  /// The members after `part` are read on first use.
  struct Object {
    pugi::xml_node element;
    Part* part = nullptr;
    bool is_read = false;
    std::optional<std::uint32_t> mesh_index;
    std::optional<std::uint32_t> negative_mesh_index;
    std::vector<Reference> components;
  };

  /// A model part. Slicers store each object in a separate one.
  struct Part {
    std::string path;
    pugi::xml_document document;
    std::map<std::string_view, Object> objects;
    ThreeMfMaterials materials;
  };

  /// A slicer's settings for the objects of the root part.
  struct SlicerSettings {
    pugi::xml_document document;
    std::map<std::string_view, pugi::xml_node> objects;
  };

  bool parse_entry(std::string_view path, pugi::xml_document& document) {
    const std::optional<std::string> text = archive_.read_entry(ZipArchive::normalize_path(path));
    if (text) parse_mesh_xml(document, *text, std::format("{}{}{}", name_, path.starts_with('/') ? "" : "/", path));
    return text.has_value();
  }

  std::string find_root_path() {
    pugi::xml_document relationships;
    parse_entry("/_rels/.rels", relationships);
    for (const pugi::xml_node link : relationships.child("Relationships").children()) {
      if (std::string_view(link.attribute("Type").value()).ends_with("/3dmodel"))
        return link.attribute("Target").value();
    }
    return "/3D/3dmodel.model";
  }

  Part& get_part(std::string_view path) {
    const auto [entry, is_new] = parts_.try_emplace(ZipArchive::normalize_path(path));
    Part& part = entry->second;
    if (!is_new) return part;
    part.path = path;
    parse_entry(path, part.document);
    const pugi::xml_node model = part.document.child("model");
    if (!model) throw Error(std::format("the archive contains no 3D model at '{:.200}'", path));
    check_required_extensions(model);
    for (const pugi::xml_node object : model.child("resources").children("object"))
      part.objects[object.attribute("id").value()] = {object, &part};
    if (!options_.is_import) part.materials.read_groups(model.child("resources"), scene_.warnings);
    return part;
  }

  void read_slicer_settings(std::string_view path, SlicerSettings& settings) {
    try {
      parse_entry(path, settings.document);
    } catch (const Error& error) {
      rethrow_if_over_limit(error);
      scene_.warnings.add(std::format("the volume types in '{}' are ignored: {}", path, error.cause()));
      settings.document.reset();
    }
    for (const pugi::xml_node object : settings.document.child("config").children("object"))
      settings.objects[object.attribute("id").value()] = object;
  }

  /// PrusaSlicer 3 stores its volume types in a JSON file, which is not read.
  void check_project_volumes() {
    const std::string project = archive_.read_entry("/metadata/prusaslicer3_project.json").value_or("");
    for (const char* type : {"NegativeVolume", "ParameterModifier", "SupportBlocker", "SupportEnforcer"}) {
      if (project.contains(std::format("\"{}\"", type)))
        scene_.warnings.add(std::format("a PrusaSlicer 3 volume of type '{}' may be drawn as material", type));
    }
  }

  pugi::xml_node find_settings(const SlicerSettings& settings, const Object& object) const {
    const auto match = settings.objects.find(object.element.attribute("id").value());
    return object.part == root_ && match != settings.objects.end() ? match->second : pugi::xml_node();
  }

  Reference read_reference(pugi::xml_node element, Part& current_part) {
    Part* part = &current_part;
    for (const pugi::xml_attribute attribute : element.attributes()) {
      if (std::string_view(attribute.name()).ends_with(":path")) part = &get_part(attribute.value());
    }
    const char* id = element.attribute("objectid").value();
    const auto object = part->objects.find(id);
    if (object == part->objects.end()) throw Error(std::format("there is no object '{:.40}' in {}", id, part->path));
    return {&object->second, read_3mf_transform(element)};
  }

  /// Returns the role of each range of triangles that PrusaSlicer lists, by the index of its first triangle.
  std::map<std::size_t, VolumeRole> read_triangle_roles(const Object& object) {
    std::map<std::size_t, VolumeRole> roles{{0, VolumeRole::kPart}};
    for (const pugi::xml_node volume : find_settings(prusa_settings_, object).children("volume")) {
      const auto get_setting = [&](const char* key) {
        return volume.find_child_by_attribute("metadata", "key", key).attribute("value");
      };
      const char* type =
          get_setting("volume_type").as_string(get_setting("modifier").as_bool() ? "ParameterModifier" : "");
      roles[volume.attribute("firstid").as_uint()] = get_volume_role(type, options_, scene_.warnings);
      roles.try_emplace(std::size_t{volume.attribute("lastid").as_uint()} + 1, VolumeRole::kPart);
    }
    return roles;
  }

  void read_mesh(pugi::xml_node mesh, Object& object) {
    ColoredMesh part;
    for (const pugi::xml_node vertex : mesh.child("vertices").children("vertex")) {
      const auto read_coordinate = [&](const char* key) {
        return parse_xml_number(vertex.attribute(key).value(), key);
      };
      part.mesh.vertices.push_back({read_coordinate("x"), read_coordinate("y"), read_coordinate("z")});
    }
    ColoredMesh negative_part;
    const std::map<std::size_t, VolumeRole> roles = read_triangle_roles(object);
    std::size_t triangle_count = 0;
    for (const pugi::xml_node element : mesh.child("triangles").children("triangle")) {
      const auto read_index = [&](const char* key) {
        return parse_xml_index(element.attribute(key).value(), key, part.mesh.vertices.size());
      };
      const Triangle triangle{read_index("v1"), read_index("v2"), read_index("v3")};
      const VolumeRole role = std::prev(roles.upper_bound(triangle_count++))->second;
      if (role == VolumeRole::kNegative) negative_part.add_triangle(triangle, {});
      if (role != VolumeRole::kPart) continue;
      part.add_triangle(triangle, object.part->materials.get_triangle_colors(element, object.element, scene_.warnings));
      if (!options_.is_import && (element.attribute("paint_color") || element.attribute("slic3rpe:mmu_segmentation")))
        scene_.warnings.add("colors that were painted in a slicer are not drawn");
    }
    if (mesh.child("beamlattice")) scene_.warnings.add("beam lattices are not drawn");
    if (!negative_part.mesh.triangles.empty()) {
      negative_part.mesh.vertices = part.mesh.vertices;
      object.negative_mesh_index = scene_.add_mesh(std::move(negative_part));
    }
    object.mesh_index = scene_.add_mesh(std::move(part));
  }

  void read_components(pugi::xml_node components, Object& object) {
    // Bambu Studio lists the parts in the order of the components. Parts that share a mesh have the same id.
    std::multimap<std::string_view, std::string_view> part_types;
    for (const pugi::xml_node part : find_settings(bambu_settings_, object).children("part"))
      part_types.emplace(part.attribute("id").value(), part.attribute("subtype").value());
    for (const pugi::xml_node component : components.children("component")) {
      Reference& reference = object.components.emplace_back(read_reference(component, *object.part));
      const std::string_view id = component.attribute("objectid").value();
      if (const auto type = part_types.lower_bound(id); type != part_types.end() && type->first == id) {
        reference.role = get_volume_role(type->second, options_, scene_.warnings);
        part_types.erase(type);
      }
    }
  }

  void read_object(Object& object) {
    object.is_read = true;
    for (const pugi::xml_node child : object.element.children()) {
      const std::string_view type = child.name();
      if (type == "mesh") {
        read_mesh(child, object);
      } else if (type == "components") {
        read_components(child, object);
      } else if (type != "metadatagroup" && type != "alternatives" && !type.empty()) {
        scene_.warnings.add(std::format("<{:.40}> objects are not drawn", type));
      }
    }
  }

  /// Adds the meshes of `reference` to the last object of the scene.
  void add_instance(const Reference& reference, const Affine& parent_transform, bool is_negative, int depth) {
    check_instance_limits(++instance_count_, depth);
    if (reference.role == VolumeRole::kOmitted) return;
    is_negative |= reference.role == VolumeRole::kNegative;
    Object& object = *reference.object;
    if (!object.is_read) read_object(object);
    const Affine transform = parent_transform * reference.transform;
    auto& [parts, negative_parts] = scene_.objects.back();
    if (object.mesh_index) (is_negative ? negative_parts : parts).push_back({*object.mesh_index, transform});
    if (object.negative_mesh_index) negative_parts.push_back({*object.negative_mesh_index, transform});
    for (const Reference& component : object.components) add_instance(component, transform, is_negative, depth + 1);
  }

  ZipArchive archive_;
  const std::string& name_;
  const MeshReadOptions& options_;
  std::map<std::string, Part> parts_;
  Part* root_ = nullptr;
  SlicerSettings prusa_settings_;
  SlicerSettings bambu_settings_;
  MeshScene scene_;
  std::size_t instance_count_ = 0;
};

}  // namespace

MeshScene read_3mf(std::string_view bytes, const std::string& name, const MeshReadOptions& options) {
  return ThreeMfReader(bytes, name, options).read_scene();
}

}  // namespace kerf
