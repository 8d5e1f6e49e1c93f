// What a CXL device says of its memory in PCI config space: all there is where the driver does not know it.
#pragma once

#include <string_view>
#include <vector>

#include "core/memory.hpp"

namespace lanecheck {

struct DvsecRange {
  AddressRange range;  // the address is zero unless firmware mapped it by these registers
  bool persistent = false;
};

std::vector<DvsecRange> read_dvsec_ranges(std::string_view config_space);

}  // namespace lanecheck
