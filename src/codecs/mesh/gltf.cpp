// The reader of glTF 2.0: the default scene in its rest pose, with base colors.
#include <algorithm>
#include <array>
#include <cmath>
#include <format>

#include <optional>
#include <set>
#include <tuple>

#include <glm/gtc/quaternion.hpp>

#include "codecs/mesh/gltf_document.h"
#include "codecs/mesh/mesh_files.h"
#include "color/color_spaces.h"
#include "support/deadline.h"
#include "support/memory/huge_page_allocator.h"
#include "support/size_limits.h"

namespace kerf {
namespace {

/// From meters with +y up and the front facing +z, to millimeters with +z up and the front facing -y.
const Affine kGltfToModel{{1000, 0, 0, 0, 0, 1000, 0, -1000, 0}};

enum GltfMode : std::uint8_t { kGltfTriangles = 4, kGltfTriangleStrip = 5, kGltfTriangleFan = 6 };

void check_gltf_extensions(const Json& root) {
  // Extensions of materials, textures, lights and animations leave geometry and base colors unchanged.
  constexpr auto kSupportedPrefixes = std::to_array<std::string_view>(
      {"KHR_mesh_quantization", "EXT_mesh_gpu_instancing", "KHR_node_visibility", "KHR_materials_", "KHR_texture_",
       "EXT_texture_", "KHR_lights_", "EXT_lights_", "KHR_animation_"});
  for (const Json& extension : get_optional(root, "extensionsRequired")) {
    const auto& name = extension.get_ref<const std::string&>();
    if (std::ranges::none_of(kSupportedPrefixes, [&](std::string_view prefix) { return name.starts_with(prefix); }))
      throw Error(std::format("the required glTF extension '{:.80}' is not supported", name));
  }
}

const Json& get_extension(const Json& object, const char* name) {
  return get_optional(get_optional(object, "extensions"), name);
}

/// Returns the array `key` of `object`, or `values` if there is none.
template <std::size_t kSize>
std::array<double, kSize> get_numbers(const Json& object, const char* key, std::array<double, kSize> values) {
  const Json& array = get_optional(object, key);
  for (std::size_t i = 0; i < kSize && !array.is_null(); ++i) values[i] = array.at(i).get<double>();
  return values;
}

Vec3 load_vec3(const double* numbers) {
  return {numbers[0], numbers[1], numbers[2]};
}

Affine load_column_major_matrix(const double* numbers) {
  return {{load_vec3(numbers), load_vec3(numbers + 4), load_vec3(numbers + 8)}, load_vec3(numbers + 12)};
}

/// `rotation` is a quaternion: x, y, z and w.
Affine compose_transform(const double* translation, const double* rotation, const double* scale) {
  const glm::dquat quaternion = glm::normalize(glm::dquat(rotation[3], load_vec3(rotation)));
  return Affine{glm::mat3_cast(quaternion), load_vec3(translation)} * Affine::from_scale(load_vec3(scale));
}

constexpr std::array<double, 3> kDefaultTranslation{0, 0, 0};
constexpr std::array<double, 4> kDefaultRotation{0, 0, 0, 1};
constexpr std::array<double, 3> kDefaultScale{1, 1, 1};

Affine read_node_transform(const Json& node) {
  if (node.contains("matrix")) return load_column_major_matrix(get_numbers<16>(node, "matrix", {}).data());
  return compose_transform(get_numbers(node, "translation", kDefaultTranslation).data(),
                           get_numbers(node, "rotation", kDefaultRotation).data(),
                           get_numbers(node, "scale", kDefaultScale).data());
}

struct GltfMaterial {
  /// Linear RGB and alpha. Unset if the material has no color apart from a texture.
  std::optional<std::array<double, 4>> factor;
  bool is_blended = false;
  /// A face with a lower alpha is invisible.
  double alpha_cutoff = 0;

  /// Returns the packed product of `factor` and the linear `vertex_color`, or `kNoColor` if it is invisible.
  std::uint32_t compute_color(const double* vertex_color) const {
    std::array<double, 4> color = factor.value_or(std::array<double, 4>{1, 1, 1, 1});
    for (int k = 0; k < 4 && vertex_color != nullptr; ++k) color[k] *= vertex_color[k];
    if (std::max(color[3], 0.0) < alpha_cutoff) return kNoColor;
    const Channels srgb = to_srgb("srgb-linear", {color[0], color[1], color[2]}).value_or(Channels{});
    return pack_mesh_color(load_vec3(srgb.data()), is_blended ? color[3] : 1);
  }
};

class GltfReader {
 public:
  GltfReader(std::string_view bytes, const MeshReadOptions& options) : document_(bytes, options) {}

