#pragma once

#include <cstdint>
#include <random>

#include "math/vectors.h"

namespace kerf::testing {

/// A seeded pseudorandom number generator.
class Random {
 public:
  explicit Random(unsigned seed) : engine_(seed) {}

  /// Returns an integer in [`low`, `high`].
  int uniform_int(int low, int high) { return std::uniform_int_distribution(low, high)(engine_); }
  /// Returns a number in [`low`, `high`).
  double uniform_real(double low, double high) { return std::uniform_real_distribution(low, high)(engine_); }
  Vec3 uniform_point(const Box& box) {
    return box.low + box.size() * Vec3{uniform_real(0, 1), uniform_real(0, 1), uniform_real(0, 1)};
  }
  /// Returns the next output of `std::mt19937`. Unlike the distributions above, this sequence is the same in every
  /// standard library.
  std::uint32_t uniform_uint32() { return static_cast<std::uint32_t>(engine_()); }

 private:
  std::mt19937 engine_;
};

}  // namespace kerf::testing
