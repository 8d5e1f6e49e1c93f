#pragma once

#include <string>

#include "fleet/fleet.hpp"
#include "fleet/links.hpp"

namespace lanecheck::fleet {

// A chart for each main test of each group, with a mark for each machine. Empty if no figures were compared.
std::string fleet_charts(const Fleet& fleet, const ReportLinks& links);

}  // namespace lanecheck::fleet
