// Compares solids from the `Solid` builder API with analytic volumes and with equivalent `.csg` text.
#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <numbers>
#include <span>
#include <utility>
#include <vector>

#include <gtest/gtest.h>

#include "kerf/model.h"
#include "kerf/renderer.h"

namespace kerf::testing {
namespace {

using std::numbers::pi;

/// Returns a 400x400 orthographic depth image that spans [-4, 4] on both axes of the view with `rotation`.
ImageView<float> render_depth(const Solid& solid, const Point& rotation) {
  Renderer renderer(DeviceChoice::kCpu);
  renderer.set_solid(solid);
  renderer.draw(Camera{{0, 0, 0}, rotation, 4, 90, Projection::kOrthographic}, {400, 400, 1, true});
  return renderer.read().depth;
}

/// Integrates the thickness of `solid` along z. No line parallel to z may cross its surface more than twice.
double measure_volume(const Solid& solid) {
  const ImageView<float> top_depth = render_depth(solid, {0, 0, 0});
  const ImageView<float> bottom_depth = render_depth(solid, {180, 0, 0});
  double thickness_sum = 0;
  for (int y = 0; y < 400; ++y) {
    for (int x = 0; x < 400; ++x) {
      if (const double thickness = 8 - top_depth.at(x, y) - bottom_depth.at(x, 399 - y); std::isfinite(thickness))
        thickness_sum += thickness;
    }
  }
  return thickness_sum * 0.02 * 0.02;
}

TEST(SolidBuilder, RejectsExponentialTreeGrowth) {
  Solid solid = Solid::cube({1, 1, 1});
  for (int step = 0; step < 23; ++step) solid = solid | solid.translated({1, 0, 0});
  EXPECT_THROW(solid | solid, Error);
}

TEST(SolidBuilder, MatchesAnalyticVolumes) {
  const Solid cube = Solid::cube({2, 2, 2});
  const Path washer = Path::ellipse({}, {3, 3}).append(Path::ellipse({}, {1, 1}));
  const std::vector<Point> vertices{{0, 0, 0}, {3, 0, 0}, {0, 3, 0}, {0, 0, 3}};
  const std::vector<std::array<std::uint32_t, 3>> faces{{0, 1, 2}, {0, 1, 3}, {1, 2, 3}, {0, 2, 3}};
  const std::vector<std::pair<Solid, double>> cases{{Solid::cube({1, 2, 3}), 6},
                                                    {Solid::sphere(3), 36 * pi},
                                                    {Solid::cylinder(2, 3), 18 * pi},
                                                    {Solid::cylinder(2, 3, 6), 27 * std::sqrt(3)},
                                                    {Solid::cone(3, 2), 4 * pi},
                                                    {Solid::polyhedron(vertices, faces), 4.5},
                                                    {Solid::extrusion(washer, 2), 16 * pi},
                                                    {Solid::extrusion(Path::rectangle({-1, -1, 1, 1}), 3, 0, 0), 4},
                                                    {Solid::extrusion(Path::ellipse({}, {2, 2}), 3, 90), 12 * pi},
                                                    {Solid::revolution(Path::ellipse({2, 0}, {1, 1})), 4 * pi * pi},
                                                    {Solid::revolution(Path::rectangle({1, 0, 3, 1}), -90), 2 * pi},
                                                    {cube | cube.translated({1, 0, 0}), 12},
                                                    {cube & cube.translated({1, 1, 0}), 2},
                                                    {cube - cube.translated({1, 1, 1}), 7},
                                                    {cube.scaled({-1, 1.5, 0.5}).rotated({10, 20, 30}), 6},
                                                    {(cube | cube.translated({-3, 0, 0})).hull(), 20},
                                                    {cube.minkowski_sum(Solid::cube({1, 1, 1})), 27}};
  for (std::size_t i = 0; i < cases.size(); ++i)
    EXPECT_NEAR(measure_volume(cases[i].first) / cases[i].second, 1, 0.006) << i;
}

TEST(SolidBuilder, PositionsPrimitivesLikeOpenScad) {
  const Solid built =
      Solid::union_of({{Solid::cube({3, 2, 1}).rotated({90, 0, 90}), Solid::sphere(1.5, 7),
                        Solid::cone(2, 2, 1, 5, true).transformed({{{1, 0.5, 0, -1}, {0, 1, 0, 0}, {0, 0, 1, 0}}})}});
  const Model parsed = parse_model(R"(
    multmatrix([[0, 0, 1, 0], [1, 0, 0, 0], [0, 1, 0, 0]]) cube([3, 2, 1]);
    sphere(r = 1.5, $fn = 7);
    multmatrix([[1, 0.5, 0, -1]]) cylinder(h = 2, r1 = 2, r2 = 1, center = true, $fn = 5);)");
  const ImageView<float> built_depth = render_depth(built, {50, 0, 20});
  const ImageView<float> parsed_depth = render_depth(parsed.solid, {50, 0, 20});
  for (int y = 0; y < 400; ++y)
    ASSERT_TRUE(std::equal(built_depth.row(y), built_depth.row(y) + 400, parsed_depth.row(y))) << y;
}

/// Appends the first `face_count` faces of a cube about the origin. The last face is the top.
void add_cube_faces(double half_size, int face_count, std::vector<Point>& vertices,
                    std::vector<std::array<std::uint32_t, 3>>& triangles) {
  const std::uint32_t faces[6][4] = {{0, 2, 3, 1}, {0, 1, 5, 4}, {2, 6, 7, 3},
                                     {0, 4, 6, 2}, {1, 3, 7, 5}, {4, 5, 7, 6}};
  const auto first = static_cast<std::uint32_t>(vertices.size());
  for (int corner = 0; corner < 8; ++corner) {
    const auto get_coordinate = [&](int axis) { return (corner >> axis & 1) != 0 ? half_size : -half_size; };
    vertices.push_back({get_coordinate(0), get_coordinate(1), get_coordinate(2)});
  }
  for (const auto& [a, b, c, d] : std::span(faces).first(face_count))
    triangles.insert(triangles.end(), {{first + a, first + b, first + c}, {first + a, first + c, first + d}});
}

TEST(SolidBuilder, MeshIsRepairedOnlyInBooleans) {
  std::vector<Point> vertices{{100, 0, 0}};
  std::vector<std::array<std::uint32_t, 3>> triangles;
  add_cube_faces(1, 5, vertices, triangles);
  const Solid open_box = Solid::mesh(vertices, triangles);
  EXPECT_NEAR(render_depth(open_box, {0, 0, 0}).at(210, 190), 5, 1e-4);
  EXPECT_NEAR(render_depth(open_box | Solid::cube({0.1, 0.1, 0.1}), {0, 0, 0}).at(180, 190), 5, 1e-4);
  EXPECT_NEAR(measure_volume(open_box - Solid::cube({2, 2, 2})), 7, 0.01);
  EXPECT_NEAR(measure_volume(open_box.hull()), 8, 0.01);
  EXPECT_THROW(Solid::mesh(vertices, {{{0, 1, 9}}}), Error);
}

TEST(SolidBuilder, MeshShowsABoxInsideARoom) {
  std::vector<Point> vertices;
  std::vector<std::array<std::uint32_t, 3>> triangles;
  add_cube_faces(10, 6, vertices, triangles);
  add_cube_faces(1, 6, vertices, triangles);
  Renderer renderer(DeviceChoice::kCpu);
  renderer.set_solid(Solid::mesh(vertices, triangles));
  renderer.draw(Camera{{0, 0, 0}, {0, 0, 0}, 5, 90}, {40, 40, 1, true});
  EXPECT_NEAR(renderer.read().depth.at(21, 20), 4, 1e-4);
  EXPECT_NEAR(renderer.read().depth.at(29, 20), 15, 1e-4);
}

TEST(SolidBuilder, ReturnsEmptySolidForZeroSizeAndRejectsInvalidArguments) {
  const Solid sphere = Solid::sphere(1);
  for (const Solid& empty :
       {Solid::cube({1, 0, 1}), Solid::sphere(0), Solid::cone(1, 0), sphere.scaled({1, 1, 0}), Solid::extrusion({}, 1),
        Solid() - sphere, Solid() & sphere, Solid::intersection_of({}), Solid().hull()})
    EXPECT_EQ(measure_volume(empty), 0);
  EXPECT_THROW(Solid::cube({1, -1, 1}), Error);
  EXPECT_THROW(Solid::sphere(NAN), Error);
  EXPECT_THROW(Solid::sphere(1, 2), Error);
  EXPECT_THROW(sphere.translated({INFINITY, 0, 0}), Error);
  EXPECT_THROW(sphere.colored({2, 0, 0}), Error);
  EXPECT_THROW(Solid::revolution(Path::rectangle({-1, 0, 1, 1})), Error);
  EXPECT_THROW(Solid::extrusion(Path::rectangle({0, 0, 1, 1}), 1, 1e12), Error);
  const std::vector<Point> vertices{{0, 0, 0}, {3, 0, 0}, {0, 3, 0}};
  EXPECT_THROW(Solid::polyhedron(vertices, {{{0, 1, 3}}}), Error);
  std::vector<Warning> warnings;
  Solid::polyhedron(vertices, {}, &warnings);
  EXPECT_EQ(warnings.size(), 1);
}

}  // namespace
}  // namespace kerf::testing
