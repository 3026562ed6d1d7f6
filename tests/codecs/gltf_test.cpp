// glTF and GLB files. Expected positions are in millimeters with +z up: (x, y, z) in a file is 1000 (x, -z, y).
#include <array>
#include <format>
#include <string>

#include "codecs/codec_fixture.h"

namespace kerf::testing {
namespace {

/// Accessors: 0, the corners of the unit square in the xy plane; 1, the indices of its two triangles; 2, colors; 3, one
/// sparse offset of (0, 0, 1) for vertex 3; 4 and 5, the joints and weights of a skin.
std::string make_gltf_buffer() {
  std::string bytes;
  append_bytes(bytes, std::array<float, 16>{0, 0, 0, 9, 1, 0, 0, 9, 0, 1, 0, 9, 1, 1, 1, 9});
  append_bytes(bytes, std::array<std::uint16_t, 6>{0, 1, 2, 2, 1, 3});
  append_bytes(bytes, std::array<std::uint8_t, 16>{255, 55, 0, 255, 255, 55, 0, 255, 255, 55, 0, 255, 255, 55, 0, 255});
  append_bytes(bytes, std::array<float, 3>{0, 0, 1});
  for (int vertex = 0; vertex < 4; ++vertex) append_bytes(bytes, std::array<std::uint8_t, 4>{255, 0, 0, 0});
  return bytes;
}

std::string make_gltf_json(const std::string& buffer_properties, const std::string& properties) {
  return R"({"asset": {"version": "2.0"}, "buffers": [{"byteLength": 120)" + buffer_properties + R"(}],
    "bufferViews": [{"buffer": 0, "byteLength": 64, "byteStride": 16}, {"buffer": 0, "byteOffset": 64, "byteLength": 56}],
    "accessors": [
      {"bufferView": 0, "componentType": 5126, "type": "VEC3", "count": 4},
      {"bufferView": 1, "componentType": 5123, "type": "SCALAR", "count": 6},
      {"bufferView": 1, "byteOffset": 12, "componentType": 5121, "normalized": true, "type": "VEC4", "count": 4},
      {"componentType": 5126, "type": "VEC3", "count": 4, "sparse": {"count": 1,
       "indices": {"bufferView": 1, "byteOffset": 10, "componentType": 5123}, "values": {"bufferView": 1, "byteOffset": 28}}},
      {"componentType": 5121, "type": "VEC4", "count": 4},
      {"bufferView": 1, "byteOffset": 40, "componentType": 5121, "normalized": true, "type": "VEC4", "count": 4},
      {"bufferView": 0, "componentType": 5126, "type": "VEC3", "count": 5}], )" +
         properties + "}";
}

std::string make_glb(const std::string& properties) {
  std::string json = make_gltf_json("", properties);
  json.resize((json.size() + 3) / 4 * 4, ' ');
  const std::string buffer = make_gltf_buffer();
  std::string bytes = "glTF";
  for (const std::size_t value : {std::size_t{2}, 28 + json.size() + buffer.size(), json.size()})
    append_bytes(bytes, static_cast<std::uint32_t>(value));
  bytes += "JSON" + json;
  append_bytes(bytes, static_cast<std::uint32_t>(buffer.size()));
  return bytes + std::string("BIN\0", 4) + buffer;
}

/// Returns a mesh whose primitive has accessor 0 as its positions, and `rest` as the end of its attributes and
/// properties.
std::string make_gltf_mesh(const std::string& rest = R"(}, "indices": 1)") {
  return R"("meshes": [{"primitives": [{"attributes": {"POSITION": 0)" + rest + "}]}], ";
}

const std::string kOneNode = R"("nodes": [{"mesh": 0}])";

class GltfFiles : public CodecFixture {
 protected:
  Model load_glb(const std::string& properties) const { return directory_.load("a.glb", make_glb(properties)); }
};

TEST_F(GltfFiles, NodesOfTheDefaultSceneAreInstances) {
  const std::vector<Leaf> leaves = collect_leaves(load_glb(make_gltf_mesh() + R"("scene": 1,
      "scenes": [{"nodes": [3]}, {"nodes": [0]}], "nodes": [
      {"children": [1, 2], "matrix": [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 10, 0, 0, 1]}, {"mesh": 0},
      {"mesh": 0, "translation": [0, 5, 0], "rotation": [0, 0, 0.70710678, 0.70710678], "scale": [2, 3, 4]}, {"mesh": 0}])"));
  ASSERT_EQ(leaves.size(), 2);
  EXPECT_EQ(leaves[0].shape, leaves[1].shape);
  EXPECT_TRUE(has_bounds(leaves[0].bounds, {10000, -1000, 0}, {11000, 0, 1000}));
  EXPECT_TRUE(has_bounds(leaves[1].bounds, {7000, -4000, 5000}, {10000, 0, 7000}, 1e-6));
}

TEST_F(GltfFiles, StripsAndFansAreTriangulated) {
  const auto get_triangles = [&](int mode) {
    return collect_leaves(load_glb(make_gltf_mesh(std::format(R"(}}, "mode": {})", mode)) + kOneNode))
        .at(0)
        .shape->mesh.triangles;
  };
  EXPECT_EQ(get_triangles(5), (std::vector<Triangle>{{0, 1, 2}, {1, 3, 2}}));
  EXPECT_EQ(get_triangles(6), (std::vector<Triangle>{{1, 2, 0}, {2, 3, 0}}));
  EXPECT_THAT(format_warnings(load_glb(make_gltf_mesh(R"(}, "mode": 1)") + kOneNode)),
              HasSubstr("lines are not drawn"));
}

TEST_F(GltfFiles, BaseColorsAreLinearAndMultiplyVertexColors) {
  const auto load_material = [&](const std::string& alpha_mode) {
    return load_glb(
        make_gltf_mesh(R"(, "COLOR_0": 2}, "indices": 1, "material": 0)") + kOneNode +
        R"(, "materials": [{"alphaMode": ")" + alpha_mode +
        R"(", "pbrMetallicRoughness": {"baseColorFactor": [0.5, 1, 1, 0.4], "baseColorTexture": {"index": 0}}}])");
  };
  EXPECT_EQ(collect_leaves(load_material("OPAQUE")).at(0).color, Color::from_rgb(188 << 16 | 128 << 8));
  EXPECT_EQ(collect_leaves(load_material("BLEND")).at(0).color.value_or(Color{}).alpha, 0.4F);
  EXPECT_TRUE(collect_leaves(load_material("MASK")).empty());
  EXPECT_THAT(format_warnings(load_material("OPAQUE")), HasSubstr("textures are not drawn"));
}

