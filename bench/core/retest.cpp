#include "core/retest.hpp"

namespace lanecheck {

std::string_view words_for(RetestOutcome outcome) {
  switch (outcome) {
    case RetestOutcome::not_fixed:
      return "NOT FIXED";
    case RetestOutcome::stayed_with_slot:
      return "NOT FIXED, stayed with the slot";
    case RetestOutcome::moved_with_part:
      return "NOT FIXED, moved with the part";
    case RetestOutcome::part_gone:
      return "NOT FIXED, the part is gone";
    case RetestOutcome::not_seen_again:
      return "NOT SEEN AGAIN";
    case RetestOutcome::fixed:
      return "FIXED";
    case RetestOutcome::untested:
      break;
  }
  return "NOT TESTED";
}

}  // namespace lanecheck