  MeshScene read_scene() && {
    check_gltf_extensions(document_.get_root());
    scene_.is_binary = true;
    scene_.objects.emplace_back();
    for (const Json* node : traverse_nodes()) add_node(*node);
    return std::move(scene_);
  }

 private:
  /// Returns the nodes of the default scene, or else all nodes without a parent.
  std::vector<const Json*> find_root_nodes() const {
    const Json& root = document_.get_root();
    std::vector<const Json*> nodes;
    if (!get_optional(root, "scenes").empty()) {
      const Json& scene = document_.get_element("scenes", get_unsigned(get_optional(root, "scene"), "scene"));
      for (const Json& index : get_optional(scene, "nodes")) nodes.push_back(&document_.get_element("nodes", index));
      return nodes;
    }
    std::set<const Json*> children;
    for (const Json& node : get_optional(root, "nodes")) {
      nodes.push_back(&node);
      for (const Json& index : get_optional(node, "children")) children.insert(&document_.get_element("nodes", index));
    }
    std::erase_if(nodes, [&](const Json* node) { return children.contains(node); });
    return nodes;
  }

  /// Computes `world_transforms_`, and returns the visible nodes that have a mesh.
  std::vector<const Json*> traverse_nodes() {
    std::vector<std::tuple<const Json*, Affine, bool>> queue;
    for (const Json* node : find_root_nodes()) queue.emplace_back(node, Affine{}, true);
    std::vector<const Json*> mesh_nodes;
    for (std::size_t i = 0; i < queue.size(); ++i) {  // NOLINT(modernize-loop-convert): it grows.
      const auto [node, parent_transform, is_parent_visible] = queue[i];
      const Affine transform = parent_transform * read_node_transform(*node);
      if (!world_transforms_.emplace(node, transform).second)
        throw Error("a node has several parents, or is its own ancestor");
      const bool is_visible =
          is_parent_visible && get_optional(get_extension(*node, "KHR_node_visibility"), "visible") != false;
      if (is_visible && node->contains("mesh")) mesh_nodes.push_back(node);
      for (const Json& index : get_optional(*node, "children"))
        queue.emplace_back(&document_.get_element("nodes", index), transform, is_visible);
    }
    return mesh_nodes;
  }

  void add_node(const Json& node) {
    const Json& mesh = document_.get_element("meshes", node.at("mesh"));
    // A skin or weights of its own deform the mesh of one node.
    const auto [entry, is_new] =
        mesh_indices_.try_emplace(node.contains("skin") || node.contains("weights") ? &node : &mesh);
    if (is_new) {
      const std::vector<Affine> joint_matrices = compute_joint_matrices(node);
      const Json& weights = get_optional(node.contains("weights") ? node : mesh, "weights");
      for (const Json& primitive : mesh.at("primitives")) {
        ColoredMesh result = read_primitive(primitive, weights, joint_matrices);
        if (!result.mesh.triangles.empty()) entry->second.push_back(scene_.add_mesh(std::move(result)));
      }
    }
    // Joint matrices lead to world coordinates by themselves.
    const Affine to_model = node.contains("skin") ? kGltfToModel : kGltfToModel * world_transforms_.at(&node);
    std::vector<MeshInstance>& parts = scene_.objects.back().parts;
    for (const Affine& transform : read_instance_transforms(node)) {
      check_limit(instance_count_ += std::max<std::size_t>(entry->second.size(), 1), kMaxMeshInstanceCount,
                  "mesh instances");
      for (const std::uint32_t mesh_index : entry->second) parts.push_back({mesh_index, to_model * transform});
    }
  }

  std::vector<Affine> read_instance_transforms(const Json& node) {
    const Json& attributes = get_optional(get_extension(node, "EXT_mesh_gpu_instancing"), "attributes");
    if (attributes.empty()) return {Affine{}};
    const std::size_t count =
        check_limit(document_.get_accessor_count(attributes.front()), kMaxMeshInstanceCount, "mesh instances");
    const auto read_attribute = [&](const char* key, std::span<const double> default_value) {
      if (attributes.contains(key)) return document_.read_accessor(attributes.at(key), default_value.size(), 0, count);
      std::vector<double> numbers;
      for (std::size_t i = 0; i < count; ++i) numbers.insert(numbers.end(), default_value.begin(), default_value.end());
      return numbers;
    };
    const std::vector<double> translations = read_attribute("TRANSLATION", kDefaultTranslation);
    const std::vector<double> rotations = read_attribute("ROTATION", kDefaultRotation);
    const std::vector<double> scales = read_attribute("SCALE", kDefaultScale);
    std::vector<Affine> transforms(count);
    for (std::size_t i = 0; i < count; ++i)
      transforms[i] = compose_transform(&translations[3 * i], &rotations[4 * i], &scales[3 * i]);
    return transforms;
  }

