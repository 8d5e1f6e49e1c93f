#include "run/cell_runner.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/text.hpp"
#include "core/topology.hpp"

namespace lanecheck {
namespace {

// What stops peer copies between this many pairs, such as ACS, stops them between all.
constexpr std::size_t most_hung_pairs = 2;
// A slow machine may need this many times a long cell's estimate.
constexpr double patience = 20;
// The whole system's state, and no one GPU's.

std::set<int> gpus_of(const PlannedCell& planned) {
  return {planned.cell.gpus.begin(), planned.cell.gpus.end()};
}

bool calls_for_a_probe(const Measurement& measurement) {
  return measurement.cause == Cause::hang || measurement.cause == Cause::crash ||
         measurement.cause == Cause::cuda;
}

bool loses_the_partner(const Measurement& measurement) {
  return measurement.cause == Cause::partner_lost || measurement.cause == Cause::port_lost ||
         measurement.cause == Cause::wrong_key;
}

}  // namespace

std::optional<Measurement> CellRunner::known_to_fail(const PlannedCell& planned) const {
  if (const auto lost = lost_partners_.find(planned.cell.nic);
      lost != lost_partners_.end() && !planned.cell.far_memory.empty())
    return no_figure(Status::skipped, lost->second.cause,
                     "it was left out, since earlier " + lost->second.reason);
  if (not_ready_ && !planned.cell.gpus.empty()) {
    Measurement skipped = no_figure(Status::skipped, Cause::gpu_set_aside,
                                    "every GPU was set aside after this answer: " + not_ready_->reason);
    skipped.details[detail::cuda_error] = cuda_status::not_ready;
    return skipped;
  }
  for (const int gpu : planned.cell.gpus) {
    const auto probe = failed_probes_.find(gpu);
    if (probe == failed_probes_.end() && gpus_.contains(gpu)) continue;
    if (probe == failed_probes_.end())
      return no_figure(Status::skipped, Cause::gpu_unavailable, gpu_name(gpu) + " can no longer be used");
    Measurement skipped = no_figure(
        Status::skipped, Cause::gpu_set_aside,
        fmt::format("{} was set aside after it failed a probe: {}", gpu_name(gpu), probe->second.reason));
    skipped.details = probe->second.details;
    skipped.details[detail::gpu] = gpu_name(gpu);
    return skipped;
  }
  const auto is_among_them = [&](const auto& pair) { return std::ranges::includes(gpus_of(planned), pair); };
  if (planned.between_peers() &&
      (std::ranges::any_of(hung_pairs_, is_among_them) || hung_pairs_.size() >= most_hung_pairs)) {
    return no_figure(Status::skipped, Cause::gpu_set_aside, "earlier peer copies never returned");
  }
  return std::nullopt;
}

void CellRunner::use_gpus_of(const Inventory& inventory) {
  gpus_.clear();
  for (const Gpu& gpu : inventory.gpus) {
    if (gpu.state == GpuState::ready && !is_off_the_fabric(inventory, gpu) &&
        !failed_probes_.contains(gpu.index))
      gpus_[gpu.index] = gpu;
  }
}

bool CellRunner::probe_gpus(const std::set<int>& gpus, const PlannedCell& planned,
                            const WorkerEvents& events) {
  const std::size_t failed_before = failed_probes_.size();
  for (const int index : gpus) {
    const Job probe{.cell = {.id = probe_test, .test = probe_test},
                    .gpu_addresses = {gpus_.at(index).pci},
                    .visible_gpus = gpus_.at(index).uuid,
                    .cpus = planned.cpus,
                    .gpu_buffer_bytes = planned.gpu_buffer_bytes};
    const Measurement answer = worker_.measure(probe, deadline_seconds_, {.should_stop = events.should_stop});
    if (answer.cause == Cause::interrupted) break;
    if (answer.status == Status::ok) continue;
    failed_probes_[index] = answer;
    gpus_.erase(index);
  }
  return failed_probes_.size() > failed_before;
}

void CellRunner::probe_after(const PlannedCell& planned, Measurement& measurement,
                             const WorkerEvents& events) {
  if (!calls_for_a_probe(measurement) || !probe_gpus(gpus_of(planned), planned, events)) return;
  const int gpu =
      *std::ranges::find_if(planned.cell.gpus, [&](int it) { return failed_probes_.contains(it); });
  measurement.details[detail::gpu] = gpu_name(gpu);
  measurement.details[detail::probe] = "failed";
  measurement.reason += fmt::format("; {} then failed a probe", gpu_name(gpu));
}

std::string CellRunner::visible_gpus(const std::vector<int>& gpus) const {
  const auto uuids = transformed(gpus, [&](int gpu) { return gpus_.at(gpu).uuid; });
  return std::ranges::any_of(uuids, &std::string::empty) ? "" : join(uuids, ",");
}

Measurement CellRunner::measure_once(const PlannedCell& planned, const WorkerEvents& events) {
  Job job = planned;
  job.visible_gpus = visible_gpus(transformed(gpus_, [](const auto& entry) { return entry.first; }));
  const double deadline = std::max(deadline_seconds_, std::round(patience * planned.estimated_seconds));
  cpu_watch_.begin_cell();
  Measurement measurement = worker_.measure(job, deadline, events);
  cpu_watch_.end_cell(planned, planned.test->is_latency(), measurement);
  measurement.details.insert(planned.details.begin(), planned.details.end());
  return measurement;
}

Measurement CellRunner::measure(const PlannedCell& planned, const WorkerEvents& events) {
  if (planned.skip) return *planned.skip;
  if (auto skipped = known_to_fail(planned)) return *skipped;

  Measurement measurement = measure_once(planned, events);
  if (detail_of(measurement, detail::cuda_error) == cuda_status::not_ready) not_ready_ = measurement;
  if (measurement.cause == Cause::hang && planned.between_peers()) hung_pairs_.insert(gpus_of(planned));
  if (!planned.cell.far_memory.empty() && loses_the_partner(measurement))
    lost_partners_[planned.cell.nic] = measurement;
  if (not_ready_ || !calls_for_a_probe(measurement)) return measurement;

  const bool could_not_start = worker_.failed_to_open_gpus();
  if (probe_gpus(gpus_of(planned), planned, events) || !could_not_start) return measurement;
  // Its own GPUs start alone, so one of the others may have kept CUDA from starting.
  std::set<int> others;
  for (const auto& [index, gpu] : gpus_) {
    if (!gpus_of(planned).contains(index)) others.insert(index);
  }
  return probe_gpus(others, planned, events) ? measure_once(planned, events) : measurement;
}

}  // namespace lanecheck
