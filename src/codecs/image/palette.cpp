#include "codecs/image/palette.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace kerf {
namespace {

/// Colors share a histogram bin if the top 6 bits of each channel are equal.
std::uint32_t compute_bin_key(Pixel pixel) {
  return pixel.red >> 2 << 12 | pixel.green >> 2 << 6 | pixel.blue >> 2;
}

struct ColorBin {
  std::uint32_t key;
  std::array<std::uint8_t, 3> color;  ///< The color of the bin's longest run of pixels.
  std::uint32_t longest_run;
  double pixel_count;
};

struct ColorCluster {
  std::span<ColorBin> bins;
  std::array<double, 3> mean{}, squared_error{};

  explicit ColorCluster(std::span<ColorBin> members) : bins(members) {
    double pixel_count = 0;
    for (const ColorBin& bin : bins) pixel_count += bin.pixel_count;
    for (int c = 0; c < 3; ++c) {
      for (const ColorBin& bin : bins) mean[c] += bin.pixel_count * bin.color[c];
      mean[c] /= pixel_count;
      for (const ColorBin& bin : bins)
        squared_error[c] += bin.pixel_count * (bin.color[c] - mean[c]) * (bin.color[c] - mean[c]);
    }
  }

  double get_total_error() const { return squared_error[0] + squared_error[1] + squared_error[2]; }
};

/// Calls `visit(first, length)` for each run of equal pixels.
template <class Visit>
void for_each_pixel_run(std::span<const Pixel> pixels, Visit visit) {
  for (std::size_t first = 0, end = 0; first < pixels.size(); first = end) {
    while (end < pixels.size() && pixels[end] == pixels[first]) ++end;
    visit(first, static_cast<std::uint32_t>(end - first));
  }
}

/// Variance-based quantization: repeatedly splits the cluster with the largest squared error, at the mean of its
/// channel with the largest error.
std::vector<ColorCluster> build_color_clusters(std::span<ColorBin> bins) {
  std::vector<ColorCluster> clusters;
  if (!bins.empty()) clusters.emplace_back(bins);
  while (clusters.size() < std::min<std::size_t>(bins.size(), IndexedImage::kTransparentIndex)) {
    ColorCluster& worst = *std::ranges::max_element(clusters, {}, &ColorCluster::get_total_error);
    const auto channel = std::ranges::max_element(worst.squared_error) - worst.squared_error.begin();
    const auto is_lower = [&](const ColorBin& bin) { return bin.color[channel] < worst.mean[channel]; };
    const std::span<ColorBin> members = worst.bins;
    const auto middle = std::partition(members.begin(), members.end(), is_lower);
    worst = ColorCluster({members.begin(), middle});
    clusters.emplace_back(std::span(middle, members.end()));
  }
  return clusters;
}

}  // namespace

IndexedImage quantize_colors(std::span<const Pixel> pixels) {
  std::vector<ColorBin> bins;
  // Indexed by bin key. An entry is first the index in `bins` plus 1, and later the palette index.
  std::vector<std::uint32_t> table(1 << 18);
  for_each_pixel_run(pixels, [&](std::size_t first, std::uint32_t length) {
    const Pixel pixel = pixels[first];
    if (pixel.alpha < 128) return;
    std::uint32_t& bin_number = table[compute_bin_key(pixel)];
    if (bin_number == 0) {
      bins.emplace_back();
      bin_number = bins.size();
    }
    ColorBin& bin = bins[bin_number - 1];
    if (length > bin.longest_run)
      bin = {compute_bin_key(pixel), {pixel.red, pixel.green, pixel.blue}, length, bin.pixel_count};
    bin.pixel_count += length;
  });

  IndexedImage image{{}, std::vector<std::uint8_t>(pixels.size())};
  for (const ColorCluster& cluster : build_color_clusters(bins)) {
    for (const ColorBin& bin : cluster.bins) table[bin.key] = image.palette.size();
    const auto round_mean = [&](int c) { return static_cast<std::uint8_t>(std::lround(cluster.mean[c])); };
    image.palette.push_back({round_mean(0), round_mean(1), round_mean(2), 255});
  }
  for_each_pixel_run(pixels, [&](std::size_t first, std::uint32_t length) {
    const Pixel pixel = pixels[first];
    std::fill_n(&image.indices[first], length,
                pixel.alpha < 128 ? IndexedImage::kTransparentIndex : table[compute_bin_key(pixel)]);
  });
  return image;
}

}  // namespace kerf
