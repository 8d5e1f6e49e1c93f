#pragma once

#include <optional>

#include "core/report.hpp"

namespace lanecheck::judging {

// A re-test knows what its cells cannot show: whether anything was repaired. This is the finding that says
// so, where the others would give a better verdict than its outcome allows.
std::optional<Finding> finding_of_retest(const Retest& retest, Verdict without_it);

}  // namespace lanecheck::judging