  std::vector<Affine> compute_joint_matrices(const Json& node) {
    if (!node.contains("skin")) return {};
    const Json& skin = document_.get_element("skins", node.at("skin"));
    std::vector<Affine> matrices;
    for (const Json& index : skin.at("joints")) {
      check_deadline();
      const auto transform = world_transforms_.find(&document_.get_element("nodes", index));
      if (transform == world_transforms_.end()) throw Error("a joint of a skin is not in the scene");
      matrices.push_back(transform->second);
    }
    if (!skin.contains("inverseBindMatrices")) return matrices;
    const std::vector<double> numbers = document_.read_accessor(skin.at("inverseBindMatrices"), 16, 0, matrices.size());
    for (std::size_t i = 0; i < matrices.size(); ++i)
      matrices[i] = matrices[i] * load_column_major_matrix(&numbers[16 * i]);
    return matrices;
  }

  GltfMaterial read_material(const Json& primitive) {
    if (!primitive.contains("material")) return {};
    const Json& material = document_.get_element("materials", primitive.at("material"));
    const Json& glossy = get_extension(material, "KHR_materials_pbrSpecularGlossiness");
    const Json& model = glossy.is_null() ? get_optional(material, "pbrMetallicRoughness") : glossy;
    constexpr std::array<double, 4> kWhite{1, 1, 1, 1};
    GltfMaterial result{get_numbers(model, glossy.is_null() ? "baseColorFactor" : "diffuseFactor", kWhite)};
    if (model.contains(glossy.is_null() ? "baseColorTexture" : "diffuseTexture")) {
      scene_.warnings.add("textures are not drawn");
      if (result.factor == kWhite) result.factor.reset();
    }
    const Json& alpha_mode = get_optional(material, "alphaMode");
    result.is_blended = alpha_mode == "BLEND";
    result.alpha_cutoff = alpha_mode == "MASK" ? material.value("alphaCutoff", 0.5) : result.is_blended ? 0.5 / 255 : 0;
    return result;
  }

  std::vector<Triangle> read_triangles(const Json& primitive, const Json& positions, std::size_t mode) {
    const bool is_indexed = primitive.contains("indices");
    const std::size_t count = document_.get_accessor_count(is_indexed ? primitive.at("indices") : positions);
    const std::size_t triangle_count = mode == kGltfTriangles ? count / 3 : std::max<std::size_t>(count, 2) - 2;
    check_limit(triangle_count_ += triangle_count, kMaxFileTriangleCount, "triangles");
    // Without indices, reading the last position shows that the count is real before memory is allocated for it.
    const std::vector<double> indices = is_indexed  ? document_.read_accessor(primitive.at("indices"), 1)
                                        : count > 0 ? document_.read_accessor(positions, 1, count - 1, 1)
                                                    : std::vector<double>();
    const auto get_index = [&](std::size_t i) {
      const double index = is_indexed ? indices[i] : i;
      if (!(index >= 0 && index <= kNoIndex))
        throw Error(std::format("a vertex index must be in [0, 2^32), got {}", index));
      return static_cast<std::uint32_t>(index);
    };
    std::vector<Triangle> triangles;
    reserve_with_huge_pages(triangles, triangle_count);
    for (std::size_t i = 0; i < triangle_count; ++i) {
      const std::array order = mode == kGltfTriangles       ? std::array{3 * i, 3 * i + 1, 3 * i + 2}
                               : mode == kGltfTriangleStrip ? std::array{i, i + 1 + i % 2, i + 2 - i % 2}
                                                            : std::array{i + 1, i + 2, std::size_t{0}};
      triangles.push_back({get_index(order[0]), get_index(order[1]), get_index(order[2])});
    }
    return triangles;
  }

  /// `first_vertex` is the index of `vertices[0]` in the primitive's accessors.
  void apply_morph_targets(const Json& primitive, const Json& weights, std::size_t first_vertex,
                           std::vector<Vec3>& vertices) {
    const Json& targets = get_optional(primitive, "targets");
    for (std::size_t target = 0; target < std::min(targets.size(), weights.size()); ++target) {
      const auto weight = weights.at(target).get<double>();
      if (weight == 0 || !targets.at(target).contains("POSITION")) continue;
      const auto offsets = document_.read_accessor(targets.at(target).at("POSITION"), 3, first_vertex, vertices.size());
      for (std::size_t i = 0; i < vertices.size(); ++i) vertices[i] += weight * load_vec3(&offsets[3 * i]);
    }
  }

