#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/health.hpp"
#include "core/inventory.hpp"
#include "core/result.hpp"

namespace lanecheck {

class GpuWatch;
class Nvml;
class Root;

// Watches links, clocks and error counters from a thread of its own while a cell runs in a worker.
// No call waits long for it, so a driver that hangs costs the telemetry and nothing else.
// Between cells it looks for other processes on the GPUs.
class Monitor {
 public:
  explicit Monitor(const Inventory& inventory);
  // Without NVML, it samples links and AER counters alone.
  Monitor(const Inventory& inventory, const Root& root, std::shared_ptr<Nvml> nvml);
  Monitor(const Monitor&) = delete;
  Monitor& operator=(const Monitor&) = delete;
  ~Monitor();

  // Which of the GPUs' error counters are read round a cell. To read all takes longer than most cells.
  enum class Counting { links, everything };
  // The cell uses these GPUs, these CXL devices (PCI addresses) and this RDMA port.
  void begin_cell(const std::vector<int>& gpus, const std::vector<std::string>& devices,
                  Counting counting = Counting::links, const std::string& port = {});
  // Who has one of the cell's GPUs open, at work or not: "process 4711 (python) had gpu0 open".
  std::vector<std::string> gpu_holders() const;
  // Ends a step of each GPU's trace. The rates are beside the cell's GPUs.
  void add_rates(const std::vector<double>& tflop_s);
  // The first sample that showed a GPU at its slowdown temperature.
  std::optional<GpuSample> overheated() const;
  // Traffic is flowing, or has stopped: an idle GPU slows its link, so only samples under load count.
  void set_under_load(bool under_load);
  // Adds what was seen to the measurement.
  void end_cell(Measurement& measurement);

 private:
  struct State;
  std::shared_ptr<State> state_;
  std::unique_ptr<GpuWatch> gpu_watch_;
};

}  // namespace lanecheck
