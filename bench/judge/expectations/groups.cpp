#include "judge/expectations/groups.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "core/text.hpp"
#include "core/topology.hpp"
#include "judge/expectations/expectations.hpp"

namespace lanecheck::judging {
namespace {

// As it was measured, or else the least that its route should give.
std::optional<double> speed_alone(Capacities& capacities, const std::vector<Figure>& figures,
                                  const Flow& flow, const Figure& group) {
  if (flow.gpu == nullptr || flow.target == nullptr) return std::nullopt;
  const auto found = std::ranges::find_if(figures, [&](const Figure& figure) {
    return figure.flow().gpu == flow.gpu && figure.flow().route == flow.route &&
           figure.test.fills_its_route() && figure.test.traffic == group.test.traffic &&
           figure.test.by_kernel == group.test.by_kernel && figure.possible() &&
           figure.flow().target != nullptr && figure.flow().target->name == flow.target->name;
  });
  if (found != figures.end()) return found->value;
  const auto expected = capacities.least_on_route(group, flow).expected;
  return expected ? expected->warn_at : std::nullopt;
}

// The most that anything was seen to get from this memory. CPUs read and write an expander at once, which a
// one-way copy cannot, so there only one-way figures count.
double proven_capacity(const std::vector<Figure>& figures, const Target& target, Traffic traffic) {
  double most = 0;
  for (const auto& figure : figures) {
    const Flow& flow = figure.flow();
    if (!figure.test.fills_its_route() || flow.target == nullptr || flow.target->name != target.name ||
        !figure.possible())
      continue;
    if (figure.test.traffic == traffic ||
        (target.kind == MemoryKind::dram && flow.gpu == nullptr && figure.test.traffic == Traffic::both))
      most = std::max(most, figure.value);
  }
  return most;
}

// Like the figures alone, it is as found: a link that trained low is not reported again for the group.
double shared_capacity(Capacities& capacities, const std::vector<Figure>& figures, const Part& part,
                       const Figure& group) {
  const Traffic traffic = group.test.traffic;
  if (part.target != nullptr) {
    const Capacity& designed = capacities.of_memory(*part.target, traffic);
    // A guest's few CPUs show little of what its host's memory can give.
    const bool is_a_guests = designed.rough && capacities.parts.report.inventory.system.virtual_machine;
    const Expectation least = designed.expected.value_or(Expectation{});
    return std::max(proven_capacity(figures, *part.target, traffic),
                    is_a_guests ? least.value : least.warn_at.value_or(0));
  }
  if (part.kind == PartKind::socket_link) {
    std::set<int> sides;  // the link carries as much each way
    for (const Flow& flow : group.flows) {
      if (flow.passes(&part))
        sides.insert(socket_of(capacities.parts.report.inventory, flow.from_node.value_or(0)));
    }
    const auto carried = capacities.of(part, group, group.flow()).expected;
    return carried ? carried->value * static_cast<double>(sides.size()) : unbounded;
  }
  if (part.link == nullptr || part.link->gpus.empty()) return unbounded;
  const LinkState& link = *part.link;
  return link.payload_gb_s(traffic == Traffic::writes) * thresholds::copy_engine.typical *
         std::min(1.0, link.running.value_or(link.should).gb_s() / link.should.gb_s());
}

// How the better half of the seats do against their predictions. Only seats that are alike count.
std::optional<double> usual_ratio(const std::vector<Seat>& seats) {
  std::vector<double> ratios;
  for (const auto& seat : seats) {
    if (!seat.measured || seat.flow->locality != seats[0].flow->locality ||
        seat.flow->target->kind != MemoryKind::dram)
      return std::nullopt;
    // A GPU that does better than it did alone sets no standard for the others.
    ratios.push_back(std::min(*seat.measured, seat.alone) / seat.predicted);
  }
  if (ratios.size() < 2 || !std::ranges::all_of(ratios, [](double ratio) { return ratio >= 0; }))
    return std::nullopt;
  std::ranges::sort(ratios);
  return ratios[ratios.size() / 2];
}

}  // namespace

GroupForecast forecast_group(Capacities& capacities, const std::vector<Figure>& figures,
                             const Figure& group) {
  GroupForecast forecast;
  std::map<const Part*, std::vector<std::size_t>> users;
  for (const Flow& flow : group.flows) {
    const auto by_itself = speed_alone(capacities, figures, flow, group);
    if (!by_itself) return {};
    for (const Part* part : flow.route) {
      if (part->target == nullptr) users[part].push_back(forecast.seats.size());
    }
    users[capacities.parts.find(PartKind::memory, flow.target->name)].push_back(forecast.seats.size());
    const auto measured = metric_of(*group.result, gpu_name(flow.gpu->index));
    const bool has_one_seat = std::ranges::count(group.flows, flow.gpu, &Flow::gpu) == 1;
    forecast.seats.push_back({&flow, *by_itself, *by_itself,
                              measured && has_one_seat ? std::optional(as_saved(*measured)) : std::nullopt});
  }
  // The links first, since the memory is asked only for what they let through.
  for (const bool of_memory : {false, true}) {
    for (const auto& [part, seats] : users) {
      if (seats.size() < 2 || (part->target != nullptr) != of_memory) continue;
      double demand = 0;
      for (const auto seat : seats) demand += forecast.seats[seat].predicted;
      const double capacity = shared_capacity(capacities, figures, *part, group);
      if (demand <= capacity) continue;
      for (const auto seat : seats) forecast.seats[seat].predicted *= capacity / demand;
      forecast.full.push_back(part);
    }
  }
  for (const auto& seat : forecast.seats) forecast.total += seat.predicted;
  return forecast;
}

void hold_group(Capacities& capacities, const std::vector<Figure>& figures, Figure& group) {
  const GroupForecast forecast = forecast_group(capacities, figures, group);
  if (forecast.seats.empty()) return;
  const auto is_local = [](const Flow& flow) { return flow.locality == Locality::local; };
  const auto is_hidden = [&](const Flow& flow) { return capacities.parts.links.path(flow.gpu->pci).hidden; };
  Shares shares =
      std::ranges::all_of(group.flows, is_local) ? thresholds::together : thresholds::together_remote;
  if (std::ranges::any_of(group.flows, is_hidden)) {
    double alone = 0;
    for (const auto& seat : forecast.seats) alone += seat.alone;
    shares = {shares.typical, std::min(shares.warn, thresholds::hidden_path_shared * alone / forecast.total)};
  }
  Expectation together =
      expectation_from(ExpectationSource::physics,
                       forecast.full.empty() ? "each GPU's figure alone"
                                             : "each GPU's figure alone, limited by what they share",
                       forecast.total, shares);
  if (!group.test.is_plain()) {
    if (auto loose = loosely(capacities, group, std::move(together))) group.hold_to(std::move(*loose));
    return;
  }
  group.hold_to(std::move(together));

  const auto usual = usual_ratio(forecast.seats);
  if (usual) {
    group.hold_to(expectation_from(ExpectationSource::siblings, "every GPU as fast as the better half",
                                   forecast.total * *usual, thresholds::together_even));
  }
  hold_each_seat(forecast, usual.value_or(std::min(1.0, group.value / forecast.total)),
                 (usual ? thresholds::together_seat : thresholds::unlike_seat).warn, group);
}

// One starved seat hardly shows in the total, so its own limit is added to what the others gave.
void hold_each_seat(const GroupForecast& forecast, double usual, double least_share, Figure& total) {
  for (const auto& seat : forecast.seats) {
    const double due = seat.predicted * usual;
    const double measured = seat.measured.value_or(due);
    if (measured >= due * least_share) continue;
    const Flow& flow = *seat.flow;
    total.hold_to({ExpectationSource::siblings,
                   fmt::format("{}{} gives {}, and its share is {}", gpu_name(flow.gpu->index),
                               flow.peer != nullptr ? " to " + gpu_name(flow.peer->index) : "",
                               format_figure(measured), format_figure(due)),
                   total.value - measured + due, total.value - measured + due * least_share});
  }
}

}  // namespace lanecheck::judging
