// The states that keep a GPU from being tested, by the words that the driver has for them.
#pragma once

#include <algorithm>
#include <array>

#include "core/text.hpp"

namespace lanecheck::judging::facts {

// A mode is set for other work, and the platform is firmware or a hypervisor. Neither is the GPU's fault.
enum class DueTo { mode, platform, hardware };

struct GpuCondition {
  const char* words = "";  // a glob
  std::string_view what;
  DueTo due_to = DueTo::hardware;
  std::string_view action;
};

namespace step {
inline constexpr std::string_view bars =
    "Turn on Above 4G Decoding in the firmware and enlarge its MMIO space, or boot with pci=realloc. For a "
    "virtual machine, use UEFI and give it a larger 64-bit PCI window.";
inline constexpr std::string_view bus =
    "Power the machine off. Reseat the GPU, its riser and its power cables, and read the BMC's log for a "
    "power or heat fault. Replace a GPU that is lost again.";
inline constexpr std::string_view power =
    "Power the machine off, and plug in or reseat every power cable of this GPU.";
inline constexpr std::string_view reset =
    "Reset the GPU (nvidia-smi -r) or power-cycle the machine, and run again. Replace a GPU that repeats it.";
}  // namespace step

inline constexpr auto gpu_conditions = std::to_array<GpuCondition>({
    {"*MIG is on*", "It is set up for several users", DueTo::mode,
     "Turn MIG off with nvidia-smi -mig 0, reset the GPU, and run again. On Ampere it survives a reboot."},
    {"*confidential compute*", "It is in confidential-computing mode, which this system cannot drive",
     DueTo::mode,
     "Turn the mode off with NVIDIA's nvidia_gpu_tools.py --set-cc-mode=off, reset the GPU, and run again."},
    {"*BAR? is 0M*", "Firmware gave one of its memory windows (BARs) no address", DueTo::platform,
     step::bars},
    {"*I/O region assigned*", "Firmware gave one of its memory windows (BARs) no address", DueTo::platform,
     step::bars},
    {"*fallen off the bus*", "It was lost from the bus", DueTo::hardware, step::bus},
    {"*GPU is lost*", "It was lost from the bus", DueTo::hardware, step::bus},
    {"*requires reset*", "It needs a reset", DueTo::hardware, step::reset},
    {"*power connectors*", "It lacks power", DueTo::hardware, step::power},
});

inline const GpuCondition* condition_in(const std::string& reason) {
  const auto* found =
      std::ranges::find_if(gpu_conditions, [&](auto& row) { return glob_matches(row.words, reason); });
  return found == gpu_conditions.end() ? nullptr : found;
}

}  // namespace lanecheck::judging::facts
