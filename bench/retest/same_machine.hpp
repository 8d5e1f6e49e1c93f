#pragma once

#include "core/inventory.hpp"

namespace lanecheck {

// By its serial number, UUID, board and MAC address, of which a repair may change some. Where those do not
// settle it, by the serial numbers of its parts, and at last by its model and name.
bool is_same_machine(const Inventory& earlier, const Inventory& now);

}  // namespace lanecheck
