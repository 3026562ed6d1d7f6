#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <string_view>

#include "codecs/common/tokenizer.h"
#include "codecs/mesh/mesh_scene.h"

namespace kerf {

/// Packs the three or four channels of a color in OFF or OBJ. Programs write either fractions or integers up to 255, so
/// the channels are fractions if none exceeds 1.
inline std::uint32_t pack_text_color(std::span<const double> channels) {
  const double scale = std::ranges::max(channels) >= 2 ? 1.0 / 255 : 1;
  const double alpha = channels.size() < 4 ? 1 : channels[3] <= 1 ? channels[3] : channels[3] / 255;
  return pack_mesh_color(Vec3(channels[0], channels[1], channels[2]) * scale, alpha);
}

/// Reads the optional numbers at the end of a line into `buffer`, up to the first other token, and returns them.
inline std::span<const double> read_trailing_numbers(Tokenizer& tokenizer, std::span<double> buffer) {
  std::size_t count = 0;
  for (; count < buffer.size(); ++count) {
    const std::optional<double> value = parse_number_token(tokenizer.read_token_on_line());
    if (!value) break;
    buffer[count] = *value;
  }
  return buffer.first(count);
}

}  // namespace kerf
