#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "core/topology.hpp"
#include "survey/cxl.hpp"
#include "survey/logged_errors.hpp"
#include "survey/nvidia/nvml.hpp"
#include "survey/pci/bus.hpp"
#include "survey/readers.hpp"

namespace lanecheck {
namespace {

// Counts for one part add up: the ranks of a DIMM share its label.
void add(std::vector<Counter>& counters, CounterKind kind, const std::string& part,
         std::optional<std::uint64_t> count) {
  if (!count) return;
  const auto found =
      std::ranges::find_if(counters, [&](const Counter& c) { return c.kind == kind && c.part == part; });
  if (found != counters.end()) {
    found->count += *count;
  } else {
    counters.push_back({kind, part, *count});
  }
}

void read_edac(const Root& root, std::vector<Counter>& counters) {
  const fs::path controllers = "/sys/devices/system/edac/mc";
  for (const int index : root.numbered(controllers, "mc")) {
    const std::string name = fmt::format("mc{}", index);
    const fs::path controller = controllers / name;
    bool counts_by_dimm = false;
    for (const auto& dimm : root.list(controller)) {
      const auto corrected = root.number(controller / dimm / "dimm_ce_count");
      if (!corrected) continue;
      counts_by_dimm = true;
      std::string label = root.text(controller / dimm / "dimm_label");
      if (label.empty()) label = fmt::format("{}/{}", name, dimm);
      add(counters, CounterKind::edac_corrected, label, corrected);
      add(counters, CounterKind::edac_uncorrected, label, root.number(controller / dimm / "dimm_ue_count"));
    }
    // Errors that no DIMM is named for.
    const std::string rest = counts_by_dimm ? "_noinfo_count" : "_count";
    add(counters, CounterKind::edac_corrected, name, root.number(controller / ("ce" + rest)));
    add(counters, CounterKind::edac_uncorrected, name, root.number(controller / ("ue" + rest)));
  }
}

void read_cpu_throttling(const Root& root, const Inventory& inventory, std::vector<Counter>& counters) {
  std::set<int> seen;
  for (const Node& node : inventory.nodes) {
    for (const int cpu : node.cpus) {
      const fs::path folder = fmt::format("/sys/devices/system/cpu/cpu{}", cpu);
      const auto socket = node.socket ? node.socket : root.integer(folder / "topology/physical_package_id");
      if (!socket || !seen.insert(*socket).second) continue;
      add(counters, CounterKind::cpu_throttle, socket_name(*socket),
          root.number(folder / "thermal_throttle/package_throttle_count"));
    }
  }
}

}  // namespace

std::vector<Counter> read_aer_counters(const Root& root, const PciDevice& device) {
  std::vector<Counter> counters;
  if (!device.aer_observable) return counters;
  const auto read = [&](CounterKind kind, const char* file, const char* total) {
    add(counters, kind, device.address,
        parse_number(value_of(root.text(pci_folder(device.address) / file), total)));
  };
  read(CounterKind::aer_correctable, "aer_dev_correctable", "TOTAL_ERR_COR");
  read(CounterKind::aer_nonfatal, "aer_dev_nonfatal", "TOTAL_ERR_NONFATAL");
  read(CounterKind::aer_fatal, "aer_dev_fatal", "TOTAL_ERR_FATAL");
  return counters;
}

Health read_health(const Root& root, Nvml* nvml, const Inventory& inventory) {
  Health health;
  const auto append = [&](const std::vector<Counter>& more) {
    health.counters.insert(health.counters.end(), more.begin(), more.end());
  };
  for (const PciDevice& device : inventory.pci) append(read_aer_counters(root, device));
  for (const RdmaPort& port : rdma_ports(inventory)) append(read_port_counters(root, port));
  std::vector<std::string> gpus;
  for (const Gpu& gpu : inventory.gpus) {
    if (gpu.state == GpuState::ready) gpus.push_back(gpu.pci);
  }
  if (nvml != nullptr) append(nvml->read_counters(gpus, Nvml::Counters::all));
  read_edac(root, health.counters);
  read_cpu_throttling(root, inventory, health.counters);
  if (const auto log = read_kernel_log(root)) {
    health.xids = parse_xids(*log);
    health.hardware_errors = parse_hardware_errors(*log);
  }
  health.cxl = read_cxl_health(root, inventory);
  return health;
}

}  // namespace lanecheck
