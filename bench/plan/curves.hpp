#pragma once

#include <vector>

#include "core/report.hpp"

namespace lanecheck {

// Where each sweep over size, streams or threads saturates. A sweep with a point missing gives no curve.
std::vector<Curve> find_curves(const std::vector<Result>& results);

}  // namespace lanecheck
