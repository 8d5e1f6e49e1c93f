#pragma once

#include "core/job.hpp"

namespace lanecheck {

// Seconds, once the cell's buffers and contexts exist.
double estimate_cell(const Job& job);

}  // namespace lanecheck
