#pragma once

#include <memory>
#include <string>
#include <vector>

#include <gtest/gtest.h>

#include "compute/device.h"
#include "kerf/error.h"
#include "kerf/renderer.h"

namespace kerf::testing {

/// Returns the name of each instruction set that this CPU supports, and "cuda".
inline std::vector<std::string> list_device_names() {
  std::vector<std::string> names = get_cpu_instruction_sets();
  names.emplace_back("cuda");
  return names;
}

/// A fixture whose parameter is a device name. The "cuda" instance is skipped if there is no GPU.
class DeviceTest : public ::testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    try {
      open_device();
    } catch (const Error& error) {
      GTEST_SKIP() << error.what();
    }
  }

  static std::unique_ptr<Device> open_device() { return GetParam() == "cuda" ? open_cuda() : open_cpu(GetParam()); }

  static Renderer make_renderer(Tuning tuning = {}) {
    if (GetParam() == "cuda") return Renderer(DeviceChoice::kCuda, tuning);
    tuning.instruction_set = GetParam();
    return Renderer(DeviceChoice::kCpu, tuning);
  }
};

#define KERF_TEST_ON_EACH_DEVICE(Suite)                                              \
  INSTANTIATE_TEST_SUITE_P(Devices, Suite, ::testing::ValuesIn(list_device_names()), \
                           [](const auto& test) { return test.param; })

}  // namespace kerf::testing
