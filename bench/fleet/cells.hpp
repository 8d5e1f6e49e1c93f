// What became of each cell of a run, in a few bytes.
#pragma once

#include <cstdint>
#include <mutex>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "core/result.hpp"

namespace lanecheck::fleet {

struct CellName {
  std::string id;
  std::string test;
  std::string unit;
  bool lower_is_better = false;
  std::set<std::string> parts;  // the names of its GPUs, NIC, CPUs and memory
};

// Keeps each cell's name once, for all reports. Threads may share it.
class CellNames {
 public:
  const CellName* intern(const Result& result);

 private:
  std::mutex mutex_;
  std::unordered_map<std::string, CellName> names_;
};

struct CellFigure {
  const CellName* cell = nullptr;
  float median = 0;
  float stddev = 0;
  bool operator==(const CellFigure&) const = default;
};

// From the best to the worst.
enum class Outcome : std::uint8_t {
  measured,           // it has a figure that can be compared
  checked_whole,      // a pattern check found all of its memory intact
  checked_by_chance,  // it found a share intact, and the system chose which
  checked_partly,     // it found as much intact as it had time for
  disturbed,
  not_offered,  // the GPUs have no path to each other, which is no fault
  failed,       // it has no figure for any other reason
  not_run,      // it was not planned, or the run stopped first
};

struct CellOutcome {
  const CellName* cell = nullptr;
  Outcome outcome = Outcome::not_run;
};

// Both lists are sorted by the address of the names.
struct Cells {
  std::vector<CellFigure> figures;
  std::vector<CellOutcome> others;

  const CellFigure* figure(const CellName* cell) const;  // null if it has none
  Outcome outcome(const CellName* cell) const;
};

Cells cells_of(const std::vector<Result>& results, CellNames& names);

}  // namespace lanecheck::fleet
