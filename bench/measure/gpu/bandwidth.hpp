// Steady bandwidth along GPU routes.
#pragma once

#include <string>
#include <vector>

#include "measure/gpu/transfer.hpp"

namespace lanecheck {

// Runs short batches until the rate stops rising, since an idle GPU has slowed its link and clocks.
// Gives the bytes a second of the fastest route.
double warm_up(Workbench& bench, const Job& job, const std::vector<CopyRoute>& routes);

// Each step's rate is a sample.
void add_step_rates(Sampler& sampler, const Timeline& timeline, Bytes step_bytes);

Measurement bandwidth_alone(Workbench& bench, const Job& job, const CopyRoute& route);

// The routes' sum while all are busy, with each one's median as the metric of its name. Given no size,
// the copies are as large as suits the timing.
Measurement bandwidth_together(Workbench& bench, const Job& job, const std::vector<CopyRoute>& routes,
                               const std::vector<std::string>& names, std::optional<Bytes> copy_bytes = {});

// Adds the slowest of those metrics over the fastest.
Measurement with_fairness(Measurement together);

}  // namespace lanecheck
