// The reference is the decoder of libspng.
#include <random>
#include <span>
#include <vector>

#include <gtest/gtest.h>

#include "codecs/image/png_reader.h"
#include "kerf/image.h"

namespace kerf::testing {
namespace {

std::vector<Pixel> round_trip(const std::vector<Pixel>& pixels, int width, bool with_alpha) {
  const std::string png =
      encode_png({pixels.data(), width, static_cast<int>(pixels.size()) / width, width}, with_alpha);
  std::vector<Pixel> decoded(pixels.size());
  PngReader(png).read_pixels(std::as_writable_bytes(std::span(decoded)), 8);
  return decoded;
}

/// Returns opaque pixels with runs, ramps, and copies of earlier pixels, at all lengths and distances.
std::vector<Pixel> make_repetitive_pixels(int width, int height, std::mt19937& random) {
  const auto get_byte = [&] { return static_cast<std::uint8_t>(random()); };
  std::vector<Pixel> pixels;
  while (std::ssize(pixels) < width * height) {
    const std::size_t distances[] = {1, static_cast<std::size_t>(width), 1 + random() % (1U << random() % 15)};
    const std::size_t distance = distances[random() % 3];
    const std::uint8_t increment = random() % 4 == 0 ? 1 : 0;
    pixels.push_back({get_byte(), get_byte(), get_byte(), 255});
    for (auto count = random() % (1U << random() % 10); count > 0 && distance <= pixels.size(); --count) {
      pixels.push_back(pixels[pixels.size() - distance]);
      pixels.back().red += increment;
    }
  }
  pixels.resize(static_cast<std::size_t>(width) * height);
  return pixels;
}

TEST(PngEncoder, IsLosslessAtEveryRowLength) {
  std::mt19937 random(1);
  // The widths surround those of a SIMD block, the longest match and deflate's window.
  for (const int width : {1, 2, 3, 17, 65, 66, 87, 88, 700, 8191, 8192, 11000}) {
    const std::vector<Pixel> pixels = make_repetitive_pixels(width, width == 700 ? 400 : 20, random);
    for (const bool with_alpha : {false, true}) EXPECT_TRUE(round_trip(pixels, width, with_alpha) == pixels) << width;
  }
}

TEST(PngEncoder, RoundsEveryPremultipliedValueToTheNearestStraightOne) {
  std::vector<Pixel> pixels, expected;
  for (int alpha = 1; alpha < 256; ++alpha) {
    for (int value = 0; value <= alpha; ++value) {
      const auto make_pixel = [&](int level) {
        const auto byte = static_cast<std::uint8_t>(level);
        return Pixel{byte, 0, byte, static_cast<std::uint8_t>(alpha)};
      };
      pixels.push_back(make_pixel(value));
      expected.push_back(make_pixel((2 * 255 * value + alpha) / (2 * alpha)));
    }
  }
  EXPECT_TRUE(round_trip(pixels, 255, true) == expected);
}

TEST(PngEncoder, EncodesARecentColorAsAMatch) {
  std::mt19937 random(1);
  std::vector<Pixel> pixels(256 * 256);
  for (Pixel& pixel : pixels) {
    const auto gray = static_cast<std::uint8_t>(random());
    pixel = {gray, gray, gray, 255};
  }
  // Literals would take more than 3 bytes a pixel.
  EXPECT_LT(encode_png({pixels.data(), 256, 256, 256}, true).size(), 2 * pixels.size());
}

}  // namespace
}  // namespace kerf::testing
