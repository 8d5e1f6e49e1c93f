// The runtime has no call for this, so the driver's are looked up through it.
#include "measure/cuda/dma_buf.hpp"

#include <cuda.h>
#include <fmt/core.h>

namespace lanecheck::cuda {
namespace {

template <class Function>
Function* driver_function(const char* name) {
  void* function = nullptr;
  check(cudaGetDriverEntryPoint(name, &function, cudaEnableDefault), name);
  if (function == nullptr)
    throw CellFailure(Cause::no_dma_buf, fmt::format("the NVIDIA driver lacks {}", name));
  return reinterpret_cast<Function*>(function);
}

}  // namespace

Descriptor export_dma_buf(const Device& device, Span memory) {
  CUdevice handle = 0;
  int is_supported = 0;
  driver_function<decltype(cuDeviceGet)>("cuDeviceGet")(&handle, device.ordinal());
  driver_function<decltype(cuDeviceGetAttribute)>("cuDeviceGetAttribute")(
      &is_supported, CU_DEVICE_ATTRIBUTE_DMA_BUF_SUPPORTED, handle);
  if (is_supported == 0)
    throw CellFailure(Cause::no_dma_buf, "the GPU or its driver cannot export a dma-buf");

  int descriptor = -1;
  const CUresult status = driver_function<decltype(cuMemGetHandleForAddressRange)>(
      "cuMemGetHandleForAddressRange")(&descriptor, reinterpret_cast<CUdeviceptr>(memory.data()),
                                       memory.size(), CU_MEM_RANGE_HANDLE_TYPE_DMA_BUF_FD, 0);
  if (status == CUDA_ERROR_NOT_SUPPORTED)
    throw CellFailure(Cause::no_dma_buf, "the driver refuses to export a dma-buf");
  // The driver and the runtime number their errors alike.
  check(static_cast<cudaError_t>(status), "exporting a dma-buf");
  return Descriptor(descriptor);
}

}  // namespace lanecheck::cuda
