#pragma once

#include "deliver/report_files.hpp"

namespace lanecheck {

// The later report's files, with retest.txt and retest.json. The verdict and the text are the re-test's. The
// report's label gives the outcome too, so that nobody takes its own verdict for that.
Conclusion conclude_retest(const Report& earlier, Report later);

}  // namespace lanecheck
