// From findings to a verdict.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/codes.hpp"
#include "core/report.hpp"

namespace lanecheck {

Finding make_finding(const Code& code, std::string part, std::vector<std::string> part_ids,
                     std::string message);
void set_effect(Finding& finding, Effect effect);

Verdict verdict_of(const std::vector<Finding>& findings);

// A finding that only tells a re-test's outcome.
inline bool is_retest_code(std::string_view code) {
  return code == codes::retest_failed.name || code == codes::retest_inconclusive.name;
}

// False for a journal's checkpoint, and for a report that another program made for `judge`.
inline bool was_judged(const Report& report) {
  return report.summary.planned > 0 || !report.findings.empty();
}

}  // namespace lanecheck
