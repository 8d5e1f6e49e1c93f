// What became of each fault of a report. Pure.
#pragma once

#include "core/report.hpp"

namespace lanecheck {

// `later` is a run of the same machine with retest_settings. Gives it with its `retest`, and judged by that
// too.
Report as_retest_of(const Report& earlier, Report later);

}  // namespace lanecheck
