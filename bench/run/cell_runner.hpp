#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>

#include "plan/plan.hpp"
#include "run/worker.hpp"
#include "survey/cpu_watch.hpp"

namespace lanecheck {

// Gives cells to a worker, and remembers what has hung, so that a dead GPU, peer path or partner does not
// make each of its cells wait out a deadline.
class CellRunner {
 public:
  CellRunner(Worker& worker, double deadline_seconds)
      : worker_(worker), deadline_seconds_(deadline_seconds) {}

  // CUDA starts all the GPUs that it sees or none. So it is shown only those that are being tested.
  void use_gpus_of(const Inventory& inventory);
  Measurement measure(const PlannedCell& planned, const WorkerEvents& events);

  // For a cell that runs in another worker: before it, and after it. The probe names the GPU that fails it.
  std::optional<Measurement> known_to_fail(const PlannedCell& planned) const;
  void probe_after(const PlannedCell& planned, Measurement& measurement, const WorkerEvents& events);
  std::string visible_gpus(const std::vector<int>& gpus) const;

 private:
  Measurement measure_once(const PlannedCell& planned, const WorkerEvents& events);
  // True if one of them failed, and was set aside.
  bool probe_gpus(const std::set<int>& gpus, const PlannedCell& planned, const WorkerEvents& events);

  Worker& worker_;
  double deadline_seconds_;
  CpuWatch cpu_watch_;
  std::map<int, Gpu> gpus_;                   // those being tested
  std::map<int, Measurement> failed_probes_;  // by GPU
  std::optional<Measurement> not_ready_;      // CUDA's answer, where it waits for the fabric
  std::set<std::set<int>> hung_pairs_;
  std::map<std::string, Measurement> lost_partners_;  // by the near port
};

}  // namespace lanecheck
