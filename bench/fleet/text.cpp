// The fleet on a terminal.
#include <fmt/core.h>

#include <algorithm>

#include "core/text.hpp"
#include "fleet/outputs.hpp"
#include "fleet/tables.hpp"
#include "render/text/layout.hpp"

namespace lanecheck::fleet {

std::string render_text(const Fleet& fleet) {
  constexpr std::size_t most_rows = 50;
  const auto counts = transformed(worst_first, [&](Verdict verdict) {
    return fmt::format("{} {}", std::ranges::count(fleet.machines, verdict, &Machine::verdict),
                       name_of(verdict));
  });
  std::string text = console::line(headline(fleet)) + console::line("Verdicts: " + join(counts, ", "));
  if (fleet.roll_call) text += console::paragraph("", roll_call_text(fleet));
  for (const auto& remark : remarks(fleet)) text += console::paragraph("* ", remark);
  auto tables = fleet_tables(fleet);
  if (!fleet.pair && !fleet.machines.empty() && fleet.machines.size() <= most_rows) {
    // Without the last column: paths are too wide for a terminal.
    Table& machines = tables.emplace_back(machines_table(fleet));
    machines.header.pop_back();
    for (auto& row : machines.rows) row.pop_back();
  }
  for (auto& table : tables) {
    text += console::heading(std::exchange(table.title, ""));
    text += console::table(shortened(table, most_rows, where_the_rest_is));
  }
  // Not wrapped, so that a path can be copied.
  if (!fleet.unreadable.empty()) text += console::heading("Not read");
  for (const auto& message : fleet.unreadable) text += "  " + printable(message) + "\n";
  return text;
}

}  // namespace lanecheck::fleet
