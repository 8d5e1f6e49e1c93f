// Error counters: AER, replays, ECC, remapped rows, EDAC and CPU throttling.
#include <fmt/core.h>

#include <algorithm>
#include <set>

#include <cmath>
#include "core/text.hpp"
#include "core/topology.hpp"
#include "judge/facts/counters.hpp"
#include "judge/figure.hpp"
#include "judge/rules.hpp"
#include "judge/tallies.hpp"

namespace lanecheck::judging::counters_rule {
namespace {

using enum Effect;

// Errors counted at a port are those of the link below it.
std::string lower_end(const Inventory& inventory, const std::string& address) {
  const PciDevice* port = find_pci(inventory, address);
  if (port == nullptr || (port->role != PciRole::root_port && port->role != PciRole::switch_downstream))
    return address;
  const auto below = std::ranges::find(inventory.pci, address, &PciDevice::parent);
  return below != inventory.pci.end() ? below->address : address;
}

Subject part_counted(const Inquiry& inquiry, const facts::CounterFact& meaning, const std::string& name) {
  if (const Part* dimm = inquiry.parts.find(PartKind::dimm, name)) return *dimm;
  if (&meaning.code == &codes::dram_errors)
    return {(glob_matches("mc[0-9]*", name) && name.size() < 5 ? "Memory controller " : "DIMM ") + name,
            {name}};
  if (&meaning.code == &codes::cpu_throttled) return {"The CPU of " + name, {name}};
  Subject part = inquiry.parts.device(lower_end(inquiry.inventory, name));
  if (std::ranges::count(part.ids, name) == 0) part.ids.push_back(name);
  return part;
}

// Of all the cells that loaded the link, or else of the run.
double seconds_under_load(const Report& report, const std::string& address) {
  double seconds = 0;
  for (const auto& result : report.results) {
    if (std::ranges::count(result.telemetry.links, address, &LinkSample::address) > 0)
      seconds += as_saved(result.telemetry.seconds.value_or(result.seconds));
  }
  return seconds > 0 ? seconds : as_saved(report.run.seconds);
}

// PCIe allows one wrong bit in 10^12, so a sound link has a few errors. Adds the rate to the message.
Effect weigh_link_errors(const Inquiry& inquiry, const std::string& name, const Tally& tally,
                         std::string& message) {
  const std::string address = lower_end(inquiry.inventory, name);
  const LinkState* link = inquiry.links.find(address);
  const Rate rate = link != nullptr ? link->running.value_or(link->should) : Rate{2.5, 1};
  const double allowed = std::ceil(thresholds::link_errors_allowed * rate.speed_gts * rate.width);
  const auto minutes = [](double seconds) { return std::max(seconds / 60, 1.0); };
  const auto risen = static_cast<double>(tally.risen());
  const auto earlier = static_cast<double>(tally.before.value_or(tally.after));
  // Training leaves a few at every boot.
  const auto uptime = inquiry.report.run.first_test_uptime;
  const bool many_since_boot =
      uptime && earlier >= thresholds::link_errors_fail_count && earlier > allowed * minutes(*uptime);
  if (risen == 0) return many_since_boot ? WARN : note;

  const double a_minute = risen / minutes(seconds_under_load(inquiry.report, address));
  message += fmt::format(", {} a minute where {:g} are allowed", format_figure(a_minute), allowed);
  const double while_rising = tally.in_cells > 0
                                  ? static_cast<double>(tally.in_cells) / std::max(tally.seconds, 0.001)
                                  : risen / std::max(as_saved(inquiry.report.run.seconds), 0.001);
  const double burst = std::max(tally.burst_rate, while_rising);
  if (burst >= thresholds::link_errors_fail_rate && risen >= thresholds::link_errors_fail_count) {
    message += fmt::format(", and at worst {} a second", format_figure(burst));
    return FAIL;
  }
  return std::max(a_minute, tally.most_at_once) > allowed || many_since_boot ? WARN : note;
}

void report_counter(Inquiry& inquiry, const facts::CounterFact& meaning, const std::string& name,
                    const Tally& tally) {
  const std::uint64_t risen = tally.risen();
  const std::uint64_t earlier = tally.before.value_or(tally.after);
  if (risen == 0 && earlier == 0) return;

  Effect effect = risen > 0 ? meaning.if_risen : meaning.if_earlier;
  std::string message = fmt::format("{} at {}: {} {} the run", meaning.what, name,
                                    risen > 0 ? risen : earlier, risen > 0 ? "during" : "from before");
  if (&meaning.code == &codes::link_errors) effect = weigh_link_errors(inquiry, name, tally, message);
  const auto total = static_cast<double>(std::max(tally.after, earlier));
  if (meaning.warn_from > 0 && total >= meaning.warn_from) effect = std::min(effect, WARN);
  if (meaning.fail_from > 0 && total >= meaning.fail_from) {
    effect = FAIL;
    message += fmt::format("; a GPU with {:g} in all is worn out", meaning.fail_from);
  }
  // A link's two ends and its replays count the same trouble: the worst of them heads one finding.
  Subject part = part_counted(inquiry, meaning, name);
  Finding found{.message = message + "."};
  set_effect(found, effect);
  Defect* finding = inquiry.find(meaning.code, part.ids[0]);
  if (finding == nullptr) {
    finding = &inquiry.add(meaning.code, std::move(part), found.message);
    finding->severity = found.severity;
  } else {
    if (found.severity < finding->severity) std::swap(finding->message, found.message);
    finding->severity = std::min(finding->severity, found.severity);
    finding->evidence.push_back(found.message);
    if (std::ranges::count(finding->part_ids, name) == 0) finding->part_ids.push_back(name);
  }
  if (!tally.cells.empty()) finding->evidence.push_back("rose during " + list_some(tally.cells, 2));
}

// Its errors during the run are unknown, and it may have left the bus.
void report_silent(Inquiry& inquiry) {
  const Report& report = inquiry.report;
  if (std::ranges::count(report.incidents, IncidentKind::cut_short, &Incident::kind) > 0) return;
  const auto add = [&](Subject part, std::string_view what) {
    if (inquiry.find(codes::part_went_silent, part.ids[0]) != nullptr) return;
    inquiry.add(codes::part_went_silent, std::move(part),
                fmt::format("{} could be read before the run, and not after it.", what));
  };
  std::set<std::pair<CounterKind, std::string_view>> answered;
  for (const auto& counter : report.health_after.counters) answered.emplace(counter.kind, counter.part);
  for (const auto& counter : report.health_before.counters) {
    const auto* meaning = std::ranges::find(facts::counters, counter.kind, &facts::CounterFact::kind);
    if (meaning != facts::counters.end() && !answered.contains({counter.kind, counter.part}))
      add(part_counted(inquiry, *meaning, counter.part), "Its error counters");
  }
  for (const auto& before : report.health_before.cxl) {
    const auto after = std::ranges::find(report.health_after.cxl, before.pci, &CxlHealth::pci);
    if (after == report.health_after.cxl.end() || (before.volatile_errors && !after->volatile_errors))
      add(inquiry.parts.device(before.pci), "Its health");
  }
  if (report.health_before.xids && !report.health_after.xids) add(the_machine(), "The kernel log");
}

void report_unobservable(Inquiry& inquiry) {
  const Health& health = inquiry.report.health_before;
  std::vector<std::string> blind;
  std::size_t links = 0;
  for (const auto& [address, link] : inquiry.links.all())
    links += link.is_loaded() && !link.device->aer_observable ? 1 : 0;
  if (links > 0) blind.push_back("PCIe errors (AER) on " + count_of(links, "link"));
  if (std::ranges::count(health.counters, CounterKind::edac_corrected, &Counter::kind) == 0) {
    blind.emplace_back("DRAM errors (EDAC)");
  }
  if (inquiry.inventory.configuration.error_collector.value_or(false))
    blind.emplace_back(
        "a page's first corrected errors, which the kernel holds back unless booted with ras=cec_disable");
  if (!health.xids && !inquiry.inventory.gpus.empty()) blind.emplace_back("GPU Xid messages");
  if (std::ranges::any_of(health.cxl, [](auto& device) { return !device.poison; }))
    blind.emplace_back("CXL poison lists");
  if (std::ranges::any_of(health.cxl, [](auto& device) { return !device.events; }))
    blind.emplace_back("CXL events");
  if (blind.empty()) return;
  const auto& bmc = inquiry.report.health_after.bmc;
  inquiry.add(codes::errors_not_observable, the_machine(),
              fmt::format("Not observable here, which is not the same as none: {}.{}", join(blind, ", "),
                          bmc && bmc->events && !bmc->log_full
                              ? " The BMC's event log, where firmware puts such errors, was read."
                              : ""));
}

}  // namespace

void examine(Inquiry& inquiry) {
  for (const auto& [key, tally] : tally_counters(inquiry.report)) {
    const auto* meaning = std::ranges::find(facts::counters, key.first, &facts::CounterFact::kind);
    if (meaning != facts::counters.end()) report_counter(inquiry, *meaning, key.second, tally);
  }
  report_silent(inquiry);
  report_unobservable(inquiry);
}

}  // namespace lanecheck::judging::counters_rule
