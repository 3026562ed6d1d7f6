#pragma once

#include <filesystem>
#include <format>
#include <functional>
#include <string>
#include <string_view>

#include <gmock/gmock.h>

#include "common/measured_solid.h"
#include "common/random.h"
#include "support/io/temporary_directory.h"

namespace kerf::testing {

using ::testing::HasSubstr;

/// A temporary directory that is removed, with its contents, on destruction.
class TestDirectory {
 public:
  std::filesystem::path operator/(const std::string& name) const { return directory_.get_path() / name; }
  /// Writes `bytes` to the file `name`, creating its parent directories, and returns its path.
  std::filesystem::path write(const std::string& name, std::string_view bytes) const;
  /// Writes `bytes` to the file `name`, and loads that file as a model.
  Model load(const std::string& name, std::string_view bytes) const { return load_model(write(name, bytes)); }
  /// Runs OpenSCAD to export `script` to the file `name`, whose extension selects the format.
  std::filesystem::path export_with_openscad(const std::string& name, std::string_view script) const;

 private:
  TemporaryDirectory directory_;
};

/// Returns `.csg` text that translates `children` by `translation`.
std::string make_translate_csg(const Vec3& translation, std::string_view children);

/// Returns the message of the `Error` that `action` throws, or "no error".
std::string get_error_message(const std::function<void()>& action);
/// Returns the message of the `Error` from parsing `csg` as "model.csg", or "no error".
std::string get_csg_error(std::string_view csg);
/// Returns the warnings of `model`, one per line.
std::string format_warnings(const Model& model);

/// Succeeds if the corners of `box` are within `tolerance` of `low` and `high`.
::testing::AssertionResult has_bounds(const Box& box, const Vec3& low, const Vec3& high, double tolerance = 1e-9);

/// Succeeds if `solid.contains` agrees with `expected` at `sample_count` random points in and around `box`.
::testing::AssertionResult contains_same_points(const MeasuredSolid& solid, const Box& box,
                                                const std::function<bool(const Vec3&)>& expected,
                                                int sample_count = 1000);

}  // namespace kerf::testing
