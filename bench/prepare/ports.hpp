// The image's RDMA ports, which stay down unless the settings ask for them.
#pragma once

#include <vector>

#include "core/report.hpp"

namespace lanecheck {

// Loads the drivers, brings up the RDMA ports and those that rdma.pairs names, and gives their links time to
// train. Gives what failed. It may be called again.
std::vector<Incident> bring_up_ports(const RdmaSettings& settings);

}  // namespace lanecheck
