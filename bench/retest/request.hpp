// The run that re-tests a report.
#pragma once

#include <string>
#include <vector>

#include "run/run.hpp"

namespace lanecheck {

// How the earlier run measured and judged, with a floor or ceiling for each figure that failed. Where the
// report goes and what may be overwritten come from `given` alone, since a report is no permission. Pure.
Settings retest_settings(const Report& earlier, const Settings& given);

// Patterns for run.only: the failed cells, their siblings, and for a fault without cells those that load its
// parts. Each matches one of `possible`. Pure.
std::vector<std::string> cells_to_retest(const Report& earlier, const std::vector<Cell>& possible);

// Surveys this machine. Throws InputError for a report of another, or one with nothing to re-test.
RunRequest retest_request(const Report& earlier, RunRequest given);

}  // namespace lanecheck
