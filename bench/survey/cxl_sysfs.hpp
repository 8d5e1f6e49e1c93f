// What sysfs and /proc/iomem say of dax devices and physical memory.
#pragma once

#include <map>
#include <vector>

#include "survey/cxl_ranges.hpp"
#include "survey/root.hpp"

namespace lanecheck {

// Empty for every user but root, since the kernel hides the addresses.
struct MemoryMap {
  AddressSet cxl_windows;
  AddressSet soft_reserved;
  AddressSet system_ram;  // online or not
};

MemoryMap read_memory_map(const Root& root);

// A node's memory blocks that are online.
AddressSet read_online_memory(const Root& root, int node);

// Not yet tied to CXL devices. One whose provider is not known to be volatile counts as persistent.
std::vector<DaxDevice> read_dax_devices(const Root& root);

Advertised read_region_advertised(const Root& root, const std::string& region);

}  // namespace lanecheck
