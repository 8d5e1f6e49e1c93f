#include "fleet/trouble.hpp"

#include <algorithm>
#include <set>

#include "core/topology.hpp"
#include "core/verdict.hpp"
#include "render/view/overview.hpp"
#include "render/view/words.hpp"

namespace lanecheck::fleet {
namespace {

bool names_part(const Finding& finding, const std::string& id) {
  return std::ranges::count(finding.part_ids, id) > 0;
}

bool was_left_untested(const Report& report, const CxlDevice& device) {
  return std::ranges::any_of(report.findings, [&](const Finding& finding) {
    const bool left_alone =
        finding.code == codes::memory_left_alone.name && finding.severity != Severity::info;
    return (left_alone || finding.code == codes::cxl_untested.name) && names_part(finding, device.pci);
  });
}

// Calls visit(device, names), where a finding about the device has one of those names among its part ids.
template <class Visitor>
void for_each_device(const Report& report, const Visitor& visit) {
  const std::hash<std::string> hash;
  for (const auto& gpu : report.inventory.gpus) {
    const bool usable = gpu.state == GpuState::ready;
    visit({PartKind::gpu, usable, hash(gpu.pci), part_identity(gpu.serial, gpu.uuid)}, {gpu.pci});
  }
  for (const auto& card : report.inventory.cxl.devices) {
    const bool usable = !was_left_untested(report, card);
    visit({PartKind::expander, usable, hash(card.pci), part_identity(card.serial)}, {card.pci});
  }
  // With no serial number: a new NIC clears nothing by being there, since it may not have been tested.
  for (const auto& nic : report.inventory.nics) {
    if (!nic.pci.empty()) visit({PartKind::nic, true, hash(nic.pci)}, {nic.pci, nic_name(nic.index)});
  }
  for (const auto& dimm : report.inventory.dimms) {
    const std::string place = full_locator(dimm);
    if (dimm.bytes > 0)
      visit({PartKind::dimm, true, hash(place), part_identity(dimm.serial)}, {dimm.locator, place});
  }
}

// Calls visit(part id, hash) for each error counter and log that could be read. A log of the whole machine
// gives the code of its findings in place of a part.
template <class Visitor>
void for_each_watch(const Report& report, const Health& health, const Visitor& visit) {
  const auto add = [&](const std::string& part, std::string_view what, bool readable = true) {
    if (readable) visit(part, std::hash<std::string>()(part + " " + std::string(what)));
  };
  for (const auto& counter : health.counters) add(counter.part, name_of(counter.kind));
  for (const auto& gpu : report.inventory.gpus) add(gpu.pci, "xids", health.xids.has_value());
  for (const auto& device : report.inventory.pci)
    add(device.address, "xids", health.xids && is_nvswitch(device));
  add(std::string(codes::hardware_error.name), "log", health.hardware_errors.has_value());
  if (const auto& bmc = health.bmc) {
    add(std::string(codes::bmc_event.name), "log", bmc->events && !bmc->log_full);
    add(std::string(codes::bmc_log_full.name), "log", bmc->log_entries.has_value());
    add(std::string(codes::bmc_unread.name), "log", true);
  }
  if (const auto& bmc = report.inventory.bmc) {
    add(std::string(codes::bmc_sensor.name), "supplies", !bmc->power_supplies.empty());
    add(std::string(codes::bmc_sensor.name), "fans", !bmc->fans.empty());
    add(std::string(codes::bmc_sensor.name), "temperatures", !bmc->temperatures.empty());
  }
  for (const auto& device : health.cxl) {
    add(device.pci, "health", device.temperature_c || device.volatile_errors || !device.alarms.empty());
    add(device.pci, "poison", device.poison.has_value());
    add(device.pci, "events", device.events.has_value());
  }
}

void add_cells(Trouble& trouble, const Finding& finding, const Report& report, CellNames& names) {
  const std::set<std::string_view> ids(finding.cells.begin(), finding.cells.end());
  for (const auto& result : report.results) {
    if (!ids.contains(result.cell.id)) continue;
    const Expectation limits = result.expected.value_or(Expectation{});
    trouble.cells.push_back(
        {names.intern(result), limits.warn_at, limits.fail_at, limits.source == ExpectationSource::settings});
  }
}

void add_devices(Trouble& trouble, const Finding& finding, const Parts& parts) {
  std::vector<std::string> unmatched = finding.part_ids;
  for_each_device(parts.report, [&](const Device& device, const std::vector<std::string>& names) {
    const auto name = std::ranges::find_first_of(names, finding.part_ids);
    if (name == names.end()) return;
    trouble.devices.push_back(device);
    const Part* part = parts.find(device.kind, *name);
    for (const auto& alias : part != nullptr ? part->ids : names) std::erase(unmatched, alias);
    if (device.kind == PartKind::expander) std::erase(unmatched, dax_name({.devices = names}));
  });
  // A node that is all CXL memory is named beside the devices behind it.
  for (const auto& node : parts.report.inventory.nodes) {
    const auto named = [&](const std::string& address) { return names_part(finding, address); };
    if (node.cpus.empty() && !node.devices.empty() && std::ranges::all_of(node.devices, named))
      std::erase(unmatched, node_name(node.id));
  }
  trouble.only_devices = !trouble.devices.empty() && unmatched.empty();
}

void add_watches(Trouble& trouble, const Finding& finding, const Report& report) {
  for (const Health* health : {&report.health_before, &report.health_after}) {
    for_each_watch(report, *health, [&](const std::string& part, std::size_t watch) {
      if (names_part(finding, part) || finding.code == part) trouble.watched.push_back(watch);
    });
  }
}

}  // namespace

std::vector<Trouble> troubles_of(const Report& report, CellNames& names) {
  std::vector<Trouble> troubles;
  std::optional<Parts> parts;  // most reports have only notes, and never need them
  for (const Finding* finding : ranked_findings(report)) {
    Trouble& trouble = troubles.emplace_back(finding->code, finding->severity, verdict_of({*finding}),
                                             finding->part, !finding->waiver.empty());
    if (trouble.is_note()) continue;
    trouble.message = finding->message;
    trouble.part_ids = finding->part_ids.empty() ? std::vector{finding->part} : finding->part_ids;
    std::ranges::sort(trouble.part_ids);
    add_cells(trouble, *finding, report, names);
    add_devices(trouble, *finding, parts ? *parts : parts.emplace(report));
    add_watches(trouble, *finding, report);
  }
  // A machine's verdict comes from its troubles, so a verdict that is worse than its findings needs one.
  if (rank_of(report.verdict) < rank_of(troubles.empty() ? Verdict::PASS : troubles.front().effect)) {
    const Severity severity = report.verdict == Verdict::FAIL ? Severity::fail : Severity::warn;
    troubles.insert(troubles.begin(), {"verdict", severity, report.verdict, "no finding explains it"});
  }
  return troubles;
}

std::vector<Device> devices_of(const Report& report) {
  std::vector<Device> devices;
  for_each_device(report,
                  [&](const Device& device, const std::vector<std::string>&) { devices.push_back(device); });
  devices.shrink_to_fit();
  return devices;
}

std::vector<std::size_t> watched_in(const Report& report) {
  std::set<std::size_t> watched;
  for_each_watch(report, report.health_after,
                 [&](const std::string&, std::size_t watch) { watched.insert(watch); });
  return {watched.begin(), watched.end()};
}

}  // namespace lanecheck::fleet
