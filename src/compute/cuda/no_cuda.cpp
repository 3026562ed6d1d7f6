#include "compute/device.h"
#include "kerf/error.h"

namespace kerf {

int get_cuda_device_count() {
  return 0;
}

std::unique_ptr<Device> open_cuda(std::optional<int> /*gpu*/) {
  throw DeviceError("kerf was built without CUDA; rebuild it with nvcc on the PATH");
}

}  // namespace kerf
