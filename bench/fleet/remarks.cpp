// The sentences above the tables.
#include <fmt/core.h>

#include <algorithm>

#include "core/text.hpp"
#include "fleet/tables.hpp"

namespace lanecheck::fleet {
namespace {

bool has_waiver(const Machine& machine) {
  return std::ranges::any_of(machine.findings, [](const Standing& one) { return one.trouble->waived; });
}

bool stopped_once(const Machine& machine) {
  return machine.last_stop() == nullptr &&
         std::ranges::any_of(machine.runs, [](const Digest* run) { return run->stop.has_value(); });
}

bool gave_a_part_away(const Machine& machine) {
  return std::ranges::any_of(machine.shared_serials,
                             [](const auto& entry) { return !entry.second.moved_to.empty(); });
}

}  // namespace

std::string headline(const Fleet& fleet) {
  return fmt::format("lanecheck fleet: {}, {}{}", count_of(fleet.machines.size(), "machine"),
                     count_of(fleet.reports, "report"),
                     fleet.journals > 0 ? ", " + count_of(fleet.journals, "unfinished run") : "");
}

std::string some_machines(const std::vector<std::string>& names, const Fleet& fleet) {
  constexpr std::size_t most_named = 3;
  if (names.size() == fleet.machines.size()) return "every machine";
  if (names.size() > most_named && 2 * names.size() > fleet.machines.size())
    return fmt::format("{} of {} machines", names.size(), fleet.machines.size());
  return list_some(names, most_named);
}

std::vector<std::string> remarks(const Fleet& fleet) {
  auto remarks = fleet.roll_call ? roster_remarks(fleet.roll_call->roster) : std::vector<std::string>();
  if (!fleet.table_file.empty())
    remarks.push_back(fmt::format("Judged against {}. A report's own verdict may differ.", fleet.table_file));
  const auto add = [&](std::string_view words, bool (*test)(const Machine&)) {
    std::vector<std::string> names;
    for (const auto& machine : fleet.machines | std::views::filter(test)) names.push_back(machine.name);
    if (!names.empty()) remarks.push_back(fmt::format("{}: {}.", words, some_machines(names, fleet)));
  };
  if (!fleet.unreadable.empty())
    remarks.push_back(count_of(fleet.unreadable.size(), "file") + " could not be read.");
  add("Modelled, with no figure measured", [](const Machine& m) { return m.latest->run.modelled; });
  add("Run with a profile whose speeds mean nothing",
      [](const Machine& m) { return !m.latest->run.speed_floors; });
  add("The verdict is that of a partial run", [](const Machine& m) { return m.latest->run.partial; });
  add("The verdict is not that of the latest report, since findings of another stand", [](const Machine& m) {
    return m.verdict != m.runs.back()->verdict && m.verdict != Verdict::PASS &&
           &m.decisive_run() != m.runs.back();
  });
  add("The report's own [expect] table adds keys, limits or waivers to that of --config",
      [](const Machine& m) { return m.latest->adds_to_table; });
  add("A run did not finish, and a later one cleared that", stopped_once);
  add("A part has moved to another machine since the latest run", gave_a_part_away);
  add("Findings are waived", has_waiver);
  add("Judged again, from a worse verdict", [](const Machine& m) {
    return std::ranges::any_of(m.latest->earlier_verdicts,
                               [&](Verdict earlier) { return rank_of(earlier) < rank_of(m.verdict); });
  });
  add("A clock was not set, so the runs are in the order of their files' times",
      [](const Machine& m) { return m.order_assumed; });
  add("Built otherwise than the group, so the figures are not compared",
      [](const Machine& m) { return !m.has_group_build; });
  if (fleet.copies > 0)
    remarks.push_back(fmt::format("Copies of a report count once: {} left out.", fleet.copies));
  if (std::ranges::any_of(fleet.groups, &Group::figures_compared) &&
      std::ranges::all_of(fleet.machines, [](const Machine& m) { return m.outliers.empty(); }))
    remarks.emplace_back("No figure stands out from its group.");
  return remarks;
}

}  // namespace lanecheck::fleet
