#include "drawing/render/bitmap_cache.h"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <span>

namespace kerf {
namespace {

constexpr std::size_t kMaxRetainedTexelCount = std::size_t{1} << 24;

}  // namespace

void BitmapCache::begin_frame() {
  std::size_t texel_count = 0;
  for (const auto& [key, entry] : entries_) texel_count += entry.scaled->bitmap.pixels.size();
  if (texel_count > kMaxRetainedTexelCount)
    std::erase_if(entries_, [](const auto& item) { return !item.second.is_used; });
  for (auto& [key, entry] : entries_) entry.is_used = false;
}

OffscreenBinding BitmapCache::get_binding(Device& device, const BitmapTarget& target, const Transform& to_pixels) {
  const Transform to_image = to_pixels.inverse();
  const int level_count = std::bit_width(static_cast<unsigned>(std::max(target.bitmap->width, target.bitmap->height)));
  const std::pair key{target.bitmap->source, choose_mip_level(to_image, level_count)};
  auto cached = entries_.find(key);
  const bool is_gpu = device.get_traits().gpu.has_value();
  if (cached == entries_.end()) {
    Entry entry{key.first->decode_level(key.second)};
    if (const std::span pixels = entry.scaled->bitmap.pixels; is_gpu)
      device.upload(entry.device_copy.ensure_capacity<Pixel>(device, pixels.size()), pixels.data(),
                    pixels.size_bytes());
    cached = entries_.emplace(key, std::move(entry)).first;
  }
  Entry& entry = cached->second;
  entry.is_used = true;
  const Bitmap& bitmap = entry.scaled->bitmap;
  auto* texels = is_gpu ? entry.device_copy.data<Pixel>() : const_cast<Pixel*>(bitmap.pixels.data());
  return {{reinterpret_cast<std::uint32_t*>(texels), bitmap.width, bitmap.height, bitmap.width},
          entry.scaled->to_texels * to_image,
          target.pixelated ? OffscreenBinding::Sampling::kClampPixelated : OffscreenBinding::Sampling::kClamp};
}

}  // namespace kerf
