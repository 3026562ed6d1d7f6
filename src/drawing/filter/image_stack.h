#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "compute/buffer.h"
#include "compute/device_image.h"

namespace kerf {

/// Returns an image with null `pixels`, whose stride is a multiple of the tile width.
inline DeviceImage make_padded_image(TileShape tile, int width, int height) {
  return {nullptr, width, height, divide_round_up(width, tile.width) * tile.width};
}

inline std::size_t count_padded_pixels(TileShape tile, const DeviceImage& image) {
  return static_cast<std::size_t>(image.stride) * divide_round_up(image.height, tile.height) * tile.height;
}

/// A stack allocator of device memory for offscreen images. Its blocks persist across frames.
class ImageStack {
 public:
  struct Marker {
    std::size_t block_index = 0, block_word_count = 0;
  };

  /// Returns uninitialized memory, with padding for vector loads that overrun either end.
  std::uint32_t* allocate_words(Device& device, std::size_t word_count) {
    constexpr std::size_t kMinBlockWordCount = std::size_t{1} << 22;
    // The padding keeps overrunning loads away from memory that other threads are writing.
    word_count = (word_count + 63) / 64 * 64 + 64;
    if (top_.block_word_count > 0 && top_.block_word_count + word_count > blocks_[top_.block_index].word_count)
      top_ = {top_.block_index + 1};
    Block& block = top_.block_index < blocks_.size() ? blocks_[top_.block_index] : blocks_.emplace_back();
    block.word_count = std::max({block.word_count, word_count, kMinBlockWordCount});
    top_.block_word_count += word_count;
    return block.buffer.ensure_capacity<std::uint32_t>(device, block.word_count + 64, true) + 64 +
           top_.block_word_count - word_count;
  }

  DeviceImage allocate_image(Device& device, int width, int height) {
    const TileShape tile = device.get_traits().drawing.tile;
    DeviceImage image = make_padded_image(tile, width, height);
    image.pixels = allocate_words(device, count_padded_pixels(tile, image));
    return image;
  }

  Marker get_marker() const { return top_; }
  /// Frees everything that was allocated after `marker` was taken.
  void release_to(Marker marker) { top_ = marker; }

 private:
  struct Block {
    Buffer buffer;
    std::size_t word_count = 0;
  };

  std::vector<Block> blocks_;
  Marker top_;
};

}  // namespace kerf
