// Parsers for the options whose values have their own syntax. Each throws `std::runtime_error` for an invalid value.
#pragma once

#include <string>
#include <vector>

#include "common/options.h"

namespace kerf::apps {

/// Applies `--camera`: a view name, 6 or 7 comma-separated numbers, or "" for the default view.
void apply_camera_option(const std::string& value, Options& options);

/// Applies `--imgsize`: WIDTH,HEIGHT or WIDTHxHEIGHT.
void apply_image_size_option(const std::string& value, FrameOptions& frame);

/// Applies one `--view`: a comma-separated list of overlays.
void apply_view_option(const std::string& value, FrameOptions& frame);

/// Parses a number of pixels, or a length in one of the absolute units of CSS. Returns pixels at `dpi`.
double parse_length_option(const std::string& option_name, const std::string& value, double dpi);

/// Parses `--sheet`: a comma-separated list of view names, or "all".
std::vector<std::string> parse_sheet_option(const std::string& value);

/// Parses `--section`: SIDE[:POSITION], where SIDE, the side to remove, is an axis or a normal X,Y,Z.
SectionOptions parse_section_option(const std::string& value);

/// Sets the range of animation frames from "K/N", the K-th of N equal parts.
void apply_shard_option(const std::string& value, Options& options);

}  // namespace kerf::apps
