#include <fmt/core.h>

#include <map>

#include "core/text.hpp"
#include "core/topology.hpp"
#include "render/view/tables.hpp"

namespace lanecheck {
namespace {

// How the links of a cell's GPU ran under it, the GPU's own first.
std::string links_text(const Report& report, const Result& result) {
  const Gpu* gpu = result.cell.gpus.size() == 1 ? find_gpu(report.inventory, result.cell.gpus[0]) : nullptr;
  if (gpu == nullptr) return "";
  std::vector<std::string> links;
  for (const auto& hop : path_to_root(report.inventory, gpu->pci)) {
    for (const auto& sample : result.telemetry.links) {
      if (sample.address == hop.device->address) links.push_back(format_link(sample.speed_gts, sample.width));
    }
  }
  return links.empty() ? "" : "link " + join(links, ", uplink ");
}

Table shortfall_table(const Report& report, const ShortNames& names) {
  Table table{.title = "Figures that did not pass", .header = {"Cell", "Figure", "Judged", "Expected"}};
  for (const Judgement judgement : {Judgement::fail, Judgement::impossible, Judgement::warn}) {
    for (const auto& result : report.results) {
      if (!fell_short(result) || result.judgement != judgement) continue;
      const std::string attempts = attempts_text(result);
      table.rows.push_back({names(result.cell.id), figure_text(result.median, result.unit),
                            std::string(outcome_text(result)),
                            join_known({expectation_text(result), links_text(report, result),
                                        attempts.empty() ? "" : "attempts " + attempts},
                                       "; ")});
    }
  }
  return table;
}

Table retry_table(const Report& report, const ShortNames& names) {
  Table table{.title = "Other cells that were measured again",
              .note = "The middle attempt stands for a cell, never the best.",
              .header = {"Cell", "Outcome", "Attempts"}};
  for (const auto& result : report.results) {
    if (result.attempts.size() < 2 || fell_short(result)) continue;
    table.rows.push_back({names(result.cell.id), std::string(outcome_text(result)), attempts_text(result)});
  }
  return table;
}

Table missing_table(const Report& report, const ShortNames& names) {
  std::map<std::pair<Status, std::string>, std::vector<std::string>> by_reason;
  for (const auto& result : report.results) {
    if (result.status == Status::ok) continue;
    const std::string reason = result.reason.empty() ? spaced(name_of(result.cause)) : result.reason;
    by_reason[{result.status, join_known({reason, details_text(result)}, "; ")}].push_back(
        names(result.cell.id));
  }
  Table table{.title = "Cells without a figure", .header = {"Status", "Cells", "Why"}};
  for (const auto& [key, cells] : by_reason) {
    table.rows.push_back({std::string(name_of(key.first)), join_some(cells, 2), key.second});
  }
  return table;
}

}  // namespace

std::vector<Table> trouble_tables(const Report& report, const ShortNames& names) {
  return {shortfall_table(report, names), missing_table(report, names), retry_table(report, names)};
}

}  // namespace lanecheck
