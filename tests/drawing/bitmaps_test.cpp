// Decoding image files, and drawing them at the scale that is shown.
#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <string>
#include <vector>

#define CMS_NO_REGISTER_KEYWORD
#include <jpeglib.h>
#include <lcms2.h>

#include "codecs/image/bitmap_decoder.h"
#include "drawing/drawing_fixture.h"

namespace kerf::testing {
namespace {

struct JpegOptions {
  int width = 75, height = 53;
  /// The horizontal and vertical sampling factor of each component.
  std::vector<std::array<int, 2>> sampling_factors{{1, 1}, {1, 1}, {1, 1}};
  std::string profile;
  std::uint8_t orientation = 1;
};

/// Returns component `index` of a smooth YCbCr image, at a position in the unit square.
double evaluate_component(std::size_t index, double u, double v) {
  return index == 0 ? 80 + 60 * u + 40 * v : index == 1 ? 108 + 40 * u : 148 - 40 * v;
}

std::array<double, 3> evaluate_rgb(double u, double v) {
  const double luma = evaluate_component(0, u, v);
  const double blue = evaluate_component(1, u, v) - 128;
  const double red = evaluate_component(2, u, v) - 128;
  return {(luma + 1.402 * red) / 255, (luma - 0.3441 * blue - 0.7141 * red) / 255, (luma + 1.772 * blue) / 255};
}

Pixel evaluate_pixel(double u, double v) {
  const auto [red, green, blue] = evaluate_rgb(u, v);
  return make_pixel(red, green, blue, 1);
}

/// Passes each component to libjpeg at its own resolution, which allows any sampling factors.
std::string encode_jpeg(const JpegOptions& options) {
  jpeg_error_mgr errors{};
  jpeg_compress_struct info{};
  info.err = jpeg_std_error(&errors);
  jpeg_create_compress(&info);
  unsigned char* data = nullptr;
  unsigned long size = 0;
  jpeg_mem_dest(&info, &data, &size);
  info.image_width = options.width;
  info.image_height = options.height;
  info.input_components = static_cast<int>(options.sampling_factors.size());
  info.in_color_space = info.input_components == 1 ? JCS_GRAYSCALE : JCS_YCbCr;
  jpeg_set_defaults(&info);
  jpeg_set_quality(&info, 100, TRUE);
  info.raw_data_in = TRUE;
  for (int index = 0; index < info.num_components; ++index) {
    info.comp_info[index].h_samp_factor = options.sampling_factors[index][0];
    info.comp_info[index].v_samp_factor = options.sampling_factors[index][1];
  }
  jpeg_start_compress(&info, TRUE);
  const std::array<JOCTET, 28> exif{'E', 'x', 'i', 'f', 0,    0, 'M', 'M', 0, 42, 0, 0, 0,
                                    8,   0,   1,   1,   0x12, 0, 3,   0,   0, 0,  1, 0, options.orientation,
                                    0,   0};
  jpeg_write_marker(&info, JPEG_APP0 + 1, exif.data(), exif.size());
  if (!options.profile.empty())
    jpeg_write_icc_profile(&info, reinterpret_cast<const JOCTET*>(options.profile.data()), options.profile.size());
  for (int top = 0; top < options.height; top += info.max_v_samp_factor * DCTSIZE) {
    std::array<JSAMPARRAY, 3> planes{};
    for (int index = 0; index < info.num_components; ++index) {
      const jpeg_component_info& component = info.comp_info[index];
      const unsigned row_count = component.v_samp_factor * DCTSIZE, column_count = component.width_in_blocks * DCTSIZE;
      planes[index] =
          info.mem->alloc_sarray(reinterpret_cast<j_common_ptr>(&info), JPOOL_IMAGE, column_count, row_count);
      for (unsigned y = 0; y < row_count; ++y) {
        for (unsigned x = 0; x < column_count; ++x) {
          planes[index][y][x] = static_cast<JSAMPLE>(std::lround(evaluate_component(
              index, (x + 0.5) * info.max_h_samp_factor / component.h_samp_factor / options.width,
              (top + (y + 0.5) * info.max_v_samp_factor / component.v_samp_factor) / options.height)));
        }
      }
    }
    jpeg_write_raw_data(&info, planes.data(), info.max_v_samp_factor * DCTSIZE);
  }
  jpeg_finish_compress(&info);
  jpeg_destroy_compress(&info);
  std::string bytes(reinterpret_cast<const char*>(data), size);
  std::free(data);
  return bytes;
}

/// Returns a profile with a linear tone curve. An RGB profile has the primaries of sRGB, with red and blue exchanged.
std::string make_linear_profile(bool is_gray) {
  cmsToneCurve* curve = cmsBuildGamma(nullptr, 1);
  const std::array curves{curve, curve, curve};
  const cmsCIExyY white{0.3127, 0.3290, 1};
  const cmsCIExyYTRIPLE primaries{{0.15, 0.06, 1}, {0.30, 0.60, 1}, {0.64, 0.33, 1}};
  cmsHPROFILE profile =
      is_gray ? cmsCreateGrayProfile(cmsD50_xyY(), curve) : cmsCreateRGBProfile(&white, &primaries, curves.data());
  cmsUInt32Number size = 0;
  cmsSaveProfileToMem(profile, nullptr, &size);
  std::string bytes(size, '\0');
  cmsSaveProfileToMem(profile, bytes.data(), &size);
  cmsCloseProfile(profile);
  cmsFreeToneCurve(curve);
  return bytes;
}

double encode_srgb(double linear) {
  return 1.055 * std::pow(linear, 1 / 2.4) - 0.055;
}

/// Returns the largest difference from `expected(u, v)`, whose arguments are in the unit square.
template <class Expected>
int compute_decoding_error(const JpegOptions& options, Expected expected, const std::string& expected_warning = "") {
  std::size_t pixel_budget = 1'000'000;
  std::string warning;
  const Bitmap bitmap = decode_bitmap(encode_jpeg(options), pixel_budget, warning).value_or(Bitmap{});
  EXPECT_EQ(warning, expected_warning);
  EXPECT_EQ(std::ssize(bitmap.pixels), options.width * options.height);
  return compute_max_error({bitmap.width, bitmap.height, bitmap.pixels},
                           [&](double x, double y) { return expected(x / options.width, y / options.height); });
}

TEST(JpegDecoding, AcceptsAnySamplingFactors) {
  for (unsigned seed = 0; seed < 60; ++seed) {
    Random random(seed);
    JpegOptions options;
    // A minimum coded unit has at most 10 blocks.
    for (int block_count = 11; block_count > 10;) {
      block_count = 0;
      for (std::array<int, 2>& factors : options.sampling_factors) {
        factors = {1 + make_random_index(random, 4), 1 + make_random_index(random, 4)};
        block_count += factors[0] * factors[1];
      }
    }
    EXPECT_LE(compute_decoding_error(options, evaluate_pixel), 7) << seed;
  }
}

TEST(JpegDecoding, ConvertsColorProfileToSrgb) {
  const auto convert_rgb = [](double u, double v) {
    const auto [red, green, blue] = evaluate_rgb(u, v);
    return make_pixel(encode_srgb(blue), encode_srgb(green), encode_srgb(red), 1);
  };
  EXPECT_LE(compute_decoding_error({.profile = make_linear_profile(false)}, convert_rgb), 4);
  const auto convert_gray = [](double u, double v) {
    const double gray = encode_srgb(evaluate_component(0, u, v) / 255);
    return make_pixel(gray, gray, gray, 1);
  };
  EXPECT_LE(compute_decoding_error({.sampling_factors = {{1, 1}}, .profile = make_linear_profile(true)}, convert_gray),
            2);
}

TEST(JpegDecoding, WarnsAboutInvalidColorProfile) {
  for (const std::string& profile : {std::string("not a profile"), make_linear_profile(true)}) {
    EXPECT_LE(compute_decoding_error({.profile = profile}, evaluate_pixel,
                                     "its color profile is invalid for the image, and is ignored"),
              3);
  }
}

/// Records the levels that are requested from another source.
struct RecordingSource final : BitmapSource {
  std::shared_ptr<const BitmapSource> source;
  mutable std::vector<int> levels;

