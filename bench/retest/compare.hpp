// What became of each fault of a report. Pure.
#pragma once

#include <string>
#include <vector>

#include "core/report.hpp"

namespace lanecheck {

// The worst is first. `not_seen_again`: it passes, and nothing shows that anything was changed.
LANECHECK_ENUM(RetestOutcome, not_fixed, stayed_with_slot, moved_with_part, part_gone, untested,
               not_seen_again, fixed)

struct RetestedFault {
  RetestOutcome outcome = RetestOutcome::untested;
  std::string code;  // these three are the earlier finding's
  std::string part;
  std::string before;
  std::string now;
  std::vector<std::string> serials_before;  // of the suspects
  std::vector<std::string> serials_now;     // of what is in their places
  LANECHECK_FIELDS(outcome, code, part, before, now, serials_before, serials_now)
};

struct Retest {
  RetestOutcome outcome = RetestOutcome::untested;  // the worst of the faults'
  Verdict verdict = Verdict::INCOMPLETE;            // no better than the later report's
  std::string earlier_run;
  std::string run;
  std::vector<RetestedFault> faults;
  std::vector<std::string> other_troubles;
  LANECHECK_FIELDS(outcome, verdict, earlier_run, run, faults, other_troubles)
};

// `later` is a run of the same machine with retest_settings.
Retest compare_retest(const Report& earlier, const Report& later);

}  // namespace lanecheck
