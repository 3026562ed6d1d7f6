#include "common/model_support.h"

#include <format>
#include <fstream>
#include <stdexcept>

#include "scad/loader/installed_openscad.h"

namespace kerf::testing {
namespace {

std::string format_point(const Vec3& point) {
  return std::format("[{}, {}, {}]", point.x, point.y, point.z);
}

}  // namespace

std::filesystem::path TestDirectory::write(const std::string& name, std::string_view bytes) const {
  std::filesystem::create_directories((*this / name).parent_path());
  std::ofstream(*this / name, std::ios::binary) << bytes;
  return *this / name;
}

std::filesystem::path TestDirectory::export_with_openscad(const std::string& name, std::string_view script) const {
  const ProcessResult result = scad::run_installed_openscad({"-o", *this / name, write("exported.scad", script)}, {});
  if (result.exit_status != 0) throw std::runtime_error(result.standard_error);
  return *this / name;
}

std::string make_translate_csg(const Vec3& translation, std::string_view children) {
  return std::format("multmatrix([[1, 0, 0, {}], [0, 1, 0, {}], [0, 0, 1, {}], [0, 0, 0, 1]]) {{ {} }}", translation.x,
                     translation.y, translation.z, children);
}

std::string get_error_message(const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    return error.what();
  }
  return "no error";
}

std::string get_csg_error(std::string_view csg) {
  return get_error_message([&] { parse_model(csg, "model.csg"); });
}

std::string format_warnings(const Model& model) {
  std::string lines;
  for (const Warning& warning : model.warnings) lines += warning.text() + "\n";
  return lines;
}

::testing::AssertionResult has_bounds(const Box& box, const Vec3& low, const Vec3& high, double tolerance) {
  if (glm::distance(box.low, low) <= tolerance && glm::distance(box.high, high) <= tolerance) {
    return ::testing::AssertionSuccess();
  }
  return ::testing::AssertionFailure() << "expected bounds " << format_point(low) << " to " << format_point(high)
                                       << ", got " << format_point(box.low) << " to " << format_point(box.high);
}

::testing::AssertionResult contains_same_points(const MeasuredSolid& solid, const Box& box,
                                                const std::function<bool(const Vec3&)>& expected, int sample_count) {
  Random random(1);
  for (int i = 0; i < sample_count; ++i) {
    const Vec3 point = random.uniform_point(box.expand_by(box.size() / 10.0));
    if (solid.contains(point) == expected(point)) continue;
    return ::testing::AssertionFailure() << "expected " << format_point(point) << " to be "
                                         << (expected(point) ? "inside" : "outside");
  }
  return ::testing::AssertionSuccess();
}

}  // namespace kerf::testing
