// Perlin noise, as feTurbulence specifies it.

namespace kerf::KERF_TARGET {

/// The position of pixels along one axis of the noise lattice: the two adjacent cells and the interpolation weight.
struct LatticeCoordinate {
  Uint cells[2];
  Float fraction, fade;

  KERF_INLINE LatticeCoordinate(const TurbulenceJob::Axis& axis, int first_pixel, Float offsets, double frequency) {
    const double start = (axis.start + first_pixel * axis.step) * frequency;
    const double first_cell = std::floor(start);
    const Float position =
        mul_add(offsets, static_cast<float>(axis.step * frequency), static_cast<float>(start - first_cell));
    fraction = position - floor(position);
    fade = fraction * fraction * (3.0F - 2.0F * fraction);
    const auto wrap_cell = [](double cell) {
      return static_cast<float>(cell - std::floor(cell / kLatticeSize) * kLatticeSize);
    };
    for (int side = 0; side < 2; ++side) {
      const Float cell = floor(position) + static_cast<float>(side);
      const Mask wraps = cell >= static_cast<float>(axis.wrap * frequency - first_cell);
      cells[side] = to_int(cell + select(wraps, Float(wrap_cell(first_cell - axis.period * frequency)),
                                         Float(wrap_cell(first_cell)))) &
                    Uint(kLatticeSize - 1U);
    }
  }
};

KERF_FUNCTION void run(const TurbulenceJob& job, const Workgroup& workgroup, Workspace& /*workspace*/) {
  shade_image(job, workgroup, [&](int x, int y) KERF_INLINE_LAMBDA {
    Float sums[4] = {0.0F, 0.0F, 0.0F, 0.0F};
    for (int octave = 0; octave < job.octave_count; ++octave) {
      const LatticeCoordinate lattice_x(job.x, x - job.output.rect.left, get_lane_offsets(), 1 << octave);
      const LatticeCoordinate lattice_y(job.y, y - job.output.rect.top, 0.0F, 1 << octave);
      Float noise[4] = {0.0F, 0.0F, 0.0F, 0.0F};
      for (int i = 0; i < 2; ++i) {
        const Uint column = gather(job.lattice, lattice_x.cells[i]);
        for (int j = 0; j < 2; ++j) {
          const Uint gradient_index = gather(job.lattice, (column + lattice_y.cells[j]) & Uint(kLatticeSize - 1U));
          const Float weight =
              (i == 0 ? 1.0F - lattice_x.fade : lattice_x.fade) * (j == 0 ? 1.0F - lattice_y.fade : lattice_y.fade);
          const Float dx = (lattice_x.fraction - static_cast<float>(i)) * weight;
          const Float dy = (lattice_y.fraction - static_cast<float>(j)) * weight;
          for (int channel = 0; channel < 4; ++channel) {
            const std::uint32_t* gradients = job.lattice + (1 + 2 * channel) * kLatticeSize;
            noise[channel] =
                mul_add(bits_to_float(gather(gradients, gradient_index)), dx,
                        mul_add(bits_to_float(gather(gradients + kLatticeSize, gradient_index)), dy, noise[channel]));
          }
        }
      }
      for (int channel = 0; channel < 4; ++channel) {
        sums[channel] = mul_add(job.fractal ? noise[channel] : abs(noise[channel]), 1 / static_cast<float>(1 << octave),
                                sums[channel]);
      }
    }
    if (job.fractal) {
      for (Float& sum : sums) sum = mul_add(sum, 0.5F, 0.5F);
    }
    return premultiply({sums[0], sums[1], sums[2], sums[3]});
  });
}

}  // namespace kerf::KERF_TARGET
