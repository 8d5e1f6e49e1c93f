#pragma once

#include "deliver/report_files.hpp"

namespace lanecheck {

// The files of a report that has a `retest`, with retest.txt as the one that is printed.
Conclusion conclude_retest(const Report& report);

}  // namespace lanecheck
