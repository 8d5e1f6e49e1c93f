// NVIDIA's management library, loaded at run time. Each question is put on a thread of its own and waited
// for only so long; a GPU that has left one unanswered is asked nothing more until it answers.
#pragma once

#include <chrono>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/health.hpp"
#include "core/pci.hpp"

namespace lanecheck {

// Gives the library's function of this name, or null.
using NvmlSymbols = std::function<void*(const char* name)>;

struct NvmlStatus {
  enum class Outcome { started, no_library, no_driver, no_permission, failed };
  Outcome outcome = Outcome::failed;
  std::string message;
  std::string driver_version;
  std::map<std::string, std::string> gpus;  // PCI address, device id
};

// GPUs are named by PCI address. One that does not answer is left out of the result.
class Nvml {
 public:
  // Starts the library in the background. `symbols` is empty where there is none.
  explicit Nvml(NvmlSymbols symbols, std::chrono::milliseconds patience = std::chrono::seconds(5));
  // The machine's own, started once for the process. Null where nothing suggests an NVIDIA GPU.
  static std::shared_ptr<Nvml> installed();

  // Waits for the start, which is longer the more GPUs it has to wake.
  NvmlStatus status(std::size_t gpus_on_bus);

  // All but index and node. The state is ready, or says why the GPU cannot be tested.
  std::map<std::string, Gpu> describe(const std::vector<std::string>& gpus);
  // For where the bus hides the link. Zeros if not known.
  Link read_link(const std::string& gpu);
  std::map<std::string, GpuSample> sample(const std::vector<std::string>& gpus);
  enum class Counters { link, all };
  std::vector<Counter> read_counters(const std::vector<std::string>& gpus, Counters which);

 private:
  struct Session;
  std::shared_ptr<Session> session_;
};

}  // namespace lanecheck
