// The parts of a survey. Each fills its share of the inventory, and may rely on those declared before it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/health.hpp"
#include "core/topology.hpp"
#include "survey/root.hpp"

namespace lanecheck {

class Nvml;

// Nodes, and the CPUs and caches in them.
void survey_nodes(const Root& root, Inventory& inventory);
// The system, its DIMMs and its slots.
void survey_system(const Root& root, Inventory& inventory);
void survey_pci(const Root& root, Inventory& inventory);
void survey_configuration(const Root& root, Inventory& inventory);
// What a cpuset, a memory limit or the lack of root hides.
void survey_limits(const Root& root, Inventory& inventory);
// `nvml` is null for a dump. `visible` is the value of CUDA_VISIBLE_DEVICES, or null.
void survey_gpus(const Root& root, Nvml* nvml, const char* visible, Inventory& inventory);
void survey_nics(const Root& root, Inventory& inventory);
// After survey_cxl, whose evidence is stronger.
void find_high_bandwidth_nodes(Inventory& inventory);

// These throw InputError.
Inventory read_hwloc_xml(const fs::path& file);
Inventory read_pci_dump(const fs::path& file);

// The lines of the kernel's log that bear on GPUs, their driver and hardware errors. Absent where it is
// closed to us.
std::optional<std::vector<std::string>> read_kernel_log(const Root& root);

// Empty where the kernel does not count this device's errors.
std::vector<Counter> read_aer_counters(const Root& root, const PciDevice& device);
std::vector<Counter> read_port_counters(const Root& root, const RdmaPort& port);
Health read_health(const Root& root, Nvml* nvml, const Inventory& inventory);

}  // namespace lanecheck
