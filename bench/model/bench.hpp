// Stands in for `measure`: one attempt at a cell on the modelled server.
#pragma once

#include "model/flows.hpp"
#include "model/random.hpp"
#include "plan/plan.hpp"

namespace lanecheck::model {

Measurement measure(const Server& server, const Flows& flows, const PlannedCell& planned, Random& random);

}  // namespace lanecheck::model
