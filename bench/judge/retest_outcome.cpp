#include "judge/retest_outcome.hpp"

#include <fmt/core.h>

#include "core/parts.hpp"
#include "core/verdict.hpp"

namespace lanecheck::judging {

std::optional<Finding> finding_of_retest(const Retest& retest, Verdict without_it) {
  if (without_it == Verdict::FAIL) return std::nullopt;
  if (retest.outcome == RetestOutcome::fixed) {
    if (retest.parts_lost.empty()) return std::nullopt;
    return make_finding(codes::retest_inconclusive, the_machine().label, the_machine().ids,
                        retest.parts_lost);
  }
  const RetestedFault worst =
      retest.faults.empty() ? RetestedFault{.part = the_run().label} : retest.faults[0];
  return make_finding(
      retest.outcome < RetestOutcome::untested ? codes::retest_failed : codes::retest_inconclusive,
      worst.part, the_run().ids, fmt::format("{}. {}", words_for(retest.outcome), worst.now));
}

}  // namespace lanecheck::judging
