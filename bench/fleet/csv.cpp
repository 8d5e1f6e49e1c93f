// The fleet for spreadsheets: one file for each table, and one value in each field.
#include <fmt/core.h>

#include "core/text.hpp"
#include "fleet/outputs.hpp"
#include "fleet/tables.hpp"
#include "render/escape.hpp"

namespace lanecheck::fleet {
namespace {

std::string number(double value) { return fmt::format("{:.6g}", value); }
std::string direction(const Deviation& deviation) { return deviation.is_worse() ? "worse" : "better"; }
std::string group_of(const Machine& machine) { return std::to_string(machine.group + 1); }

std::string answer_to_the_roll(const Fleet& fleet, const Machine& machine) {
  if (fleet.roll_call && fleet.roll_call->not_ordered.contains(machine.name)) return "not on the order";
  return machine.last_stop() != nullptr ? "did not finish" : "reported";
}

Table machines_csv(const Fleet& fleet) {
  Table csv{.header = {"machine",         "verdict",      "group",          "product",  "conditions",
                       "serial",          "board_serial", "hostname",       "mac",      "uuid",
                       "started",         "runs",         "findings",       "outliers", "differences",
                       "earlier_verdict", "report",       "verdict_report", "waived",   "last_cell",
                       "roll_call"}};
  for (const auto& machine : fleet.machines) {
    const Digest& run = *machine.latest;
    const Identity& id = run.identity;
    std::vector<std::string> codes;
    std::vector<std::string> waived;
    for (const auto& [trouble, source, why] : machine.findings) {
      if (!trouble->is_note()) (trouble->waived ? waived : codes).push_back(trouble->code);
    }
    const bool compared = machine.has_group_build && fleet.groups.at(machine.group).figures_compared;
    const Incident* stop = machine.last_stop();
    csv.rows.push_back({machine.name,
                        std::string(name_of(machine.verdict)),
                        group_of(machine),
                        run.product,
                        run.conditions,
                        id.serial,
                        id.board_serial,
                        id.hostname,
                        id.mac,
                        id.uuid,
                        run.run.started,
                        std::to_string(machine.runs.size()),
                        join(codes, " "),
                        compared ? std::to_string(machine.outliers.size()) : "",
                        std::to_string(machine.differences.size()),
                        std::string(machine.change ? name_of(machine.change->before->verdict) : ""),
                        run.file,
                        machine.decisive_run().file,
                        join(waived, " "),
                        stop != nullptr ? stop->part : "",
                        answer_to_the_roll(fleet, machine)});
  }
  if (!fleet.roll_call) return csv;
  for (const auto& name : fleet.roll_call->missing) {
    auto& row = csv.rows.emplace_back(csv.header.size());
    row[0] = name;
    row[1] = missing_word;
    row.back() = "never reported";
  }
  return csv;
}

Table findings_csv(const Fleet& fleet) {
  Table csv{.header = {"machine", "group", "code", "severity", "waived", "part", "started", "report",
                       "stands_because", "message"}};
  for (const auto& machine : fleet.machines) {
    for (const auto& [trouble, run, why] : machine.findings) {
      csv.rows.push_back({machine.name, group_of(machine), trouble->code,
                          std::string(name_of(trouble->severity)), trouble->waived ? "true" : "false",
                          trouble->part, run->run.started, run->file, why, trouble->message});
    }
  }
  return csv;
}

Table outliers_csv(const Fleet& fleet) {
  Table csv{.header = {"machine", "group", "cell", "unit", "value", "group_median", "percent", "direction"}};
  for (const auto& machine : fleet.machines) {
    for (const auto& outlier : machine.outliers) {
      csv.rows.push_back({machine.name, group_of(machine), outlier.cell->id, outlier.cell->unit,
                          number(outlier.value), number(outlier.reference),
                          fmt::format("{:.1f}", outlier.percent()), direction(outlier)});
    }
  }
  return csv;
}

Table differences_csv(const Fleet& fleet) {
  Table csv{.header = {"machine", "group", "what", "value", "usual"}};
  for (const auto& machine : fleet.machines) {
    for (const auto& [name, value, usual] : machine.differences)
      csv.rows.push_back({machine.name, group_of(machine), name, value, usual});
    for (const auto& split : fleet.groups.at(machine.group).undecided) {
      const Fact* fact = find_fact(machine.latest->facts, split.name);
      if (fact != nullptr) csv.rows.push_back({machine.name, group_of(machine), fact->name, fact->value, ""});
    }
  }
  return csv;
}

void add_change(Table& csv, const std::string& machine, const Comparison& change) {
  for (const auto& [name, value, old] : change.differences)
    csv.rows.push_back({machine, name, "", old, value, "", ""});
  if (!change.not_compared.empty())
    csv.rows.push_back(
        {machine, "figures not compared", "", change.before->conditions, change.after->conditions, "", ""});
  for (const auto& figure : change.moved) {
    csv.rows.push_back({machine, figure.cell->id, figure.cell->unit, number(figure.reference),
                        number(figure.value), fmt::format("{:.1f}", figure.percent()), direction(figure)});
  }
}

Table changes_csv(const Fleet& fleet) {
  Table csv{.header = {"machine", "what", "unit", "before", "after", "percent", "direction"}};
  for (const auto& machine : fleet.machines) {
    if (machine.change) add_change(csv, machine.name, *machine.change);
    if (fleet.pair && std::ranges::count(machine.runs, fleet.pair->after) > 0)
      add_change(csv, machine.name, *fleet.pair);
  }
  return csv;
}

Table parts_csv(const Fleet& fleet) {
  Table csv{
      .header = {"machine", "kind", "part", "slot", "address", "model", "serial", "also_in", "moved_to"}};
  for (const auto& machine : fleet.machines) {
    for (const auto& part : machine.newest->parts) {
      const auto found = machine.shared_serials.find(part.key);
      const SharedSerial shared = found != machine.shared_serials.end() ? found->second : SharedSerial();
      csv.rows.push_back({machine.name, std::string(part.kind), part.id, part.slot, part.address, part.model,
                          part.serial, shared.also_in, shared.moved_to});
    }
  }
  return csv;
}

}  // namespace

std::map<std::string, std::string> render_csv_files(const Fleet& fleet) {
  // The roster's columns come last, so that the others keep their places.
  const auto bytes_of = [&](Table (*make)(const Fleet&)) {
    Table table = make(fleet);
    const std::size_t end = table.header.size();
    table = with_roster_columns(std::move(table), fleet, end);
    std::string bytes = csv_row(table.header);
    for (const auto& row : table.rows) bytes += csv_row(row);
    return bytes;
  };
  return {{"fleet.csv", bytes_of(machines_csv)},    {"findings.csv", bytes_of(findings_csv)},
          {"outliers.csv", bytes_of(outliers_csv)}, {"differences.csv", bytes_of(differences_csv)},
          {"changes.csv", bytes_of(changes_csv)},   {"parts.csv", bytes_of(parts_csv)}};
}

}  // namespace lanecheck::fleet
