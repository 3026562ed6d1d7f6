#include <algorithm>
#include <cmath>
#include <memory>

#include <gmock/gmock.h>

#include "common/random.h"
#include "viewer/label_layout.h"
#include "viewer/readouts.h"
#include "viewer/snapping.h"

namespace kerf::viewer {
namespace {

using ::testing::DoubleNear;
using ::testing::Pointwise;

constexpr double kSnapRadiusPixels = 9;
/// A plate with a through hole, a 30 degree ramp at one end, and a block on top.
constexpr std::string_view kBracketScript = R"(
difference() {
  cube([40, 30, 6]);
  translate([12, 12, -1]) cylinder(d = 5, h = 9, $fn = 32);
  translate([32, -1, 6]) rotate([0, 30, 0]) cube([20, 40, 20]);
}
translate([2, 22, 0]) cube([10, 6, 13.5]);
)";

class SnappingTest : public ::testing::TestWithParam<Projection> {
 protected:
  SnappingTest() {
    view_.document = std::make_shared<Document>(std::make_shared<Renderer>(DeviceChoice::kCpu), apps::Options{},
                                                parse_script(kBracketScript), PartFilter{}, view_.get_size());
    features_ = find_features(view_.document->get_solid());
  }

  /// Clicks `offset_pixels` from the image of `point`.
  Pick pick_near(const Point& point, Point2 offset_pixels = {}) const {
    const PickQuery query(view_, view_.project_point(point).value_or(Point2{}) + offset_pixels, kSnapRadiusPixels);
    return query.snap_to_features(features_).value_or(Pick{});
  }

  static std::string find_readout(const std::vector<Pick>& picks, const std::string& label) {
    const std::vector<Readout> readouts = make_pick_readouts(picks);
    const auto readout = std::ranges::find(readouts, label, &Readout::label);
    return readout != readouts.end() ? readout->value : "absent";
  }

  ViewState view_{.frame = {640, 480}, .camera = {{20, 15, 3}, {55, 0, 25}, 120, 22.5, GetParam()}};
  Features features_;
};
INSTANTIATE_TEST_SUITE_P(Viewer, SnappingTest, ::testing::Values(Projection::kPerspective, Projection::kOrthographic));

TEST_P(SnappingTest, VerticesSnapFromOutsideTheSilhouette) {
  const std::vector picks{pick_near({0, 0, 0}, {-4, 4}), pick_near({40, 0, 0}, {2, 5})};
  EXPECT_EQ(find_readout(picks, "Vertex B"), "40, 0, 0");
  EXPECT_EQ(find_readout(picks, "Distance"), "40.000");
  EXPECT_EQ(find_readout({pick_near({32, 0, 6}, {3, 3})}, "Vertex A"), "32, 0, 6");
}

TEST_P(SnappingTest, OccludedFeaturesDoNotSnap) {
  EXPECT_EQ(pick_near({2, 28, 6}).kind, Pick::Kind::kFace);
  EXPECT_EQ(pick_near({22, 30, 0}).kind, Pick::Kind::kFace);
}

TEST_P(SnappingTest, RimAndCenterOfAHoleGiveItsCircle) {
  for (const Pick& pick : {pick_near({14.5, 12, 6}, {2, 0}), pick_near({12, 12, 6}, {3, -2})}) {
    EXPECT_EQ(find_readout({pick}, "Center A"), "12, 12, 6");
    EXPECT_EQ(find_readout({pick}, "Diameter"), "5.000");
    EXPECT_EQ(find_readout({pick}, "Inscribed"), "4.976 (32 sides)");
  }
}

TEST_P(SnappingTest, FacesGiveDistancesAndAngles) {
  const Pick plate_top = pick_near({23, 9, 6});
  EXPECT_EQ(find_readout({plate_top, pick_near({7, 25, 13.5})}, "Perpendicular"), "7.500");
  EXPECT_EQ(find_readout({plate_top, pick_near({36, 15, 6 - 4 / std::sqrt(3)})}, "Angle"), "150.000°");
  EXPECT_EQ(find_readout({pick_near({12, 12, 6}), pick_near({20, 0, 3})}, "Perpendicular"), "12.000");
}

TEST_P(SnappingTest, EdgesGiveLengthsDistancesAndAngles) {
  const Pick bottom_edge = pick_near({20, 0, 0}, {0, 3});
  EXPECT_EQ(find_readout({bottom_edge}, "Length"), "40.000");
  EXPECT_EQ(find_readout({bottom_edge, pick_near({10, 0, 6})}, "Perpendicular"), "6.000");
  EXPECT_EQ(find_readout({bottom_edge, pick_near({23, 9, 6})}, "Perpendicular"), "6.000");
  EXPECT_EQ(find_readout({bottom_edge, pick_near({36, 0, 6 - 4 / std::sqrt(3)})}, "Angle"), "30.000°");
}

TEST_P(SnappingTest, RenderedPointsLieOnTheSurfaceUnderThePointer) {
  const Point2 pixel{330.5, 250.5};
  const Point point = PickQuery(view_, pixel, 0).pick_rendered_point().value_or(Pick{}).point;
  const Point2 projected = view_.project_point(point).value_or(Point2{});
  EXPECT_THAT((Point{projected.x, projected.y, point[2]}), Pointwise(DoubleNear(1e-3), Point{pixel.x, pixel.y, 6}));
  EXPECT_FALSE(PickQuery(view_, {0, 0}, kSnapRadiusPixels).find_focus());
}

TEST(Viewer, LabelsCoverNeitherEachOtherNorMarkers) {
  testing::Random random(7);
  const Rectangle area = Rectangle::at(0, 0, 300, 200);
  for (int trial = 0; trial < 50; ++trial) {
    const Point2 anchor{random.uniform_real(-20, 320), random.uniform_real(-20, 220)};
    const Rectangle marker = Rectangle::at(anchor.x, anchor.y, 10, 10);
    std::vector<Rectangle> labels(6, Rectangle::at(anchor.x, anchor.y, random.uniform_real(20, 100), 20));
    separate_labels(labels, {marker}, area);
    for (std::size_t i = 0; i < labels.size(); ++i) {
      EXPECT_TRUE(area.grown(1e-9, 1e-9).contains(labels[i]));
      EXPECT_TRUE(labels[i].intersection(marker).empty());
      for (std::size_t j = 0; j < i; ++j) EXPECT_TRUE(labels[i].intersection(labels[j]).empty());
    }
  }
}

}  // namespace
}  // namespace kerf::viewer