  std::shared_ptr<const ScaledBitmap> decode_level(int level) const override {
    levels.push_back(level);
    return source->decode_level(level);
  }

  const ScaledBitmap& get_retained_level() const override { return source->get_retained_level(); }
  std::string_view get_file_bytes() const override { return source->get_file_bytes(); }
};

std::shared_ptr<const Bitmap> load_at_level(const JpegOptions& options, int level) {
  std::string bytes = encode_jpeg(options);
  std::string warning;
  return load_bitmap(bytes, [&](std::int64_t, std::int64_t) { return level; }, warning);
}

using DeferredBitmaps = DrawingTest;

TEST_P(DeferredBitmaps, MatchImageAtEveryScaleAndOrientation) {
  for (std::uint8_t orientation = 1; orientation <= 8; ++orientation) {
    const std::shared_ptr<const Bitmap> bitmap =
        load_at_level({.width = 321, .height = 193, .orientation = orientation}, 2);
    ASSERT_EQ(bitmap->width, orientation > 4 ? 193 : 321);
    const Drawing drawing = make_box(Rectangle::at(0, 0, bitmap->width, bitmap->height), {bitmap});
    for (const double scale : {0.06, 0.12, 0.24, 0.3, 0.6}) {
      const double width = bitmap->width * scale, height = bitmap->height * scale;
      const auto compute_expected = [&](double x, double y) {
        const double u = x / width, v = y / height;
        // The stored position of a displayed one, by the Exif specification.
        const std::array<Point2, 8> stored{
            {{u, v}, {1 - u, v}, {1 - u, 1 - v}, {u, 1 - v}, {v, u}, {v, 1 - u}, {1 - v, 1 - u}, {1 - v, u}}};
        return evaluate_pixel(stored[orientation - 1].x, stored[orientation - 1].y);
      };
      const Snapshot image = render(drawing, static_cast<int>(width), static_cast<int>(height), {{}, {scale, scale}});
      EXPECT_LE(compute_max_error(image, compute_expected), 3) << int{orientation} << " " << scale;
    }
  }
}

TEST_P(DeferredBitmaps, DecodeOnlyVisibleLevelsOnce) {
  const auto recorder = std::make_shared<RecordingSource>();
  recorder->source = load_at_level({.width = 320, .height = 192}, 3)->source;
  const Drawing drawing = make_box({0, 0, 320, 192}, {std::make_shared<const Bitmap>(Bitmap{320, 192, {}, recorder})});
  render(drawing, 32, 32, {{1000, 0}});
  for (const double scale : {0.1, 0.11, 3.0, 0.1}) render(drawing, 32, 32, {{}, {scale, scale}});
  EXPECT_EQ(recorder->levels, (std::vector{3, 0}));
}

KERF_TEST_ON_EACH_DEVICE(DeferredBitmaps);

}  // namespace
}  // namespace kerf::testing
