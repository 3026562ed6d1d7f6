// Formats the camera and the measurements, for the panel and the clipboard.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "measurement.h"

namespace kerf::viewer {

/// Returns the number of decimal digits that resolves `extent` / 10,000.
int compute_decimal_count(double extent);

/// Returns the options that reproduce a view: `--camera`, and `--projection` and `--section` unless they are defaults.
std::string format_camera_options(const Camera& camera, const std::optional<Section>& section);

/// One row of the measurement table.
struct Readout {
  std::string label;
  std::string value;
};

/// Returns the rows of each pick, followed for two picks by their displacement, distances and angle.
std::vector<Readout> make_pick_readouts(std::span<const Pick> picks);
std::vector<Readout> make_bounds_readouts(const Bounds& bounds);

/// Formats `length` with three decimals, or with more if they are needed to resolve `extent` / 1,000.
std::string format_length(double length, double extent);
std::string format_angle(double degrees);
/// Returns the size of a circle or an edge, or "" for another pick.
std::string format_pick_size(const Pick& pick);
/// Returns the file name without its directory, and the line if it is known.
std::string format_location(const Place& location);

/// Returns "A" for index 0, and "B" for index 1.
std::string get_pick_label(std::size_t index);

}  // namespace kerf::viewer
