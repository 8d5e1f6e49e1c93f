// Data that arrived wrong, poison, and peer copies that never arrived.
#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <utility>

#include "core/text.hpp"
#include "core/topology.hpp"
#include "judge/attribution/attribution.hpp"

namespace lanecheck::judging {
namespace {

using Results = std::vector<const Result*>;

// The parts of a cell that hold its data. Poison is the memory's own.
Route holders_of(const Parts& parts, const Result& result) {
  if (const Shape shape = test_of(result).shape; shape == Shape::gpu_mesh || shape == Shape::machine) {
    Route named{parts.find(PartKind::gpu, detail_of(result, detail::gpu)),
                parts.find(PartKind::gpu, detail_of(result, detail::peer)),
                parts.find(PartKind::memory, detail_of(result, detail::target))};
    std::erase(named, nullptr);
    return named;
  }
  Route holders = result.cause == Cause::poison ? Route{} : named_in(parts, result.cell, PartKind::gpu);
  for (const Flow& flow : flows_of(parts, result)) {
    for (const Part* part : flow.route) {
      const bool holds = part->kind == PartKind::expander ||
                         (result.cause == Cause::corrupt &&
                          (part->kind == PartKind::nic || part->kind == PartKind::cable)) ||
                         (part->target != nullptr && part->target->devices.empty());
      if (holds && std::ranges::count(holders, part) == 0) holders.push_back(part);
    }
  }
  return holders;
}

std::string account_of(const Result& result) {
  std::string text = fmt::format("{}: {}", result.cell.id, result.reason);
  for (const char* key : {detail::offset, detail::address}) {
    const std::string value = detail_of(result, key);
    if (text.find(value) == std::string::npos) text += fmt::format(", {} {}", key, value);
  }
  return text;
}

std::string acs_account(const Inquiry& inquiry, const Results& results) {
  std::vector<std::string> bridges;
  for (const Result* result : results) {
    for (const int index : result->cell.gpus) {
      const Gpu* gpu = find_gpu(inquiry.inventory, index);
      for (const Hop& hop : path_to_root(inquiry.inventory, gpu != nullptr ? gpu->pci : "")) {
        if (hop.port == nullptr || !hop.port->acs_redirect.value_or(false)) continue;
        if (std::ranges::count(bridges, hop.port->address) == 0) bridges.push_back(hop.port->address);
      }
    }
  }
  return bridges.empty() ? "The usual cause is ACS redirect, though no bridge above them showed it."
                         : fmt::format("ACS redirect is on at {}.", list_some(bridges, 4));
}

// The controller spreads a node's addresses over its DIMMs, so only it can say which one holds a wrong word.
void name_dimms(const Inquiry& inquiry, const Part& memory, Defect& finding) {
  if (memory.target == nullptr || !memory.target->devices.empty() || !memory.node) return;
  const auto is_elsewhere = [&](const std::string& name) {
    return std::ranges::any_of(inquiry.inventory.dimms, [&](const Dimm& dimm) {
      return dimm.socket && dimm.socket != socket_of(inquiry.inventory, *memory.node) &&
             dimm_name(inquiry.inventory, dimm) == name;
    });
  };
  std::vector<std::string> labels;
  for (const Defect& other : inquiry.defects) {
    const std::string id = other.part_ids.empty() ? "" : other.part_ids[0];
    const bool is_logged = other.code == codes::hardware_error.name || other.code == codes::bmc_event.name;
    const bool names_a_dimm = other.code == codes::dram_errors.name ||
                              (is_logged && inquiry.parts.find(PartKind::dimm, id) != nullptr);
    if (!names_a_dimm || other.severity == Severity::info || is_elsewhere(id) ||
        std::ranges::count(finding.part_ids, id) > 0)
      continue;
    finding.part_ids.push_back(id);
    labels.push_back(other.part);
  }
  if (labels.empty()) return;
  finding.part += ": " + list_some(labels, 4);
  finding.message += fmt::format(". Memory errors were logged for {}.", list_some(labels, 4));
}

void report_cells(Inquiry& inquiry, const Code& code, std::string_view lead, const Results& results) {
  std::vector<Route> suspects;
  for (const Result* result : results) suspects.push_back(holders_of(inquiry.parts, *result));
  auto charges = cover(suspects);
  for (std::size_t i = 0; i < results.size(); ++i) {
    if (suspects[i].empty()) charges.push_back({{}, {i}});
  }
  for (const Charge& charge : charges) {
    Results taken;
    for (const auto i : charge.symptoms) taken.push_back(results[i]);
    std::string message = fmt::format("{} in {}", lead, account_of(*taken[0]));
    const bool over_nvlink = flows_of(inquiry.parts, *taken[0])[0].over_nvlink;
    if (&code == &codes::peer_hang)
      message += over_nvlink ? ". It went over NVLink." : ". " + acs_account(inquiry, taken);
    Defect& finding = inquiry.add(
        code, charge.parts.empty() ? the_machine() : subject_of(charge.parts, " and "), std::move(message));
    for (const Part* part : charge.parts) name_dimms(inquiry, *part, finding);
    if (&code == &codes::peer_hang && over_nvlink) {
      finding.action =
          "Read Fabric Manager's log and the NVLink counters (nvidia-smi nvlink -e). Power-cycle the "
          "machine; if it recurs, reseat these GPUs or their bridges.";
    }
    for (const Result* result : taken) {
      if (!finding.cells.empty() && finding.evidence.size() < 3)
        finding.evidence.push_back(account_of(*result));
      finding.cells.push_back(result->cell.id);
    }
  }
}

}  // namespace

void blame_wrong_data(Inquiry& inquiry) {
  Results corrupt;
  Results poisoned;
  Results hung;
  for (const auto& result : inquiry.report.results) {
    if (result.cause == Cause::corrupt) corrupt.push_back(&result);
    if (result.cause == Cause::poison) poisoned.push_back(&result);
    if (result.cause == Cause::hang && result.disturbances.empty() && test_of(result).between_peers())
      hung.push_back(&result);
  }
  report_cells(inquiry, codes::data_corrupt, "Wrong data", corrupt);
  report_cells(inquiry, codes::memory_poisoned, "Poisoned memory", poisoned);
  report_cells(inquiry, codes::peer_hang, "A peer copy never returned", hung);
  if (hung.empty()) return;
  // After a hang the run leaves out other peer cells, though no GPU failed a probe.
  for (const auto& result : inquiry.report.results) {
    const bool left_out = result.cause == Cause::gpu_set_aside && !result.details.contains(detail::gpu);
    if (left_out && test_of(result).between_peers()) inquiry.defects.back().cells.push_back(result.cell.id);
  }
}

}  // namespace lanecheck::judging
