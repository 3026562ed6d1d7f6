#include "solid/render/sample_patterns.h"

#include <array>
#include <cstdint>
#include <ranges>
#include <span>

namespace kerf {
namespace {

/// The offset from the pixel center, in 1/128 pixel, of one of two samples that are symmetric about it.
using SamplePair = std::array<std::int8_t, 2>;

// Each pattern was found by local search to minimize the mean squared coverage error of a straight edge, over all
// offsets and angles, with extra weight on horizontal and vertical edges.

/// The default has 13 samples; with 11, too many edge angles favor a 3x3 grid. The first four lie near the corners, so
/// that they detect almost every edge through the pixel.
constexpr SamplePair kDefaultPattern[] = {{45, 51}, {-51, 45}, {3, 49}, {30, 24}, {-24, 30}, {-49, 3}};

/// For 3, 5, ..., 13 and 17 samples, including the center. A packet holds four pixels with either 15 or 17.
constexpr SamplePair kSingleStages[][kMaxSampleCount / 2] = {
    {{-39, -39}},
    {{47, 28}, {28, -47}},
    {{-39, -39}, {51, -17}, {17, -51}},
    {{-43, 14}, {-52, -31}, {-31, 52}, {14, 43}},
    {{12, -28}, {23, 47}, {-54, -33}, {-37, 55}, {47, -11}},
    {{-39, -49}, {30, -20}, {-49, -10}, {59, -39}, {-10, 59}, {-20, -30}},
    {{-38, -57}, {-57, 38}, {-46, 6}, {6, 46}, {-16, 24}, {-24, -16}, {-30, 53}, {53, 30}},
};

/// Samples 2i and 2i + 1 are those of `pairs[i]`.
SamplePattern make_pattern(std::span<const SamplePair> pairs) {
  constexpr int kCenter = 1 << (SamplePattern::kFractionBits - 1);
  SamplePattern pattern{};
  for (const auto& [x, y] : pairs) {
    for (const int sign : {1, -1})
      pattern.samples[pattern.sample_count++] = SamplePattern::pack_position(kCenter + sign * x, kCenter + sign * y);
  }
  pattern.first_stage_count = pattern.sample_count;
  return pattern;
}

/// Returns the samples of the default pattern that lie less than 90 degrees from the direction (`x`, `y`).
std::uint32_t find_samples_toward(int x, int y) {
  std::uint32_t samples = 0;
  for (const SamplePair& pair : kDefaultPattern | std::views::reverse)
    samples = samples << 2 | (pair[0] * x + pair[1] * y > 0 ? 1 : 2);
  return samples;
}

/// A straight edge that separates a sample from the center also separates a sample of the stage before, or a
/// neighboring center, in about the same direction. So only the samples toward a difference are traced.
SamplePattern make_default_pattern() {
  constexpr int kFirstStageCount = 4;
  constexpr std::uint32_t kFirstStage = (1U << kFirstStageCount) - 1;
  SamplePattern pattern = make_pattern(kDefaultPattern);
  pattern.first_stage_count = kFirstStageCount;
  for (int i = 0; i < kFirstStageCount; ++i) {
    const int sign = i % 2 == 0 ? 1 : -1;
    pattern.side_samples[i] = kFirstStage & (i < 2 ? find_samples_toward(-sign, 0) : find_samples_toward(0, -sign));
    const auto [x, y] = kDefaultPattern[i / 2];
    pattern.samples[i] |= (~kFirstStage & find_samples_toward(sign * x, sign * y))
                          << SamplePattern::kRefiningSampleShift;
  }
  return pattern;
}

}  // namespace

SamplePattern get_sample_pattern(int sample_count) {
  if (sample_count == 0) return make_default_pattern();
  // The center is one of the samples, so an even count is rounded up to stay symmetric about it.
  if (sample_count > 13) return make_pattern(kSingleStages[6]);
  const int pair_count = sample_count / 2;
  return make_pattern(std::span(kSingleStages[pair_count - 1]).first(pair_count));
}

}  // namespace kerf
