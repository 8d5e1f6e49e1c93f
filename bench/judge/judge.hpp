// Pure: it reads the report and nothing else.
#pragma once

#include <string>
#include <vector>

#include "core/report.hpp"

namespace lanecheck {

// Sets the verdict, summary, findings and each result's judgement, against report.settings.expect.
void judge(Report& report);

// The ids of the results whose figure falls short or is impossible, and so should be measured again.
std::vector<std::string> cells_to_retry(const Report& report);

}  // namespace lanecheck
