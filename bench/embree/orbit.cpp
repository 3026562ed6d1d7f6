// The mesh-based peer renderer: Embree traces a precomputed mesh with the widest ray packets that the CPU supports, and
// writes depth and gray shading.
//   embree_orbit MESH.stl WIDTH HEIGHT FRAMES TARGET_X TARGET_Y TARGET_Z DISTANCE
#include "../orbit.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <fstream>
#include <numbers>
#include <numeric>
#include <stdexcept>
#include <string>
#include <vector>

#include <embree4/rtcore.h>
#include <tbb/parallel_for.h>

namespace {

constexpr int kPacketColumnCount = 4;
// Embree falls back to single rays for a packet that is wider than the CPU's SIMD registers.
#ifdef __AVX512F__
using Packet = RTCRayHit16;
constexpr auto kIntersect = rtcIntersect16;
#else
using Packet = RTCRayHit8;
constexpr auto kIntersect = rtcIntersect8;
#endif
constexpr int kPacketSize = sizeof(Packet::ray.tfar) / sizeof(float);
constexpr int kPacketRowCount = kPacketSize / kPacketColumnCount;
constexpr double kRadiansPerDegree = std::numbers::pi / 180;

using Float3 = std::array<float, 3>;

/// Returns the vertices of a binary STL file, three per triangle.
std::vector<Float3> read_stl_vertices(const char* path) {
  std::ifstream file(path, std::ios::binary);
  file.seekg(84);
  std::vector<Float3> vertices;
  for (std::array<char, 50> record{}; file.read(record.data(), record.size());) {
    vertices.resize(vertices.size() + 3);
    std::memcpy(&vertices[vertices.size() - 3], &record[sizeof(Float3)], 3 * sizeof(Float3));
  }
  return vertices;
}

RTCScene build_scene(RTCDevice device, const std::vector<Float3>& vertices) {
  RTCGeometry mesh = rtcNewGeometry(device, RTC_GEOMETRY_TYPE_TRIANGLE);
  std::ranges::copy(vertices,
                    static_cast<Float3*>(rtcSetNewGeometryBuffer(mesh, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3,
                                                                 sizeof(Float3), vertices.size())));
  auto* indices = static_cast<unsigned*>(rtcSetNewGeometryBuffer(mesh, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT3,
                                                                 3 * sizeof(unsigned), vertices.size() / 3));
  std::iota(indices, indices + vertices.size(), 0U);
  rtcCommitGeometry(mesh);
  RTCScene scene = rtcNewScene(device);
  rtcAttachGeometry(scene, mesh);
  rtcCommitScene(scene);
  return scene;
}

/// OpenSCAD's default camera, rotated by `degrees` about z. `right` and `down` span one pixel at unit distance.
struct CameraRays {
  Float3 eye, right, down, forward;

