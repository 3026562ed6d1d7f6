// The reader of Geomview's Object File Format.
#include <algorithm>
#include <array>

#include "codecs/mesh/mesh_files.h"
#include "codecs/mesh/text_colors.h"

namespace kerf {

MeshScene read_off(std::string_view bytes, const std::string& name, const MeshReadOptions& options) {
  const Source source(validate_text_encoding(bytes, name), name);
  Tokenizer tokenizer(source);
  std::string_view token = tokenizer.read_token();
  // The letters before "OFF" list the attributes of a vertex. ModelNet omits the line break after it.
  std::string_view attributes;
  if (const std::size_t keyword = token.find("OFF"); keyword != std::string_view::npos) {
    attributes = token.substr(0, keyword);
    if (attributes.find_first_of("4n") != std::string_view::npos)
      tokenizer.throw_unexpected_token(token, "a three-dimensional OFF header");
    tokenizer.seek(token.data() + keyword + 3);
    token = tokenizer.read_token();
  }
  if (token == "BINARY") throw Error("binary OFF is not supported; save the file as text");
  const std::uint32_t vertex_count = tokenizer.parse_integer(token, bytes.size());
  const std::uint32_t face_count = tokenizer.parse_integer(tokenizer.read_token(), bytes.size());
  tokenizer.skip_line();

  MeshScene scene;
  std::array<double, 9> buffer{};
  const auto read_color = [&](std::size_t leading_count, std::size_t trailing_count) {
    const std::span<const double> numbers = read_trailing_numbers(tokenizer, buffer);
    if (options.is_import || numbers.size() <= leading_count + trailing_count) return kNoColor;
    const std::size_t channel_count = std::min<std::size_t>(numbers.size() - leading_count - trailing_count, 4);
    if (channel_count >= 3) return pack_text_color(numbers.subspan(leading_count, channel_count));
    scene.warnings.add("color map indices are not supported, and are ignored");
    return kNoColor;
  };

  ColoredMesh result;
  std::vector<std::uint32_t> vertex_colors;
  for (std::uint32_t i = 0; i < vertex_count; ++i, tokenizer.skip_line()) {
    result.mesh.vertices.push_back(tokenizer.read_point());
    // A normal precedes the color, and texture coordinates follow it.
    if (attributes.contains('C'))
      vertex_colors.push_back(read_color(attributes.contains('N') ? 3 : 0, attributes.contains("ST") ? 2 : 0));
  }
  std::vector<std::uint32_t> indices;
  for (std::uint32_t i = 0; i < face_count && vertex_count > 0; ++i, tokenizer.skip_line()) {
    indices.resize(tokenizer.parse_integer(tokenizer.read_token(), bytes.size()));
    for (std::uint32_t& index : indices) index = tokenizer.parse_integer(tokenizer.read_token(), vertex_count - 1);
    result.add_polygon(indices, read_color(0, 0), vertex_colors);
  }
  scene.add_object(std::move(result));
  return scene;
}

}  // namespace kerf
