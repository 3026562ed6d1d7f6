// Helpers that build CSG trees for tests.
#pragma once

#include <vector>

#include "common/random.h"
#include "kerf/camera.h"
#include "solid/tree/solid_node.h"

namespace kerf::testing {

SolidPtr make_box(const Vec3& low, const Vec3& high);
SolidPtr make_sphere(const Vec3& center, double radius, int segment_count);
/// Returns a cylinder along +z whose bottom face is centered on `base`.
SolidPtr make_cylinder(const Vec3& base, double radius, double height, int segment_count);
/// Returns one mesh with a shell for each of `boxes`. The shells may overlap.
SolidPtr make_box_mesh(const std::vector<Box>& boxes);

SolidPtr make_union(std::vector<SolidPtr> operands);
SolidPtr make_difference(std::vector<SolidPtr> operands);
SolidPtr make_intersection(std::vector<SolidPtr> operands);

/// Returns $KERF_TEST_EFFORT, which multiplies the number of random cases. The default is 1.
unsigned get_case_multiplier();

/// Generates random solids within about 4 units of the origin. Most faces lie on an integer grid, so many coincide.
/// $KERF_TEST_SEED is added to every seed.
class RandomSolids {
 public:
  explicit RandomSolids(unsigned seed);

  /// Returns a tree of random Booleans with `leaf_count` leaves. Half of the trees are rotated and sheared.
  SolidPtr make_tree(int leaf_count);
  /// Returns a random camera, which may be outside or among the shapes.
  Camera make_camera();
  /// Returns a point whose coordinates are in [-`extent`, `extent`].
  Vec3 generate_point(double extent);

 private:
  // These map `Random::uniform_uint32` to a range, so that a seed gives the same solid with every standard library.
  int generate_int(int low, int high);
  double generate_real(double low, double high);

  Affine make_transform();
  SolidPtr make_leaf();
  SolidPtr make_subtree(int leaf_count);

  Random random_;
};

}  // namespace kerf::testing
