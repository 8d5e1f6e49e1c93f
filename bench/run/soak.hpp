#pragma once

#include <vector>

#include "core/result.hpp"

namespace lanecheck {

// One measurement from a cell's rounds: the statistics are over the rounds' figures, and the other metrics
// and the telemetry are the worst round's. A round without a figure stands for them all.
Measurement fold_rounds(const std::vector<Measurement>& rounds, bool lower_is_better);

}  // namespace lanecheck
