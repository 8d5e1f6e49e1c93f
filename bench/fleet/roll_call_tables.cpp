// Who never reported, who did not finish, and who was not ordered.
#include <fmt/core.h>

#include <algorithm>

#include "core/text.hpp"
#include "fleet/tables.hpp"

namespace lanecheck::fleet {
namespace {

Table missing_table(const Fleet& fleet) {
  Table table{.title = "Never reported", .header = {"Machine", "Roster row"}};
  if (const auto& roll = fleet.roll_call) {
    for (const auto& name : roll->missing) {
      const auto entry = roll->entry_of.at(name);
      table.rows.push_back({name, std::to_string(roll->roster.entries[entry].row)});
    }
  }
  return table;
}

Table unfinished_table(const Fleet& fleet) {
  Table table{.title = "Started and did not finish",
              .note = "A machine that is still running is listed too.",
              .header = {"Machine", "Times", "Last cell started", "What is known"}};
  for (const auto& machine : fleet.machines) {
    const Incident* stop = machine.last_stop();
    if (stop == nullptr) continue;
    std::size_t times = 0;
    std::vector<std::string> other_cells;
    for (const Digest* run : machine.runs) {
      if (!run->stop) continue;
      ++times;
      const std::string& cell = run->stop->part;
      if (!cell.empty() && cell != stop->part && std::ranges::count(other_cells, cell) == 0)
        other_cells.push_back(cell);
    }
    table.rows.push_back(
        {machine.name, std::to_string(times), stop->part,
         stop->message + (other_cells.empty() ? "" : "; other runs got to " + list_some(other_cells, 3))});
  }
  return table;
}

Table strangers_table(const Fleet& fleet) {
  Table table{.title = "Not on the order", .header = {"Machine", "Verdict", "Product"}};
  for (const auto& machine : fleet.machines) {
    if (fleet.roll_call && fleet.roll_call->not_ordered.contains(machine.name))
      table.rows.push_back({machine.name, std::string(name_of(machine.verdict)), machine.latest->product});
  }
  return table;
}

}  // namespace

std::vector<Table> roll_call_tables(const Fleet& fleet) {
  return {missing_table(fleet), unfinished_table(fleet), strangers_table(fleet)};
}

std::string roll_call_text(const Fleet& fleet) {
  if (!fleet.roll_call) return "";
  const RollCall& roll = *fleet.roll_call;
  const auto unfinished = std::ranges::count_if(fleet.machines, [&](const Machine& machine) {
    return machine.last_stop() != nullptr && !roll.not_ordered.contains(machine.name);
  });
  return fmt::format(
      "Roll call: of {} ordered, {} reported, {} did not finish and {} never reported; {} not on the order",
      roll.roster.entries.size(), std::ssize(roll.roster.entries) - std::ssize(roll.missing) - unfinished,
      unfinished, roll.missing.size(), roll.not_ordered.size());
}

std::vector<std::string> roster_remarks(const Roster& roster) {
  std::vector<std::string> remarks;
  const auto add = [&](std::string_view words, const std::vector<std::size_t>& rows) {
    const auto numbers = transformed(rows, [](std::size_t row) { return std::to_string(row); });
    if (!rows.empty()) remarks.push_back(fmt::format("{}: {}.", words, list_some(numbers)));
  };
  add("Rows of the roster that have no serial number, and are not counted", roster.rows_without_serial);
  add("Rows of the roster that repeat an earlier one, and count once", roster.repeated_rows);
  return remarks;
}

Table with_roster_columns(Table table, const Fleet& fleet, std::size_t position) {
  if (!fleet.roll_call || table.header.empty() || lower_case(table.header[0]) != "machine") return table;
  const auto offset = static_cast<std::ptrdiff_t>(position);
  auto place = offset;
  for (std::string heading : fleet.roll_call->roster.columns) {
    const auto is_taken = [&](const std::string& other) { return lower_case(other) == lower_case(heading); };
    while (std::ranges::any_of(table.header, is_taken)) heading += " (roster)";
    table.header.insert(table.header.begin() + place++, heading);
  }
  for (auto& row : table.rows) {
    const auto values = fleet.roll_call->values_of(row[0]);
    row.insert(row.begin() + offset, values.begin(), values.end());
  }
  return table;
}

}  // namespace lanecheck::fleet
