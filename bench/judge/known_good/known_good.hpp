// From known-good units to the [expect] table for machines like them.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/report.hpp"

namespace lanecheck {

struct GoodFigure {
  Cell cell;
  double value = 0;
  bool is_latency = false;
  std::optional<int> gpu_node;
};

// All that is kept of one report, so that hundreds fit in memory.
struct GoodUnit {
  std::string name;
  RunInfo run;
  ExpectSettings inventory;  // what this unit alone would lead one to expect, with the waivers that it needed
  std::vector<GoodFigure> figures;
  std::vector<std::string>
      left_out;  // cells that fell short, were disturbed, or lie on a part that fell short
  bool lacks_figures = false;
  std::vector<Finding> warnings;
};

// Judges the report again. Throws InputError if it is FAIL or INCOMPLETE.
GoodUnit good_unit(Report report, std::string name);

struct ExpectTable {
  std::string toml;
  std::vector<std::string> cautions;
};

// Those of the file that the table is for.
struct OwnWaivers {
  std::vector<Waiver> all;
  std::vector<Waiver> in_place;  // they stay where they are, so the table does not repeat them
};

// There is at least one unit. Throws InputError if they are not alike, or for a tolerance outside 0 to 100.
ExpectTable expect_table(const std::vector<GoodUnit>& units, double tolerance_percent,
                         const OwnWaivers& own = {});

}  // namespace lanecheck
