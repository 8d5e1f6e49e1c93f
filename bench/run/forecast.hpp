// The whole run as it would go, with the phases that do not exist yet. Pure.
#pragma once

#include <string>
#include <vector>

#include "plan/plan.hpp"
#include "prepare/prepare.hpp"
#include "run/meetings.hpp"

namespace lanecheck {

struct PhasePlan {
  Phase phase;
  std::vector<PlannedCell> cells;
};

PhasePlan plan_phase(const Arrangement& arrangement, const Profile& profile, const Brief& brief,
                     const std::vector<Phase>& earlier);

// Partners meet while there is devdax to offer, since memory that has become system RAM stays so.
bool has_devdax_to_offer(const Phase& phase);

struct Forecast {
  std::vector<PhasePlan> phases;    // the closing cells are at the end of the last
  std::vector<PlannedCell> visits;  // as if each partner were like this machine
  std::string visiting_phase;
  double seconds = 0;
  double round_seconds = 0;  // of the cells that a soak repeats
};

// Throws InputError for a pattern in run.only that can match no cell.
Forecast forecast_run(const std::vector<Arrangement>& phases, const Profile& profile, const Brief& brief);
// Of a machine as it was found, which has these addresses.
Forecast forecast_run(const Inventory& found, const Profile& profile, const Settings& settings,
                      Permission permission, const std::vector<LocalAddress>& here = {});

bool repeats_in_a_soak(const PlannedCell& planned);

// Moves out those whose turn follows every phase.
std::vector<PlannedCell> take_closing_cells(std::vector<PlannedCell>& cells);

}  // namespace lanecheck
