#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "core/text.hpp"
#include "fleet/tables.hpp"
#include "render/view/words.hpp"

namespace lanecheck::fleet {
namespace {

std::string verdict_text(const Machine& machine) { return std::string(name_of(machine.verdict)); }

std::string trouble_text(const Trouble& trouble) { return join_known({trouble.code, trouble.part}, ": "); }

// The machine must have a finding.
std::string gravest_finding(const Machine& machine) {
  const auto more =
      std::count_if(machine.findings.begin() + 1, machine.findings.end(),
                    [](const Standing& other) { return other.trouble->effect != Verdict::PASS; });
  const Trouble& gravest = *machine.findings.front().trouble;
  return join_known(
      {trouble_text(gravest) + (more > 0 ? fmt::format("; and {} more", more) : ""), gravest.message}, ". ");
}

Table groups_table(const Fleet& fleet) {
  Table table{.title = "Groups of alike machines",
              .header = {"Group", "Machines", "Not PASS", "What, and how measured"}};
  for (const auto& group : fleet.groups) {
    const Digest& example = *group.example;
    const auto troubled = std::ranges::count_if(
        group.machines, [&](std::size_t index) { return fleet.machines[index].verdict != Verdict::PASS; });
    table.rows.push_back({std::to_string(table.rows.size() + 1), std::to_string(group.machines.size()),
                          std::to_string(troubled),
                          fmt::format("{}: {}; {}{}", example.product, example.hardware, example.conditions,
                                      group.figures_compared ? "" : "; too few to find outliers")});
  }
  return table;
}

Table verdicts_table(const Fleet& fleet) {
  Table table{.title = "Machines that did not pass", .header = {"Machine", "Verdict", "Gravest finding"}};
  for (const auto& machine : fleet.machines) {
    if (machine.verdict == Verdict::PASS) continue;
    table.rows.push_back({machine.name, verdict_text(machine), gravest_finding(machine)});
  }
  return table;
}

Table standing_table(const Fleet& fleet) {
  Table table{.title = "Findings that stand from another run",
              .header = {"Machine", "Effect", "Finding, its run, and why it stands"}};
  for (const auto& machine : fleet.machines) {
    for (const auto& [trouble, run, why] : machine.findings) {
      if (trouble->effect == Verdict::PASS || (why.empty() && run == machine.runs.back())) continue;
      table.rows.push_back(
          {machine.name, std::string(name_of(trouble->effect)),
           fmt::format("{}. From the run of {} ({}){}.", trouble_text(*trouble), run->run.started,
                       run->file.string(), why.empty() ? "" : ": " + why)});
    }
  }
  return table;
}

Table findings_table(const Fleet& fleet) {
  using Kind = std::tuple<bool, Severity, std::string>;  // waived, severity, code
  std::map<Kind, std::vector<std::string>> bearers;
  for (const auto& machine : fleet.machines) {
    std::set<Kind> kinds;
    for (const auto& [trouble, run, why] : machine.findings)
      kinds.emplace(trouble->waived, trouble->severity, trouble->code);
    for (const auto& kind : kinds) bearers[kind].push_back(machine.name);
  }
  std::vector<std::pair<Kind, std::vector<std::string>>> ranked(bearers.begin(), bearers.end());
  std::ranges::stable_sort(ranked, std::greater(), [](const auto& entry) {
    return std::pair(std::get<Severity>(entry.first) != Severity::info, entry.second.size());
  });
  Table table{.title = "Findings by frequency",
              .note = "Notes come last.",
              .header = {"Finding", "Severity", "Machines", "On"}};
  for (const auto& [kind, names] : ranked) {
    const auto& [waived, severity, code] = kind;
    table.rows.push_back({code, std::string(waived ? "waived" : name_of(severity)),
                          std::to_string(names.size()), some_machines(names, fleet)});
  }
  return table;
}

Table outliers_table(const Fleet& fleet) {
  std::vector<const Machine*> machines;
  for (const auto& machine : fleet.machines) {
    if (!machine.outliers.empty()) machines.push_back(&machine);
  }
  std::ranges::stable_sort(machines, std::greater(), [](const Machine* machine) {
    return std::ranges::count_if(machine->outliers, &Deviation::is_worse);
  });
  Table table{.title = "Outliers",
              .note = fmt::format(
                  "Figures that are {:g}% and {:g} robust standard deviations from their group's median.",
                  least_percent, outlier_sigmas),
              .header = {"Machine", "Verdict", "Cells, and the furthest out"}};
  for (const Machine* machine : machines) {
    table.rows.push_back({machine->name, verdict_text(*machine), deviations_text(machine->outliers)});
  }
  return table;
}

// Machines that differ in the same way share a row.
Table differences_table(const Fleet& fleet) {
  Table table{.title = "Firmware and parts that differ from the group",
              .header = {"Group", "What", "Machines", "Difference"}};
  for (std::size_t number = 0; number < fleet.groups.size(); ++number) {
    std::map<std::pair<std::string, std::string>, std::vector<std::string>> bearers;
    for (const auto index : fleet.groups[number].machines) {
      for (const auto& [name, value, usual] : fleet.machines[index].differences) {
        bearers[{name, fmt::format("{}, where most have {}", value, usual)}].push_back(
            fleet.machines[index].name);
      }
    }
    const std::string group = std::to_string(number + 1);
    for (const auto& [what, names] : bearers) {
      table.rows.push_back(
          {group, what.first, std::to_string(names.size()), list_some(names, 3) + ": " + what.second});
    }
    for (const auto& fact : fleet.groups[number].undecided)
      table.rows.push_back({group, fact.name, "split", fact.value});
  }
  return table;
}

}  // namespace

std::vector<Table> fleet_tables(const Fleet& fleet) {
  std::vector<Table> tables = roll_call_tables(fleet);
  tables.insert(tables.end(), {verdicts_table(fleet), standing_table(fleet)});
  if (fleet.pair) {
    std::ranges::move(pair_tables(*fleet.pair), std::back_inserter(tables));
  } else {
    tables.insert(tables.end(), {groups_table(fleet), findings_table(fleet), outliers_table(fleet),
                                 differences_table(fleet), changes_table(fleet)});
  }
  std::erase_if(tables, [](const Table& table) { return table.rows.empty(); });
  for (auto& table : tables) {
    if (fleet.roll_call) table = without_empty_columns(with_roster_columns(std::move(table), fleet));
  }
  return tables;
}

Table machines_table(const Fleet& fleet) {
  Table table{.title = "All machines",
              .header = {"Machine", "Verdict", "Group", "Runs", "Started", "Report"}};
  for (const auto& machine : fleet.machines) {
    table.rows.push_back({machine.name, verdict_text(machine), std::to_string(machine.group + 1),
                          std::to_string(machine.runs.size()), machine.decisive_run().run.started,
                          machine.decisive_run().file});
  }
  return with_roster_columns(std::move(table), fleet);
}

}  // namespace lanecheck::fleet
