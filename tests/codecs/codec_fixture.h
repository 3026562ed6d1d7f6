#pragma once

#include <map>
#include <string>
#include <string_view>

#include <zip.h>

#include "common/model_support.h"
#include "kerf/renderer.h"

namespace kerf::testing {

/// A fixture that writes input files to a temporary directory and loads them.
class CodecFixture : public ::testing::Test {
 protected:
  /// Loads `bytes` as the file `name`. Returns the error message, or "no error".
  std::string get_load_error(const std::string& name, std::string_view bytes) const {
    return get_error_message([&] { directory_.load(name, bytes); });
  }

  /// Loads a model that imports the file `name`.
  Model import_file(const std::string& name) const {
    return directory_.load("import.csg", std::format(R"(import(file = "{}");)", name));
  }

  std::filesystem::path write_zip(const std::string& name, const std::map<std::string, std::string>& entries) const {
    zip_t* archive = zip_open((directory_ / name).c_str(), ZIP_CREATE | ZIP_TRUNCATE, nullptr);
    for (const auto& [entry, text] : entries) {
      zip_file_add(archive, entry.c_str(), zip_source_buffer(archive, text.data(), text.size(), 0), 0);
    }
    zip_close(archive);
    return directory_ / name;
  }

  TestDirectory directory_;
};

template <class Value>
void append_bytes(std::string& bytes, const Value& value) {
  bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
}

/// Succeeds if the point (`x`, `y`) of `model`, seen from above, has the unlit color `expected`, with channels in [0,
/// 255]. The face there must be horizontal.
inline ::testing::AssertionResult has_color_at(const Model& model, double x, double y, const Vec3& expected,
                                               const std::optional<Section>& section = std::nullopt) {
  // The sum of OpenSCAD's ambient and diffuse light.
  constexpr double kBrightness = 0.2 + 0.57735;
  Renderer renderer(DeviceChoice::kCpu);
  renderer.set_solid(model.solid, {}, section);
  renderer.draw(Camera{{x, y, 0}, {0, 0, 0}, 50, 1, Projection::kOrthographic}, {1, 1, 1});
  const Pixel pixel = renderer.read().color.at(0, 0);
  const Vec3 actual = Vec3(pixel.red, pixel.green, pixel.blue) / kBrightness;
  if (glm::distance(actual, expected) < 3) return ::testing::AssertionSuccess();
  return ::testing::AssertionFailure() << std::format("the color is ({:.0f}, {:.0f}, {:.0f})", actual.x, actual.y,
                                                      actual.z);
}

}  // namespace kerf::testing
