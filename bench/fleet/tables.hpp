// The fleet as tables, which the terminal and the HTML lay out.
#pragma once

#include <string>
#include <vector>

#include "fleet/fleet.hpp"
#include "render/view/table.hpp"

namespace lanecheck::fleet {

inline constexpr std::string_view where_the_rest_is = "the CSV files of --out have";
// In place of the verdict of a machine that never reported.
inline constexpr std::string_view missing_word = "MISSING";

// remarks.cpp
std::string headline(const Fleet& fleet);
// A few of them by name; where they are most of the fleet, their number.
std::string some_machines(const std::vector<std::string>& names, const Fleet& fleet);
// Sentences on what limits the meaning of the whole view, and on outliers if there are none.
std::vector<std::string> remarks(const Fleet& fleet);

// fleet_tables.cpp
// In the order shown, and none without rows.
std::vector<Table> fleet_tables(const Fleet& fleet);
Table machines_table(const Fleet& fleet);

// roll_call_tables.cpp
std::vector<Table> roll_call_tables(const Fleet& fleet);
std::string roll_call_text(const Fleet& fleet);
std::vector<std::string> roster_remarks(const Roster& roster);
// A table whose first column names machines gets the roster's further columns, at that position.
Table with_roster_columns(Table table, const Fleet& fleet, std::size_t position = 1);

// change_tables.cpp
Table changes_table(const Fleet& fleet);
std::vector<Table> pair_tables(const Comparison& pair);
// "41 worse, 1 better, most with gpu3; gpu.h2d.ce/gpu3/node0 28.1 GB/s against 55.2 (-49.1%)"
std::string deviations_text(const std::vector<Deviation>& deviations);

}  // namespace lanecheck::fleet