  /// Linear blend skinning.
  void apply_skin(const Json& attributes, std::span<const Affine> joint_matrices, std::size_t first_vertex,
                  std::vector<Vec3>& vertices) {
    if (joint_matrices.empty() || !attributes.contains("JOINTS_0")) return;
    std::vector<Vec3> skinned_vertices(vertices.size(), Vec3(0));
    for (int set = 0; attributes.contains(std::format("JOINTS_{}", set)); ++set) {
      const auto joints =
          document_.read_accessor(attributes.at(std::format("JOINTS_{}", set)), 4, first_vertex, vertices.size());
      const auto weights =
          document_.read_accessor(attributes.at(std::format("WEIGHTS_{}", set)), 4, first_vertex, vertices.size());
      for (std::size_t i = 0; i < joints.size(); ++i) {
        if (weights[i] == 0) continue;
        if (!(joints[i] >= 0 && joints[i] < joint_matrices.size()))
          throw Error(std::format("a joint index must be in [0, {}), got {}", joint_matrices.size(), joints[i]));
        skinned_vertices[i / 4] += weights[i] * joint_matrices[static_cast<std::size_t>(joints[i])](vertices[i / 4]);
      }
    }
    vertices = std::move(skinned_vertices);
  }

  /// Sets the colors of `result`, and removes the triangles that have an invisible vertex.
  void apply_material(const Json& primitive, std::size_t first_vertex, ColoredMesh& result) {
    const GltfMaterial material = read_material(primitive);
    const Json& accessor = get_optional(primitive.at("attributes"), "COLOR_0");
    if (accessor.is_null() && !material.factor) return;
    std::vector<std::uint32_t> colors(result.mesh.vertices.size(), material.compute_color(nullptr));
    if (!accessor.is_null()) {
      const std::vector<double> channels = document_.read_accessor(accessor, 4, first_vertex, colors.size());
      for (std::size_t i = 0; i < colors.size(); ++i) colors[i] = material.compute_color(&channels[4 * i]);
    }
    std::erase_if(result.mesh.triangles, [&](const Triangle& triangle) {
      return std::ranges::any_of(triangle, [&](std::uint32_t i) { return colors[i] == kNoColor; });
    });
    reserve_with_huge_pages(result.triangle_colors, result.mesh.triangles.size());
    for (const auto& [a, b, c] : result.mesh.triangles)
      result.triangle_colors.push_back({colors[a], colors[b], colors[c]});
  }

  ColoredMesh read_primitive(const Json& primitive, const Json& weights, std::span<const Affine> joint_matrices) {
    check_deadline();
    const Json& attributes = primitive.at("attributes");
    const Json& positions = get_optional(attributes, "POSITION");
    const std::size_t mode = get_unsigned(get_optional(primitive, "mode"), "mode", kGltfTriangles);
    if (mode > kGltfTriangleFan) throw Error(std::format("a primitive's mode must be in [0, 6], got {}", mode));
    if (mode < kGltfTriangles) scene_.warnings.add("points and lines are not drawn");
    ColoredMesh result;
    auto& [vertices, triangles] = result.mesh;
    if (mode >= kGltfTriangles && !positions.is_null()) triangles = read_triangles(primitive, positions, mode);
    if (triangles.empty()) return result;

    // Primitives often use disjoint ranges of one accessor.
    std::uint32_t first_vertex = kNoIndex;
    std::uint32_t last_vertex = 0;
    for (const Triangle& triangle : triangles) {
      first_vertex = std::min(first_vertex, std::ranges::min(triangle));
      last_vertex = std::max(last_vertex, std::ranges::max(triangle));
    }
    for (Triangle& triangle : triangles) {
      for (std::uint32_t& index : triangle) index -= first_vertex;
    }
    const std::size_t vertex_count = std::size_t{last_vertex} - first_vertex + 1;
    const std::vector<double> coordinates = document_.read_accessor(positions, 3, first_vertex, vertex_count);
    reserve_with_huge_pages(vertices, vertex_count);
    for (std::size_t i = 0; i < vertex_count; ++i) vertices.push_back(load_vec3(&coordinates[3 * i]));
    apply_morph_targets(primitive, weights, first_vertex, vertices);
    apply_skin(attributes, joint_matrices, first_vertex, vertices);
    apply_material(primitive, first_vertex, result);
    return result;
  }

  GltfDocument document_;
  MeshScene scene_;
  std::map<const Json*, Affine> world_transforms_;
  /// The primitives of each mesh, and of each node that deforms its mesh.
  std::map<const Json*, std::vector<std::uint32_t>> mesh_indices_;
  double triangle_count_ = 0;
  double instance_count_ = 0;
};

}  // namespace

MeshScene read_gltf(std::string_view bytes, const std::string& /*name*/, const MeshReadOptions& options) {
  try {
    return GltfReader(bytes, options).read_scene();
  } catch (const Json::exception& error) {
    // The message starts with the exception's id in brackets.
    const std::string_view message = error.what();
    throw Error(std::format("bad glTF: {:.200}", message.substr(message.find("] ") + 2)));
  }
}

}  // namespace kerf
