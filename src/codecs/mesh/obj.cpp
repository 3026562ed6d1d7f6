// The reader of Wavefront OBJ and its material libraries (MTL).
#include <array>
#include <format>
#include <map>
#include <optional>
#include <set>

#include "codecs/mesh/mesh_files.h"
#include "codecs/mesh/text_colors.h"
#include "support/deadline.h"
#include "support/rethrow.h"
#include "support/strings/ascii.h"

namespace kerf {
namespace {

struct ObjMaterial {
  std::optional<Vec3> diffuse;
  double opacity = 1;
  std::string texture;
};

class ObjReader {
 public:
  ObjReader(const Source& source, const MeshReadOptions& options) : tokenizer_(source), options_(options) {}

  MeshScene read_scene() && {
    for (std::string_view keyword; !(keyword = tokenizer_.read_token()).empty(); tokenizer_.skip_line()) {
      if (keyword == "v") {
        read_vertex();
      } else if (keyword == "f") {
        read_face();
      } else if (keyword == "l" || keyword == "p" || keyword == "curv" || keyword == "surf") {
        scene_.warnings.add("lines, points and free-form geometry are not drawn");
      } else if (keyword == "mtllib" && !options_.is_import) {
        read_libraries(tokenizer_.read_rest_of_line());
      } else if (keyword == "usemtl" && !options_.is_import) {
        select_material(tokenizer_.read_rest_of_line());
      }
    }
    scene_.add_object(std::move(result_));
    return std::move(scene_);
  }

 private:
  void read_vertex() {
    result_.mesh.vertices.push_back(tokenizer_.read_point());
    std::array<double, 4> buffer{};
    if (const auto channels = read_trailing_numbers(tokenizer_, buffer); channels.size() >= 3) {
      vertex_colors_.resize(result_.mesh.vertices.size());
      vertex_colors_.back() = pack_text_color(channels);
    }
  }

  void read_face() {
    const std::size_t vertex_count = result_.mesh.vertices.size();
    indices_.clear();
    for (std::string_view token; !(token = tokenizer_.read_token_on_line()).empty();) {
      if (token == "\\") token = tokenizer_.read_token();
      // Indices are 1-based, or relative to the end if negative. Texture and normal indices follow slashes.
      const double obj_index = tokenizer_.parse_number(token.substr(0, token.find('/')));
      const double index = obj_index < 0 ? vertex_count + obj_index : obj_index - 1;
      if (!(index >= 0 && index < vertex_count))
        tokenizer_.throw_unexpected_token(token, std::format("a vertex index of magnitude in [1, {}]", vertex_count));
      indices_.push_back(static_cast<std::uint32_t>(index));
    }
    // Programs that write vertex colors also write a default material, so vertex colors take precedence.
    const auto has_color = [&](std::uint32_t i) { return i < vertex_colors_.size() && vertex_colors_[i] != kNoColor; };
    result_.add_polygon(indices_, std::ranges::all_of(indices_, has_color) ? kNoColor : material_color_,
                        vertex_colors_);
  }

  /// `names` is one file name, which may contain spaces, or several.
  void read_libraries(std::string_view names) {
    constexpr std::string_view kExtension = ".mtl ";
    const std::string lower_case_names = to_lower_case(names);
    for (std::size_t first = 0, end = 0; first < names.size(); first = end) {
      end = std::min(lower_case_names.find(kExtension, first), names.size()) + kExtension.size();
      std::string path(trim_whitespace(names.substr(first, end - first)));
      std::ranges::replace(path, '\\', '/');
      if (!library_paths_.insert(path).second) continue;
      try {
        const std::string bytes = options_.read_linked_file(path);
        read_materials(Source(validate_text_encoding(bytes, path), path));
      } catch (const Error& error) {
        rethrow_if_over_limit(error);
        has_unreadable_library_ = true;
        scene_.warnings.add(std::format("the material library '{:.200}' is not read: {}", path, error.cause()));
      }
    }
  }

  void read_materials(const Source& source) {
    Tokenizer tokenizer(source);
    ObjMaterial* material = &materials_[""];
    for (std::string keyword; !(keyword = to_lower_case(tokenizer.read_token())).empty(); tokenizer.skip_line()) {
      std::array<double, 3> buffer{};
      if (keyword == "newmtl") {
        material = &materials_[std::string(tokenizer.read_rest_of_line())];
      } else if (keyword == "map_kd") {
        material->texture = tokenizer.read_rest_of_line();
      } else if (keyword == "kd") {
        const std::string_view value = Tokenizer(tokenizer).read_rest_of_line();
        const std::size_t channel_count = read_trailing_numbers(tokenizer, buffer).size();
        if (channel_count == 1) buffer.fill(buffer[0]);
        if (channel_count > 0) material->diffuse = Vec3(buffer[0], buffer[1], buffer[2]);
        if (channel_count == 0)
          scene_.warnings.add(std::format("the material color '{:.80}' is not RGB, and is ignored", value));
      } else if ((keyword == "d" || keyword == "tr") && !read_trailing_numbers(tokenizer, buffer).empty()) {
        material->opacity = keyword == "d" ? buffer[0] : 1 - buffer[0];
      }
    }
  }

  void select_material(std::string_view name) {
    material_color_ = kNoColor;
    const auto entry = materials_.find(name);
    if (entry == materials_.end()) {
      if (!has_unreadable_library_ && !library_paths_.empty())
        scene_.warnings.add(std::format("the material '{:.80}' is not defined", name));
      return;
    }
    const auto& [diffuse, opacity, texture] = entry->second;
    if (!texture.empty()) scene_.warnings.add(std::format("the texture '{:.200}' is not drawn", texture));
    // White or black beside a texture is a placeholder.
    if (diffuse && (texture.empty() || (*diffuse != Vec3(1) && *diffuse != Vec3(0))))
      material_color_ = pack_mesh_color(*diffuse, opacity);
  }

  Tokenizer tokenizer_;
  const MeshReadOptions& options_;
  MeshScene scene_;
  ColoredMesh result_;
  std::vector<std::uint32_t> vertex_colors_;
  std::vector<std::uint32_t> indices_;
  std::set<std::string> library_paths_;
  std::map<std::string, ObjMaterial, std::less<>> materials_;
  bool has_unreadable_library_ = false;
  std::uint32_t material_color_ = kNoColor;
};

}  // namespace

MeshScene read_obj(std::string_view bytes, const std::string& name, const MeshReadOptions& options) {
  const Source source(validate_text_encoding(bytes, name), name);
  return ObjReader(source, options).read_scene();
}

}  // namespace kerf
