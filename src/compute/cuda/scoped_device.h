#pragma once

#include <cuda.h>
#include <cuda_runtime_api.h>

namespace kerf {

/// Makes a GPU current on this thread, and restores the caller's CUDA context on destruction.
///
/// The context is restored with the driver API. `cudaSetDevice` would create a context on GPU 0 for a thread that had
/// none, which takes hundreds of megabytes there.
class ScopedDevice {
 public:
  explicit ScopedDevice(int gpu) : previous_context_(get_current_context()), status_(cudaSetDevice(gpu)) {}
  ScopedDevice(const ScopedDevice&) = delete;
  ScopedDevice& operator=(const ScopedDevice&) = delete;
  ~ScopedDevice() {
    static const auto set_context = load_driver_function<decltype(cuCtxSetCurrent)>("cuCtxSetCurrent");
    if (set_context != nullptr) set_context(previous_context_);
  }

  /// Returns the result of making the GPU current.
  cudaError_t get_status() const { return status_; }

  /// Returns this thread's context, or null if it has none.
  static CUcontext get_current_context() {
    static const auto get_context = load_driver_function<decltype(cuCtxGetCurrent)>("cuCtxGetCurrent");
    CUcontext context = nullptr;
    return get_context != nullptr && get_context(&context) == CUDA_SUCCESS ? context : nullptr;
  }

 private:
  /// Returns null if there is no driver. The driver is not linked, so that kerf also starts without one.
  template <class Function>
  static Function* load_driver_function(const char* name) {
    void* address = nullptr;
    const cudaError_t status = cudaGetDriverEntryPointByVersion(name, &address, 12000, cudaEnableDefault);
    return status == cudaSuccess ? reinterpret_cast<Function*>(address) : nullptr;
  }

  CUcontext previous_context_;
  cudaError_t status_;
};

}  // namespace kerf
