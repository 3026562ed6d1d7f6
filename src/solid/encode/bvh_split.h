// The top-down step of BVH construction: a split by the binned surface area heuristic (SAH).
#pragma once

#include <bit>
#include <cstdint>
#include <limits>
#include <span>

namespace kerf {

using Float4 = float __attribute__((vector_size(16)));

inline Float4 compute_minimum(Float4 a, Float4 b) {
  return a < b ? a : b;
}

inline Float4 compute_maximum(Float4 a, Float4 b) {
  return a > b ? a : b;
}

/// A single-precision box in the first three lanes, empty by default.
struct FloatBox {
  Float4 low = Float4{} + std::numeric_limits<float>::max();
  Float4 high = Float4{} - std::numeric_limits<float>::max();

  void add(const FloatBox& other) {
    low = compute_minimum(low, other.low);
    high = compute_maximum(high, other.high);
  }
};

/// The bounds of a triangle, with its index in the fourth lane. Splits move these records, so that they read memory
/// sequentially.
struct TriangleBox : FloatBox {
  /// Makes the index a normal float, since arithmetic on subnormal ones is slow.
  static constexpr std::uint32_t kExponentBit = 1U << 30;

  void set_index(std::uint32_t index) { low[3] = std::bit_cast<float>(index | kExponentBit); }
  std::uint32_t get_index() const { return std::bit_cast<std::uint32_t>(float{low[3]}) & ~kExponentBit; }
};

/// Partitions at least two `triangles`, and returns the size of the first part. Each part has at least an eighth of
/// them.
std::uint32_t partition_triangles(std::span<TriangleBox> triangles);

}  // namespace kerf