  CameraRays(const Float3& target, double distance, double degrees, int height) {
    const double polar_angle = 55 * kRadiansPerDegree;
    const double azimuth = (25 + degrees) * kRadiansPerDegree;
    const double pixel_size = 2 * std::tan(11.25 * kRadiansPerDegree) / height;
    const double horizontal_forward[3] = {-std::sin(azimuth), std::cos(azimuth), 0};
    const double horizontal_right[3] = {std::cos(azimuth), std::sin(azimuth), 0};
    for (int k = 0; k < 3; ++k) {
      const double up = k == 2 ? 1 : 0;
      forward[k] = static_cast<float>(horizontal_forward[k] * std::sin(polar_angle) - up * std::cos(polar_angle));
      down[k] = static_cast<float>(-pixel_size *
                                   (horizontal_forward[k] * std::cos(polar_angle) + up * std::sin(polar_angle)));
      right[k] = static_cast<float>(pixel_size * horizontal_right[k]);
      eye[k] = static_cast<float>(target[k] - forward[k] * distance);
    }
  }
};

struct Framebuffer {
  int width, height;
  std::vector<float> depths = std::vector<float>(static_cast<std::size_t>(width) * height);
  std::vector<std::uint32_t> colors = std::vector<std::uint32_t>(depths.size());
};

void trace_packet_row(RTCScene scene, const CameraRays rays, int top, Framebuffer& framebuffer) {
  RTCIntersectArguments arguments;
  rtcInitIntersectArguments(&arguments);
  arguments.flags = RTC_RAY_QUERY_FLAG_COHERENT;
  arguments.feature_mask = RTC_FEATURE_FLAG_TRIANGLE;
  alignas(64) std::array<int, kPacketSize> active{};
  active.fill(-1);
  alignas(64) std::array<float, kPacketSize> xs{};
  alignas(64) std::array<float, kPacketSize> ys{};
  Packet packet{};
  auto& [ray, hit] = packet;
  for (int i = 0; i < kPacketSize; ++i) {
    const auto [row, column] = std::div(i, kPacketColumnCount);
    xs[i] = static_cast<float>(column) + 0.5F * static_cast<float>(1 - framebuffer.width);
    ys[i] = static_cast<float>(top + row) + 0.5F * static_cast<float>(1 - framebuffer.height);
    ray.org_x[i] = rays.eye[0];
    ray.org_y[i] = rays.eye[1];
    ray.org_z[i] = rays.eye[2];
    ray.mask[i] = ~0U;
    hit.Ng_z[i] = 1;
  }
  for (int left = 0; left < framebuffer.width; left += kPacketColumnCount) {
    for (int i = 0; i < kPacketSize; ++i) {
      const float x = xs[i] + static_cast<float>(left);
      ray.dir_x[i] = rays.forward[0] + x * rays.right[0] + ys[i] * rays.down[0];
      ray.dir_y[i] = rays.forward[1] + x * rays.right[1] + ys[i] * rays.down[1];
      ray.dir_z[i] = rays.forward[2] + x * rays.right[2] + ys[i] * rays.down[2];
      ray.tfar[i] = INFINITY;
      hit.geomID[i] = RTC_INVALID_GEOMETRY_ID;
    }
    kIntersect(active.data(), scene, &packet, &arguments);
    alignas(64) std::array<int, kPacketSize> colors;
    for (int i = 0; i < kPacketSize; ++i) {
      const float normal_dot_forward =
          hit.Ng_x[i] * rays.forward[0] + hit.Ng_y[i] * rays.forward[1] + hit.Ng_z[i] * rays.forward[2];
      const float normal_length_squared =
          hit.Ng_x[i] * hit.Ng_x[i] + hit.Ng_y[i] * hit.Ng_y[i] + hit.Ng_z[i] * hit.Ng_z[i];
      colors[i] = static_cast<int>(255 * std::fabs(normal_dot_forward) / std::sqrt(normal_length_squared)) * 0x010101;
    }
    for (int row = 0; row < kPacketRowCount; ++row) {
      const std::size_t pixel_index = static_cast<std::size_t>(top + row) * framebuffer.width + left;
      std::memcpy(&framebuffer.depths[pixel_index], &ray.tfar[row * kPacketColumnCount],
                  kPacketColumnCount * sizeof(float));
      std::memcpy(&framebuffer.colors[pixel_index], &colors[row * kPacketColumnCount],
                  kPacketColumnCount * sizeof(int));
    }
  }
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 9)
    throw std::invalid_argument(
        "expected 8 arguments (MESH.stl WIDTH HEIGHT FRAMES TARGET_X TARGET_Y TARGET_Z DISTANCE), got " +
        std::to_string(argc - 1));
  const std::vector<Float3> vertices = read_stl_vertices(argv[1]);
  Framebuffer framebuffer{std::stoi(argv[2]) / kPacketColumnCount * kPacketColumnCount,
                          std::stoi(argv[3]) / kPacketColumnCount * kPacketColumnCount};
  const Float3 target{std::stof(argv[5]), std::stof(argv[6]), std::stof(argv[7])};

  RTCDevice device = rtcNewDevice("frequency_level=simd512");
  RTCScene scene = nullptr;
  const double build_ms = kerf::bench::measure_ms([&] { scene = build_scene(device, vertices); });
  const double frame_ms = kerf::bench::measure_median_orbit_ms(std::stoi(argv[4]), [&](double degrees) {
    const CameraRays rays(target, std::stod(argv[8]), degrees, framebuffer.height);
    tbb::parallel_for(0, framebuffer.height, kPacketRowCount,
                      [&](int top) { trace_packet_row(scene, rays, top, framebuffer); });
  });
  const auto covered_pixel_count = std::ranges::count_if(framebuffer.depths, [](float depth) { return depth < 1e30F; });
  std::printf("{\"build_ms\": %.3f, \"frame_ms\": %.3f, \"covered\": %td}\n", build_ms, frame_ms, covered_pixel_count);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
