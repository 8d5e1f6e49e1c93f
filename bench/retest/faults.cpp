#include "retest/faults.hpp"

#include <algorithm>
#include <array>
#include <ranges>
#include <set>

#include "core/codes.hpp"
#include "core/topology.hpp"
#include "core/verdict.hpp"

namespace lanecheck::retesting {
namespace {

constexpr std::array link_codes{codes::link_degraded, codes::link_below_expected, codes::slot_narrow,
                                codes::slot_slow, codes::uplink_narrow};
constexpr std::array port_state_codes{codes::nvlink_down, codes::port_rate_low, codes::port_inactive};
constexpr std::array fitted_kinds{PartKind::gpu,  PartKind::expander, PartKind::uplink, PartKind::nvswitch,
                                  PartKind::dimm, PartKind::nic,      PartKind::drive,  PartKind::card};

std::optional<int> socket_of_dimm(const Inventory& inventory, const Part& part) {
  const auto dimm = std::ranges::find(inventory.dimms, part.ids[0],
                                      [&](const Dimm& each) { return dimm_name(inventory, each); });
  return dimm == inventory.dimms.end() ? std::nullopt : dimm->socket;
}

Fault read_fault(const Parts& parts, const Finding& finding) {
  Fault fault{finding};
  // Where a run was cut short, the part is the cell.
  std::set<std::string> ids(finding.cells.begin(), finding.cells.end());
  ids.insert(finding.part_ids.begin(), finding.part_ids.end());
  for (const auto& result : parts.report.results) {
    if (ids.contains(result.cell.id)) fault.cells.push_back(&result);
  }
  for (const Part& part : parts.all()) {
    if (std::ranges::count(fitted_kinds, part.kind) > 0 && names(finding, part)) fault.named.push_back(&part);
  }
  fault.suspects = fault.named;
  if (!fault.named.empty()) return fault;
  for (const Part& dimm : parts.of_kind(PartKind::dimm)) {
    const auto socket = socket_of_dimm(parts.report.inventory, dimm);
    if (socket && ids.contains(socket_name(*socket))) fault.suspects.push_back(&dimm);
  }
  return fault;
}

}  // namespace

bool Fault::is_of_a_link() const { return std::ranges::count(link_codes, finding.code, &Code::name) > 0; }

bool Fault::is_a_state() const {
  return is_of_a_link() || is_shown_by_inventory(finding.code) ||
         std::ranges::count(port_state_codes, finding.code, &Code::name) > 0;
}

std::vector<Fault> faults_of(const Parts& parts) {
  auto findings =
      parts.report.findings | std::views::filter([](const Finding& it) { return !is_retest_code(it.code); });
  const bool failed = std::ranges::count(findings, Severity::fail, &Finding::severity) > 0;
  std::vector<Fault> faults;
  for (const auto& finding : findings) {
    if (finding.severity != (failed ? Severity::fail : Severity::warn)) continue;
    Fault fault = read_fault(parts, finding);
    if (failed || !fault.cells.empty() || !fault.suspects.empty()) faults.push_back(std::move(fault));
  }
  return faults;
}

bool names(const Finding& finding, const Part& part) {
  return std::ranges::count(finding.part_ids, part.ids[0]) > 0;
}

std::string expected_key(const Finding& finding) {
  const auto key =
      std::ranges::find_if(finding.part_ids, [](const std::string& id) { return id.starts_with("expect."); });
  return key == finding.part_ids.end() ? "" : *key;
}

bool loads(const Parts& parts, const Result& result, const Part& part) {
  const Inventory& inventory = parts.report.inventory;
  return std::ranges::any_of(flows_of(parts, result), [&](const Flow& flow) {
    if (part.kind != PartKind::dimm) return std::ranges::count(flow.route, part.address, &Part::address) > 0;
    if (flow.target == nullptr || flow.target->kind == MemoryKind::cxl) return false;
    const auto socket = socket_of_dimm(inventory, part);
    return !socket || !flow.to_node || socket_of(inventory, *flow.to_node) == *socket;
  });
}

}  // namespace lanecheck::retesting
