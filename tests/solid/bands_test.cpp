// Tests rendering in bands: horizontal ranges of an image's rows.
#include <cmath>
#include <vector>

#include "common/devices.h"
#include "solid/solids.h"

namespace kerf::testing {
namespace {

class Bands : public DeviceTest {};

TEST_P(Bands, EqualRowsOfFullImage) {
  const std::vector<FrameOptions> option_sets{{.samples = 1, .depth = true},
                                              {.samples = 4, .depth = true, .guides = {.crosshairs = true}},
                                              {.depth = true, .edges = true, .look = Look::kStudio}};
  Renderer full_renderer = make_renderer();
  Renderer band_renderer = make_renderer();
  for (unsigned seed = 0; seed < 9; ++seed) {
    RandomSolids random(seed);
    const Solid solid(random.make_tree(6));
    const Camera camera = random.make_camera();
    FrameOptions options = option_sets[seed % option_sets.size()];
    options.width = 101;
    options.height = 300;
    for (Renderer* renderer : {&full_renderer, &band_renderer})
      renderer->set_solid(solid, ColorScheme::named(seed % 2 == 0 ? "ClearSky" : "Cornfield"));
    full_renderer.draw(camera, options);
    const Frame full_frame = full_renderer.read();
    int mismatch_count = 0;
    for (const Band band : {Band{0, 128}, {128, 32}, {160, 140}}) {
      options.band = band;
      band_renderer.draw(camera, options);
      const Frame band_frame = band_renderer.read();
      ASSERT_EQ(band_frame.color.height, band.height);
      for (int y = 0; y < band.height; ++y) {
        for (int x = 0; x < options.width; ++x) {
          const float depth = full_frame.depth.at(x, band.top + y);
          mismatch_count +=
              std::abs(band_frame.color.at(x, y).green - full_frame.color.at(x, band.top + y).green) > 1 ? 1 : 0;
          mismatch_count +=
              depth == band_frame.depth.at(x, y) || std::abs(depth - band_frame.depth.at(x, y)) < 1e-3 ? 0 : 1;
        }
      }
    }
    EXPECT_LE(mismatch_count, 3) << seed;
  }
}

TEST_P(Bands, RejectRowsOutsideImage) {
  for (const Band band : {Band{-1, 5}, {0, 0}, {500, 13}})
    EXPECT_THROW(make_renderer().draw(Camera(), {.band = band}), Error);
}

TEST(BandPlan, PartitionsImageIntoBandsOfBoundedHeight) {
  EXPECT_EQ((FrameOptions{3840, 2160}.bands().size()), 1);
  int next_row = 0;
  for (const Band& band : FrameOptions{32768, 30001}.bands()) {
    EXPECT_EQ(band.top, next_row);
    EXPECT_LE(band.height, 512);
    next_row += band.height;
  }
  EXPECT_EQ(next_row, 30001);
}

KERF_TEST_ON_EACH_DEVICE(Bands);

}  // namespace
}  // namespace kerf::testing
