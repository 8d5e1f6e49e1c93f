// What SMBIOS says of the DRAM.
#pragma once

#include <map>
#include <vector>

#include "core/inventory.hpp"

namespace lanecheck::judging {

struct Population {
  std::vector<const Dimm*> slots;  // filled or not, in the order listed
  int filled = 0;
  int channels = 0;  // that hold a DIMM; zero where the labels do not say
  int slowest_mts = 0;
  int fastest_mts = 0;
  Bytes bytes = 0;
};

// Empty where the list cannot be believed: a hypervisor makes one up.
Population population_of(const Inventory& inventory);
// Empty also where a filled slot is of no known socket.
std::map<int, Population> population_by_socket(const Inventory& inventory);

// Of the nodes that are DRAM.
Bytes visible_dram(const Inventory& inventory);

}  // namespace lanecheck::judging
