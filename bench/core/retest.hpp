// What a re-test found, as its report holds it.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/fields.hpp"

namespace lanecheck {

// The worst is first. `not_seen_again`: it passes, and nothing shows that anything was changed.
LANECHECK_ENUM(RetestOutcome, not_fixed, stayed_with_slot, moved_with_part, part_gone, untested,
               not_seen_again, fixed)

std::string_view words_for(RetestOutcome outcome);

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
  std::string earlier_run;                          // its id
  std::string earlier_report;                       // its name
  std::vector<RetestedFault> faults;                // the worst first
  std::string parts_lost;                           // since then, in words
  LANECHECK_FIELDS(outcome, earlier_run, earlier_report, faults, parts_lost)
};

}  // namespace lanecheck
