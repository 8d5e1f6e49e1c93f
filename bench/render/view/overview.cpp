#include "render/view/overview.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>

#include "core/codes.hpp"
#include "core/text.hpp"
#include "render/view/words.hpp"

namespace lanecheck {
namespace {

constexpr auto finding_labels =
    std::to_array<std::string_view>({"FAIL", "UNTESTED", "WARN", "NOTE", "WAIVED"});

std::size_t rank(const Finding& finding) {
  if (!finding.waiver.empty()) return 4;
  if (finding.severity == Severity::fail) return 0;
  if (finding.untested) return 1;
  return finding.severity == Severity::warn ? 2 : 3;
}

}  // namespace

std::vector<Notice> notices(const Report& report) {
  std::vector<Notice> list;
  if (report.run.modelled)
    list.push_back({"MODELLED", "A model made this report. No figure in it was measured."});
  if (const auto& retest = report.retest)
    list.push_back(
        {"RE-TEST", fmt::format("{}. Of {}.", words_for(retest->outcome), retest->earlier_report)});
  for (const auto& incident : report.incidents) {
    if (incident.kind == IncidentKind::bad_settings) list.push_back({"SETTINGS ERROR", incident.message});
    if (incident.kind == IncidentKind::interrupted || incident.kind == IncidentKind::deadline ||
        incident.kind == IncidentKind::cut_short) {
      list.push_back({"UNFINISHED", join_known({incident.part, incident.message}, ": ")});
    }
  }
  std::vector<std::string> waived;
  for (const auto& finding : report.findings) {
    if (finding.code == codes::verdict_mismatch.name) list.push_back({"ALTERED", finding.message});
    if (finding.code == codes::report_not_understood.name)
      list.push_back({"NOT UNDERSTOOD", finding.message});
    if (finding.code == codes::run_partial.name) list.push_back({"PARTIAL", finding.message});
    if (!finding.waiver.empty())
      waived.push_back(fmt::format("{} of {} ({})", finding.code, finding.part, finding.waiver));
  }
  const auto earlier =
      transformed(report.earlier_verdicts, [](Verdict verdict) { return std::string(name_of(verdict)); });
  if (!earlier.empty())
    list.push_back({"JUDGED AGAIN", fmt::format("The verdict was {}.", join(earlier, ", then "))});
  if (!waived.empty()) list.push_back({"WAIVED", join(waived, "; ")});
  if (!report.run.speed_floors) {
    list.push_back(
        {"SPEED NOT JUDGED", fmt::format("The {} profile sets no speed floors.", report.run.profile)});
  }
  return list;
}

std::string_view verdict_meaning(const Report& report) {
  switch (report.verdict) {
    case Verdict::PASS:
      if (std::ranges::any_of(report.findings,
                              [](const Finding& finding) { return !finding.waiver.empty(); })) {
        return "It passes with waivers: nothing else fell short of its expectation.";
      }
      return "Everything planned ran, and nothing fell short of its expectation.";
    case Verdict::WARN:
      return "The tests ran, and something deserves a look.";
    case Verdict::FAIL:
      return "The hardware fell short.";
    case Verdict::INCOMPLETE:
      break;
  }
  return "Nothing failed, but something that should have been tested was not.";
}

std::string hardware_text(const Inventory& inventory) {
  Bytes dram = 0;
  for (const auto& node : inventory.nodes) dram += node.kind == MemoryKind::dram ? node.bytes : 0;
  std::vector<std::string> parts;
  if (const int sockets = inventory.cpu.sockets; sockets > 0)
    parts.push_back(count_of(static_cast<std::size_t>(sockets), "socket"));
  if (dram > 0) parts.push_back(format_bytes(dram) + " DRAM");

  std::map<std::string, int> models;
  for (const auto& gpu : inventory.gpus) ++models[gpu.model.empty() ? "GPU" : gpu.model];
  for (const auto& [model, count] : models) parts.push_back(fmt::format("{} x {}", count, model));
  if (models.empty()) parts.emplace_back("no GPU");
  if (const auto ports = rdma_ports(inventory).size(); ports > 0)
    parts.push_back(count_of(ports, "RDMA port"));
  if (!inventory.cxl.devices.empty()) parts.push_back(count_of(inventory.cxl.devices.size(), "CXL device"));
  return join(parts, ", ");
}

Table identity_table(const Report& report) {
  const System& system = report.inventory.system;
  const RunInfo& run = report.run;
  Table table;
  add_fact(table, "Machine", machine_name(system) + (system.virtual_machine ? " (virtual machine)" : ""));
  add_fact(table, "Serial", system.serial);
  add_fact(table, "Host", join_known({system.hostname, system.mac}));
  add_fact(table, "Label", report.settings.report.label);
  add_fact(table, "Hardware", hardware_text(report.inventory));
  add_fact(table, "Run",
           join_known({run.started, fmt::format("{} profile v{}", run.profile, run.profile_version),
                       format_duration(run.seconds)}));
  const auto build = run.build.find("id");
  add_fact(
      table, "Program",
      join_known({"lanecheck " + run.version, build == run.build.end() ? "" : "image " + build->second}));
  return table;
}

std::string coverage_text(const Report& report) {
  const Summary& summary = report.summary;
  return fmt::format(
      "{} of {} cells measured: {} judged, {} unjudged. The inventory was {}.", summary.measured,
      summary.planned, summary.judged, summary.unjudged,
      summary.inventory_checked ? "checked against [expect]" : "not checked against an [expect] table");
}

std::vector<const Finding*> ranked_findings(const Report& report) {
  auto ranked = transformed(report.findings, [](const Finding& finding) { return &finding; });
  std::ranges::stable_sort(ranked, {}, [](const Finding* finding) { return rank(*finding); });
  return ranked;
}

std::string_view finding_label(const Finding& finding) { return finding_labels.at(rank(finding)); }

std::string findings_text(const Report& report) {
  std::vector<std::string> counts;
  for (const auto label : finding_labels) {
    const auto count = std::ranges::count(report.findings, label, finding_label);
    if (count > 0) counts.push_back(fmt::format("{} {}", count, label));
  }
  return counts.empty() ? "none" : join(counts, ", ");
}

}  // namespace lanecheck
