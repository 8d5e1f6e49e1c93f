#include "retest/gaps.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/text.hpp"

namespace lanecheck::retesting {
namespace {

// One whose serial number can no longer be read counts as lost: it may be the faulty one, in another slot.
std::string loss_of(const Places& places, PartKind kind) {
  const auto before = places.earlier.of_kind(kind);
  const auto after = places.later.of_kind(kind);
  const auto has_serial = [](const Part& part) { return !serial_of(part).empty(); };
  const char* heading = part_headings.at(static_cast<std::size_t>(kind));
  if (after.size() < before.size())
    return fmt::format("{}: there were {}, and there are {}.", heading, before.size(), after.size());
  const bool as_many = std::ranges::count_if(after, has_serial) >= std::ranges::count_if(before, has_serial);
  return as_many ? "" : fmt::format("{}: fewer give a serial number than before.", heading);
}

// What a run does to CXL memory in its last phase lasts until the machine is reset.
std::string advice_for(const Places& places, const Result& missing) {
  const Report& later = places.later.report;
  for (const auto& name : missing.cell.targets) {
    const Target* target = find_target(places.earlier.report, missing, name);
    if (target == nullptr || target->devices.empty() || later.phases.empty()) continue;
    const auto is_its_node = [&](const Target& found) {
      return !found.nodes.empty() && std::ranges::count(found.devices, target->devices[0]) > 0;
    };
    if (std::ranges::any_of(later.phases.front().targets, is_its_node))
      return " Its CXL memory is online as system RAM, so this needs a reboot.";
    if (!later.run.prepared) return " Its CXL memory has to be arranged, so this needs --prepare.";
  }
  return "";
}

std::string cell_untested(const Places& places, const Result& failed) {
  const Result* result = places.in_place_of(failed);
  if (result == nullptr) return failed.cell.id + " could not be run." + advice_for(places, failed);
  if (!has_figure(*result)) return fmt::format("{} has no figure: {}.", result->cell.id, result->reason);
  if (result->judgement == Judgement::impossible) return result->cell.id + " gave an impossible figure.";
  if (result->disturbances.empty() || result->judgement == Judgement::pass) return "";
  return fmt::format("{} was disturbed: {}.", result->cell.id, result->disturbances[0]);
}

bool is_measured(const Places& places, const Part& part) {
  return std::ranges::any_of(places.later.report.results, [&](const Result& result) {
    return has_figure(result) && loads(places.later, result, part);
  });
}

std::string part_untested(const Places& places, const Part* part) {
  if (part == nullptr) return "";
  const Report& later = places.later.report;
  for (const Finding& finding : later.findings) {
    if (finding.untested && names(finding, *part)) return part->label + ": " + finding.message;
  }
  const bool can_be_loaded =
      part->kind == PartKind::gpu || part->kind == PartKind::expander || part->kind == PartKind::dimm;
  if (!can_be_loaded || is_measured(places, *part)) return "";
  return fmt::format(
      "No cell measured {}.{}", part->label,
      part->kind == PartKind::expander && !later.run.prepared ? " This may need --prepare." : "");
}

// Where a part was missing, the one that has come is what must be tested.
std::vector<const Part*> newcomers(const Places& places) {
  std::vector<const Part*> parts;
  for (const PartKind kind : {PartKind::gpu, PartKind::expander}) {
    for (const Part& part : places.later.of_kind(kind)) {
      if (places.earlier.find(kind, part.address) == nullptr) parts.push_back(&part);
    }
  }
  return parts;
}

// What the earlier run could read of errors, and the later cannot.
std::string blind_spot(const Health& before, const Health& after, const Finding& finding) {
  if ((before.xids && !after.xids) || (before.hardware_errors && !after.hardware_errors))
    return "The kernel log";
  if (before.bmc && before.bmc->events && (!after.bmc || !after.bmc->events || after.bmc->log_full))
    return "The BMC's log";
  const auto is_named = [&](const std::string& id) { return std::ranges::count(finding.part_ids, id) > 0; };
  for (const auto& device : before.cxl) {
    const auto now = std::ranges::find(after.cxl, device.pci, &CxlHealth::pci);
    if (is_named(device.pci) &&
        (now == after.cxl.end() || (device.poison && !now->poison) || (device.events && !now->events) ||
         (device.temperature_c && !now->temperature_c)))
      return "The health of " + device.pci;
  }
  for (const auto& counter : before.counters) {
    const auto is_alike = [&](const Counter& it) {
      return it.kind == counter.kind && it.part == counter.part;
    };
    if (counter.count > 0 && is_named(counter.part) && std::ranges::none_of(after.counters, is_alike))
      return fmt::format("The counter {} of {}", name_of(counter.kind), counter.part);
  }
  return "";
}

}  // namespace

std::string parts_lost(const Places& places) {
  std::vector<std::string> losses;
  for (const PartKind kind : {PartKind::gpu, PartKind::expander, PartKind::nvswitch, PartKind::dimm,
                              PartKind::nic, PartKind::drive}) {
    if (auto loss = loss_of(places, kind); !loss.empty()) losses.push_back(std::move(loss));
  }
  return join(losses, " ");
}

std::string suspect_gone(const Places& places, const Fault& fault) {
  for (const Part* part : fault.named) {
    if (places.in_place_of(*part) == nullptr && places.moved(*part) == nullptr)
      return "Nothing is in the place of " + part->label + ".";
    if (auto loss = loss_of(places, part->kind); !loss.empty()) return loss;
  }
  // [expect] may have asked for fewer.
  return fault.named.empty() && expected_key(fault.finding).empty() ? parts_lost(places) : "";
}

std::string left_untested(const Places& places, const Fault& fault) {
  const Report& earlier = places.earlier.report;
  const Report& later = places.later.report;
  std::vector<std::string> gaps;
  if (later.run.profile != earlier.run.profile)
    gaps.push_back(fmt::format("The profile was {}, and is {}.", earlier.run.profile, later.run.profile));
  for (const Result* failed : fault.cells) gaps.push_back(cell_untested(places, *failed));
  if (std::ranges::count(later.results, Cause::interrupted, &Result::cause) > 0)
    gaps.emplace_back("The run ended before its last cell.");
  for (const Part* part : fault.suspects) {
    const Part* successor = places.in_place_of(*part);
    gaps.push_back(part_untested(places, successor));
    gaps.push_back(part_untested(places, places.moved(*part)));
    const bool was_tested_nic = part->kind == PartKind::nic && part->reach == Reach::testable;
    if (was_tested_nic && successor != nullptr && !is_measured(places, *successor))
      gaps.push_back(
          fmt::format("No cell measured {}. This needs the earlier run's [rdma].", successor->label));
    const bool was_seen = part->link != nullptr && part->link->running;
    const bool is_seen = successor != nullptr && successor->link != nullptr && successor->link->running;
    if (fault.is_of_a_link() && was_seen && !is_seen) gaps.emplace_back("The link was not seen under load.");
  }
  for (const Part* part : fault.named.empty() ? newcomers(places) : std::vector<const Part*>())
    gaps.push_back(part_untested(places, part));
  for (const Finding& finding : later.findings) {
    if (finding.untested && !expected_key(finding).empty() &&
        expected_key(finding) == expected_key(fault.finding))
      gaps.push_back(finding.message);
  }
  if (const auto unread = blind_spot(earlier.health_after, later.health_after, fault.finding);
      !unread.empty() && !fault.is_a_state())
    gaps.push_back(unread + " could be read before, and not now.");
  std::erase(gaps, "");
  return gaps.empty() ? "" : gaps.front();
}

}  // namespace lanecheck::retesting
