// What CUDA's error numbers say of their cause. From the CUDA runtime's driver_types.h.
#pragma once

#include <algorithm>
#include <array>

#include "core/codes.hpp"
#include "core/keys.hpp"
#include "core/result.hpp"

namespace lanecheck::judging::facts {

// `gpu_or_driver` is the GPU's fault only if CUDA works on another.
enum class CudaFault { other, fabric, gpu_memory, nvlink, gpu_or_driver };

struct CudaError {
  std::string_view number;
  CudaFault fault = CudaFault::other;
  std::string_view action;  // where there is a better one than its code's
};

inline constexpr std::string_view free_the_gpu =
    "Stop what else uses the GPU or holds its memory, and run again.";
inline constexpr std::string_view match_the_driver =
    "Install a driver of CUDA 12 or later, with its libraries and its kernel module of one version, and "
    "reboot.";

inline constexpr auto cuda_errors = std::to_array<CudaError>({
    {cuda_status::out_of_memory, CudaFault::other, free_the_gpu},
    {"35", CudaFault::other, match_the_driver},
    {"46", CudaFault::other, free_the_gpu},
    {"214", CudaFault::gpu_memory},
    {"220", CudaFault::nvlink},
    {"222", CudaFault::other, match_the_driver},
    {"801", CudaFault::other,
     "A GPU in confidential-computing mode cannot use pinned host memory. Test it with that mode off, or on "
     "the bare machine."},
    {cuda_status::not_ready, CudaFault::fabric},
    {"803", CudaFault::other, match_the_driver},
    {"804", CudaFault::other, match_the_driver},
    {"999", CudaFault::gpu_or_driver},  // a GPU that has left the bus, or no nvidia-uvm
});

inline CudaError cuda_error_of(const Result& result) {
  const auto* found =
      std::ranges::find(cuda_errors, detail_of(result, detail::cuda_error), &CudaError::number);
  return found != cuda_errors.end() ? *found : CudaError{};
}

inline CudaFault cuda_fault_of(const Result& result) { return cuda_error_of(result).fault; }

}  // namespace lanecheck::judging::facts