TEST_F(GltfFiles, MorphTargetsSkinsAndInstancingApply) {
  const auto get_bounds = [&](const std::string& rest, const std::string& nodes) {
    return MeasuredSolid(load_glb(make_gltf_mesh(rest) + nodes)).get_bounds();
  };
  EXPECT_TRUE(has_bounds(
      get_bounds(R"(}, "indices": 1, "targets": [{"POSITION": 3}])", R"("nodes": [{"mesh": 0, "weights": [0.5]}])"),
      {0, -1500, 0}, {1000, 0, 1000}));
  EXPECT_TRUE(has_bounds(
      get_bounds(
          R"(, "JOINTS_0": 4, "WEIGHTS_0": 5}, "indices": 1)",
          R"("skins": [{"joints": [1]}], "nodes": [{"mesh": 0, "skin": 0, "scale": [9, 9, 9]}, {"translation": [2, 0, 0]}])"),
      {2000, -1000, 0}, {3000, 0, 1000}));
  EXPECT_TRUE(has_bounds(
      get_bounds(
          R"(}, "indices": 1)",
          R"("nodes": [{"mesh": 0, "extensions": {"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": 0}}}}])"),
      {0, -2000, 0}, {2000, 0, 2000}));
}

TEST_F(GltfFiles, BufferMayBeAFileOrADataUrl) {
  const auto make_gltf = [](const std::string& uri) {
    return make_gltf_json(R"(, "uri": ")" + uri + '"', make_gltf_mesh() + kOneNode);
  };
  std::string data_url = "data:,";
  for (const unsigned char byte : make_gltf_buffer()) data_url += std::format("%{:02x}", byte);
  directory_.write("my buffer.bin", make_gltf_buffer());
  for (const std::string& uri : {data_url, std::string("my%20buffer.bin")})
    EXPECT_TRUE(has_bounds(MeasuredSolid(directory_.load("a.gltf", make_gltf(uri))).get_bounds(), {0, -1000, 0},
                           {1000, 0, 1000}));
  EXPECT_THAT(get_load_error("a.gltf", make_gltf("absent.bin")), HasSubstr("the buffer 'absent.bin' is not read"));
}

TEST_F(GltfFiles, InvalidFilesAreNamedInErrors) {
  const std::pair<std::string, const char*> cases[] = {
      {R"("extensionsRequired": ["KHR_draco_mesh_compression"])", "'KHR_draco_mesh_compression' is not supported"},
      {R"("scenes": [{"nodes": [0]}], "nodes": [{"children": [0]}])", "its own ancestor"},
      {R"("meshes": [{"primitives": [{"attributes": {"POSITION": 6}}]}], )" + kOneNode, "has only 64 bytes"},
      {make_gltf_mesh(R"(}, "indices": 9)") + kOneNode, "'accessors' must be in [0, 7), got 9"},
      {R"("nodes": [{"scale": "large"}])", "a.glb: bad glTF"},
      {"]", "a.glb: bad glTF"}};
  for (const auto& [properties, message] : cases)
    EXPECT_THAT(get_load_error("a.glb", make_glb(properties)), HasSubstr(message));
  EXPECT_THAT(get_load_error("a.glb", make_glb(kOneNode).substr(0, 100)), HasSubstr("the file is truncated"));
}

}  // namespace
}  // namespace kerf::testing
