#include "survey/nvidia/gpu_watch.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <thread>

#include "core/text.hpp"
#include "core/topology.hpp"

namespace lanecheck {
namespace {

using namespace std::chrono_literals;

// Work comes in bursts, and the driver's samples are further apart than most cells are long.
constexpr auto sighting_lasts = 2s;
// Two of the driver's samples, so that the latest holds nothing of ours.
constexpr auto rest_time = 450ms;
constexpr unsigned least_busy_percent = 5;
constexpr double least_traffic_gb_s = 0.25;  // an idle GPU moves a thousandth of a GB/s
constexpr Bytes least_context_bytes = 64 * MiB;

// The work of its clients, ours too, may be put down to it.
constexpr std::string_view mps_server = "nvidia-cuda-mps";
constexpr std::string_view cuda_device_taken = "46";

}  // namespace

GpuWatch::GpuWatch(const Inventory& inventory, Root root, std::shared_ptr<Nvml> nvml)
    : root_(std::move(root)), nvml_(std::move(nvml)), sees_all_(sees_every_process(root_)) {
  for (const Gpu& gpu : inventory.gpus)
    watched_[gpu.pci] = {.index = gpu.index, .memory_bytes = gpu.memory_bytes};
}

void GpuWatch::note_holders(Watched& gpu, const GpuHolders& holders) const {
  const int self = read_process(root_, "self").value_or(Process{}).id;
  gpu.others.clear();
  gpu.others_bytes = holders.used_bytes;
  gpu.exclusive = holders.exclusive;
  gpu.ids_tell = sees_all_;
  Bytes listed_bytes = 0;
  bool found_ours = false;
  for (const auto& [id, bytes] : holders.processes) {
    listed_bytes += bytes;
    const Process process = read_process(root_, std::to_string(id)).value_or(Process{.id = id});
    if (process.parent == self) {
      found_ours = true;
      gpu.others_bytes -= std::min(gpu.others_bytes, bytes);
    } else if (process.name == mps_server) {
      gpu.ids_tell = false;
    } else {
      gpu.others.push_back(process);
    }
  }
  gpu.shared = !gpu.others.empty();
  if (sees_all_) return;
  // In a container the driver leaves out the processes beyond it, or gives the host's ids for all.
  if (!found_ours) {
    gpu.shared = gpu.others.size() > (gpu.opened ? 1 : 0);
    gpu.others.clear();
  }
  gpu.shared = gpu.shared || holders.used_bytes >= listed_bytes + least_context_bytes;
}

void GpuWatch::look_for_copies(const std::map<std::string, GpuHolders>& holders) {
  std::vector<std::string> suspects;
  for (const auto& [pci, seen] : holders) {
    const Watched& gpu = watched_.at(pci);
    if (gpu.shared && !gpu.abandoned && seen.busy_percent > 0) suspects.push_back(pci);
  }
  for (const auto& [pci, gb_s] : nvml_->read_traffic(suspects)) {
    Watched& gpu = watched_.at(pci);
    if (gb_s >= least_traffic_gb_s) gpu.copying = {Clock::now(), name_processes(gpu.others)};
  }
}

void GpuWatch::look_for_work(const std::string& pci) {
  Watched& gpu = watched_.at(pci);
  if (!gpu.shared) return;
  if (gpu.ids_tell) {
    auto percents = nvml_->read_work(pci, Clock::now() - began_ + sighting_lasts / 2);
    auto working = gpu.others;
    std::erase_if(working, [&](const Process& it) { return percents[it.id] < least_busy_percent; });
    if (!working.empty()) gpu.working = {Clock::now(), name_processes(working)};
  } else if (!gpu.abandoned && Clock::now() > gpu.rested + sighting_lasts) {
    std::this_thread::sleep_until(gpu.used + rest_time);
    gpu.rested = Clock::now();
    if (nvml_->read_holders({pci})[pci].busy_percent >= least_busy_percent)
      gpu.working = {Clock::now(), name_processes(gpu.others)};
  }
}

void GpuWatch::begin_cell(const std::vector<std::string>& gpus, const std::vector<std::string>& neighbours) {
  if (!nvml_) return;
  const std::set<std::string> distinct(gpus.begin(), gpus.end());  // a GPU may have several seats
  gpus_.assign(distinct.begin(), distinct.end());
  neighbours_ = neighbours;
  began_ = Clock::now();
  // A process may be gone by the end of the cell.
  for (const auto& [pci, holders] : nvml_->read_holders(gpus_)) {
    note_holders(watched_.at(pci), holders);
    look_for_work(pci);
  }
}

std::vector<std::string> GpuWatch::holders() const {
  std::vector<std::string> found;
  for (const auto& pci : gpus_) {
    const Watched& gpu = watched_.at(pci);
    if (gpu.shared)
      found.push_back(fmt::format("{} had {} open", name_processes(gpu.others), gpu_name(gpu.index)));
  }
  return found;
}

void GpuWatch::end_cell(Measurement& measurement) {
  if (!nvml_) return;
  for (const auto& pci : gpus_) {
    Watched& gpu = watched_.at(pci);
    gpu.opened = measurement.status == Status::ok;
    gpu.used = Clock::now();
    if (measurement.cause == Cause::hang || measurement.cause == Cause::crash) gpu.abandoned = true;
  }
  auto all = gpus_;
  all.insert(all.end(), neighbours_.begin(), neighbours_.end());
  const auto holders = nvml_->read_holders(all);
  for (const auto& [pci, seen] : holders) note_holders(watched_.at(pci), seen);
  look_for_copies(holders);

  const auto is_recent = [&](const std::optional<Sighting>& it) {
    return it && it->time + sighting_lasts > began_;
  };
  const auto error = detail_of(measurement, detail::cuda_error);
  auto& found = measurement.disturbances;
  for (const auto& pci : gpus_) {
    look_for_work(pci);
    const Watched& gpu = watched_.at(pci);
    const auto& sighting = is_recent(gpu.working) ? gpu.working : gpu.copying;
    const bool kept_us_out = (error == cuda_device_taken && gpu.exclusive) ||
                             (error == cuda_status::out_of_memory && gpu.others_bytes > gpu.memory_bytes / 2);
    if (gpu.shared && kept_us_out) {
      found.push_back(fmt::format("{} held {} of {}'s memory", name_processes(gpu.others),
                                  format_bytes(gpu.others_bytes), gpu_name(gpu.index)));
    } else if (sighting && is_recent(sighting)) {
      found.push_back(fmt::format("{} was using {}", sighting->who, gpu_name(gpu.index)));
      measurement.details[detail::shared_gpu] = gpu_name(gpu.index);
    }
  }
  for (const auto& pci : neighbours_) {
    const Watched& gpu = watched_.at(pci);
    if (gpu.copying && is_recent(gpu.copying))
      found.push_back(fmt::format("{} was copying over {}'s link", gpu.copying->who, gpu_name(gpu.index)));
  }
}

}  // namespace lanecheck
