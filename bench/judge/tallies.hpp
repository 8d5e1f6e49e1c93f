// What each error counter did during a run.
#pragma once

#include <algorithm>
#include <map>

#include "core/report.hpp"

namespace lanecheck::judging {

struct Tally {
  std::optional<std::uint64_t> before;
  std::uint64_t after = 0;
  std::uint64_t in_cells = 0;
  double seconds = 0;       // of the cells in which it rose
  double burst_rate = 0;    // a second, in the worst round or attempt
  double most_at_once = 0;  // in one round or attempt
  std::vector<std::string> cells;

  // One that fell was reset, and has counted from zero since.
  std::uint64_t risen() const {
    return std::max(in_cells, before ? after - (after >= *before ? *before : 0) : 0);
  }
};

// By kind and part.
std::map<std::pair<CounterKind, std::string>, Tally> tally_counters(const Report& report);

}  // namespace lanecheck::judging
