#include <algorithm>

#include "mesh/mesh_repair.h"

#include "common/model_support.h"

namespace kerf::testing {
namespace {

/// Appends an unwelded cube: as in an STL file, triangles share no vertices.
void add_box(Mesh& mesh, const Vec3& low, double size, bool is_inverted = false) {
  const int faces[6][4] = {{0, 2, 3, 1}, {4, 5, 7, 6}, {0, 1, 5, 4}, {2, 6, 7, 3}, {0, 4, 6, 2}, {1, 3, 7, 5}};
  for (const auto& [a, b, c, d] : faces) {
    for (const int vertex_index : {a, b, c, a, c, d}) {
      mesh.vertices.push_back(low + size * Vec3(vertex_index & 1, vertex_index >> 1 & 1, vertex_index >> 2));
    }
    for (std::uint32_t first = mesh.vertices.size() - 6; first < mesh.vertices.size(); first += 3) {
      mesh.triangles.push_back({first, first + (is_inverted ? 2 : 1), first + (is_inverted ? 1 : 2)});
    }
  }
}

class MeshRepair : public ::testing::Test {
 protected:
  MeshRepair() { add_box(mesh_, Vec3(0), 2); }

  MeasuredSolid run_repair(RepairWarnings warnings = RepairWarnings::kAmbiguous) {
    const RepairedMesh result = repair_mesh(mesh_, warnings);
    warning_ = result.warning;
    is_closed_ = result.shape->is_closed;
    return MeasuredSolid(make_solid(result.shape));
  }

  Mesh mesh_;
  std::string warning_;
  bool is_closed_ = false;
};

TEST_F(MeshRepair, FlipsAnInvertedShellWithItsCavity) {
  mesh_ = {};
  add_box(mesh_, Vec3(0), 3, true);
  add_box(mesh_, Vec3(1), 1);
  add_box(mesh_, Vec3(5), 2);
  EXPECT_NEAR(run_repair().compute_volume(), 27 - 1 + 8, 1e-9);
  EXPECT_EQ(warning_, "");
}

TEST_F(MeshRepair, FlipsAnInvertedShellThatOnlyABoundingBoxEncloses) {
  // Three boxes that share edges form one shell, whose bounding box has empty corners.
  add_box(mesh_, {2, 2, 0}, 2);
  add_box(mesh_, {4, 2, 2}, 2);
  add_box(mesh_, {2.5, 0.5, 0.5}, 1, true);
  EXPECT_NEAR(run_repair().compute_volume(), 24 + 1, 1e-9);
  // This cavity touches the bottom face.
  add_box(mesh_, {0.5, 0.5, 0}, 0.5, true);
  EXPECT_NEAR(run_repair().compute_volume(), 24 + 1 - 0.125, 1e-9);
}

TEST_F(MeshRepair, ReportsUnambiguousRepairsOnRequest) {
  run_repair(RepairWarnings::kAll);
  EXPECT_EQ(warning_, "");
  std::swap(mesh_.triangles[3][0], mesh_.triangles[3][1]);
  run_repair();
  EXPECT_EQ(warning_, "");
  run_repair(RepairWarnings::kAll);
  EXPECT_THAT(warning_, HasSubstr("reversed winding"));
  std::swap(mesh_.triangles[3][0], mesh_.triangles[3][1]);
  mesh_.triangles.push_back(mesh_.triangles[5]);
  run_repair(RepairWarnings::kAll);
  EXPECT_THAT(warning_, HasSubstr("duplicate faces"));
}

TEST_F(MeshRepair, OrientsRandomlyFlippedFaces) {
  for (unsigned seed = 0; seed < 20; ++seed) {
    Random random(seed);
    for (Triangle& triangle : mesh_.triangles) std::swap(triangle[0], triangle[random.uniform_int(0, 1)]);
    EXPECT_NEAR(run_repair().compute_volume(), 8, 1e-9) << seed;
  }
}

TEST_F(MeshRepair, RemovesDuplicateAndDegenerateFaces) {
  mesh_.triangles.insert(mesh_.triangles.end(), {mesh_.triangles[3], mesh_.triangles[7], {0, 0, 1}, {2, 2, 2}});
  EXPECT_NEAR(run_repair().compute_volume(), 8, 1e-9);
  EXPECT_EQ(warning_, "");
}

TEST_F(MeshRepair, RemovesAReversedDuplicateFace) {
  const auto [a, b, c] = mesh_.triangles[3];
  mesh_.triangles.push_back({a, c, b});
  EXPECT_NEAR(run_repair().compute_volume(), 8, 1e-9);
  EXPECT_TRUE(is_closed_);
}

TEST_F(MeshRepair, ClosesRoundingCracksWithoutAWarning) {
  Random random(3);
  for (Vec3& vertex : mesh_.vertices) vertex += random.uniform_point({Vec3(-1e-6), Vec3(1e-6)});
  EXPECT_NEAR(run_repair().compute_volume(), 8, 1e-4);
  EXPECT_EQ(warning_, "");
}

TEST_F(MeshRepair, PatchesAHoleWithAWarning) {
  mesh_.triangles.resize(10);
  EXPECT_NEAR(run_repair().compute_volume(), 8, 1e-9);
  EXPECT_THAT(warning_, HasSubstr("patched"));
}

TEST_F(MeshRepair, KeepsAMostlyOpenMeshAsASurface) {
  mesh_.triangles.resize(4);
  EXPECT_TRUE(has_bounds(run_repair().get_bounds(), Vec3(0), Vec3(2)));
  EXPECT_FALSE(is_closed_);
  EXPECT_THAT(warning_, HasSubstr("drawn as a surface"));
}

TEST_F(MeshRepair, RejectsALargePatchInANonManifoldMesh) {
  mesh_.triangles.resize(10);
  mesh_.vertices.emplace_back(-1, 1, 0);
  mesh_.triangles.push_back({0, 1, 36});
  run_repair();
  EXPECT_FALSE(is_closed_);
}

TEST_F(MeshRepair, UnitesOverlappingShells) {
  add_box(mesh_, Vec3(1), 2);
  EXPECT_NEAR(run_repair().estimate_volume(), 15, 0.15);
}

TEST_F(MeshRepair, AcceptsShellsThatShareAFaceOrAnEdge) {
  add_box(mesh_, {2, 0, 0}, 2);
  add_box(mesh_, {4, 2, 0}, 2);
  EXPECT_NEAR(run_repair().compute_volume(), 24, 1e-9);
  EXPECT_EQ(warning_, "");
}

}  // namespace
}  // namespace kerf::testing
