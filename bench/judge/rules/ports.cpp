// RDMA ports: their state, their rate and their error counters.
#include <fmt/core.h>

#include <algorithm>

#include "core/text.hpp"
#include "core/topology.hpp"
#include "judge/figure.hpp"
#include "judge/rules.hpp"
#include "judge/tallies.hpp"

namespace lanecheck::judging::ports_rule {
namespace {

using enum Effect;

struct Allowance {
  CounterKind kind;
  std::string_view what;
  double an_hour;
  Effect beyond;
};

constexpr auto allowances = std::to_array<Allowance>({
    {CounterKind::port_integrity_errors, "Link integrity errors and buffer overruns", 0, FAIL},
    {CounterKind::port_symbol_errors, "Symbol errors", thresholds::symbol_errors_an_hour, FAIL},
    {CounterKind::port_recoveries, "Link recoveries", thresholds::link_recoveries_an_hour, WARN},
    {CounterKind::port_receive_errors, "Damaged packets", thresholds::receive_errors_an_hour, WARN},
});

template <class Test>
bool has_cell(const Inquiry& inquiry, const std::string& port, const Test& test) {
  return std::ranges::any_of(inquiry.report.results,
                             [&](const Result& it) { return it.cell.nic == port && test(it); });
}

void examine_downs(Inquiry& inquiry, const std::string& port, const Tally& tally) {
  const bool ended_a_cell =
      has_cell(inquiry, port, [](const Result& it) { return it.cause == Cause::port_lost; });
  if (tally.risen() <= (ended_a_cell ? 1U : 0U)) return;
  const auto met_it = [&](const Result& it) {
    return !it.cell.far_memory.empty() && std::ranges::count(tally.cells, it.cell.id) > 0;
  };
  const bool may_be_the_partner = !inquiry.report.settings.rdma.pairs.empty() &&
                                  !has_cell(inquiry, port, met_it) &&
                                  static_cast<double>(tally.risen()) <= thresholds::downs_by_a_partner;
  Defect& finding =
      inquiry.add(codes::port_flapping, inquiry.parts.port(port),
                  fmt::format("The link went down {} during the run{}.", count_of(tally.risen(), "time"),
                              may_be_the_partner ? ", and not while the partner was being tested" : ""));
  if (may_be_the_partner) set_effect(finding, note);
  if (!tally.cells.empty()) finding.evidence.push_back("in " + list_some(tally.cells, 2));
}

void examine_counters(Inquiry& inquiry) {
  const double hours =
      std::max(as_saved(inquiry.report.run.seconds), thresholds::least_counting_seconds) / 3600;
  for (const auto& [key, tally] : tally_counters(inquiry.report)) {
    const auto& [kind, port] = key;
    if (kind == CounterKind::port_downs) examine_downs(inquiry, port, tally);
    const auto* allowance = std::ranges::find(allowances, kind, &Allowance::kind);
    if (allowance == allowances.end() || tally.risen() == 0) continue;
    const double allowed = allowance->an_hour * hours;
    set_effect(inquiry.add(codes::port_errors, inquiry.parts.port(port),
                           fmt::format("{}: {} during the run, where {:.0f} are allowed.", allowance->what,
                                       tally.risen(), allowed)),
               static_cast<double>(tally.risen()) > allowed ? allowance->beyond : note);
  }
}

// A card may be set to InfiniBand on one port and Ethernet on the other.
bool are_alike(const RdmaPort& a, const RdmaPort& b) {
  return a.nic->model == b.nic->model && a.port->link_layer == b.port->link_layer && !a.is_software() &&
         !b.is_software();
}

void examine_rate(Inquiry& inquiry, const RdmaPort& port, const std::vector<RdmaPort>& ports) {
  double best = 0;
  for (const RdmaPort& other : ports)
    best = std::max(best, are_alike(port, other) ? other.port->rate_gbit_s.value_or(0) : 0);
  if (port.port->rate_gbit_s.value_or(best) >= best) return;
  inquiry.add(codes::port_rate_low, inquiry.parts.port(port.name),
              fmt::format("It runs at {:g} Gb/s, and an alike port at {:g}.",
                          port.port->rate_gbit_s.value_or(0), best));
}

void examine_states(Inquiry& inquiry) {
  const auto ports = rdma_ports(inquiry.inventory);
  const auto works = [&](const RdmaPort& port) {
    return port.is_active() || has_cell(inquiry, port.name, has_figure);
  };
  const bool was_asked_for = inquiry.report.settings.rdma.is_asked_for();
  if (!was_asked_for && std::ranges::none_of(ports, works)) return;
  for (const RdmaPort& port : ports) {
    examine_rate(inquiry, port, ports);
    // A port with cells has their finding.
    if (port.is_active() || has_cell(inquiry, port.name, [](const Result&) { return true; })) continue;
    const auto is_a_twin = [&](const RdmaPort& other) { return works(other) && are_alike(port, other); };
    const auto is_on_its_card = [&](const RdmaPort& other) {
      return works(other) && card_of(inquiry.inventory, *other.nic) == card_of(inquiry.inventory, *port.nic);
    };
    const bool stands_out =
        was_asked_for && std::ranges::any_of(ports, is_a_twin) && std::ranges::none_of(ports, is_on_its_card);
    const std::string_view why = port.port->state == PortState::off ? "The system has not brought it up"
                                 : port.port->state == PortState::initializing
                                     ? "No subnet manager has set it up"
                                     : "It has no link";
    set_effect(inquiry.add(codes::port_inactive, inquiry.parts.port(port.name),
                           fmt::format("{}, so it was not tested.{}", why,
                                       stands_out ? " Alike cards have a link." : "")),
               stands_out ? WARN : note);
  }
}

}  // namespace

void examine(Inquiry& inquiry) {
  examine_counters(inquiry);
  examine_states(inquiry);
}

}  // namespace lanecheck::judging::ports_rule
