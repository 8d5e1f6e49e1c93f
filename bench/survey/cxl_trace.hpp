// The CXL driver's trace events, the only place where a device's event records and poison list appear.
#pragma once

#include <string_view>
#include <vector>

#include "core/health.hpp"

namespace lanecheck {

// Each takes the text of a tracefs `trace` file, and gives what concerns the device at this PCI address.
std::vector<CxlEvent> parse_cxl_events(std::string_view trace, std::string_view pci);
std::vector<CxlPoison> parse_cxl_poison(std::string_view trace, std::string_view pci);

}  // namespace lanecheck
