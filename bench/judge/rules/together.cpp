// GPUs that are slower together than alone.
#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "core/text.hpp"
#include "judge/expectations/groups.hpp"
#include "judge/inquiry.hpp"

namespace lanecheck::judging::together_rule {
namespace {

constexpr Code slow_together{
    "slow_together", Effect::WARN,
    "Check the shared part that is named: a switch's firmware and cables, the socket link's "
    "settings, or the memory's channels."};
constexpr Code shared_uplink{"shared_uplink", Effect::note, "None: the machine is built so."};

bool is_slow(const Seat& seat) {
  return seat.measured.value_or(0) < seat.predicted * thresholds::sibling.warn;
}

// The uplinks below which every GPU is slow, provided that some GPU elsewhere is not.
std::vector<Part> slow_uplinks(const Inquiry& inquiry, const std::vector<Seat>& seats) {
  std::vector<Part> parts;
  if (std::ranges::all_of(seats, is_slow)) return parts;
  for (const auto& entry : inquiry.links.all()) {
    const auto& below = entry.second.gpus;
    const auto slow_below = std::ranges::count_if(seats, [&](const Seat& seat) {
      return is_slow(seat) && std::ranges::count(below, seat.gpu->index) > 0;
    });
    if (below.size() > 1 && slow_below == std::ssize(below)) parts.push_back(inquiry.device(entry.first));
  }
  return parts;
}

Part shared_part(const Inquiry& inquiry, const Figure& group) {
  const auto seats = forecast_group(inquiry.report, inquiry.links, inquiry.figures, group).seats;
  std::vector<Seat> slow;
  std::ranges::copy_if(seats, std::back_inserter(slow), is_slow);
  if (slow.empty()) return gpus_part(inquiry.inventory, group.cell().gpus);

  const auto uplinks = slow_uplinks(inquiry, seats);
  const Seat& first = slow[0];
  const bool one_memory =
      std::ranges::all_of(slow, [&](const Seat& seat) { return seat.target == first.target; });
  const bool all_remote =
      std::ranges::all_of(slow, [](const Seat& seat) { return seat.locality == Locality::remote; });
  if (uplinks.size() == 1) return uplinks[0];
  if (all_remote)
    return socket_link_part(inquiry.inventory, first.gpu->node.value_or(0),
                            first.target->near_node.value_or(0));
  if (one_memory && slow.size() > 1) return target_part(inquiry.inventory, inquiry.links, *first.target);
  if (!uplinks.empty()) return joined(uplinks, "; ");
  std::vector<int> gpus;
  gpus.reserve(slow.size());
  for (const auto& seat : slow) gpus.push_back(seat.gpu->index);
  return gpus_part(inquiry.inventory, gpus);
}

// A finding that already blames this part for being slow.
Finding* known_cause(Inquiry& inquiry, const Part& part) {
  for (const auto& finding : inquiry.findings()) {
    const bool is_about_speed = !finding.untested && !finding.cells.empty();
    if (!is_about_speed) continue;
    const auto common = std::ranges::find_first_of(part.ids, finding.part_ids);
    if (common != part.ids.end()) return inquiry.find(finding.code, *common);
  }
  return nullptr;
}

void report_shared_uplinks(Inquiry& inquiry) {
  for (const auto& figure : inquiry.figures) {
    if (figure.test->family != Family::group || figure.cell().point != "local" ||
        figure.judgement != Judgement::pass)
      continue;
    const auto uplinks = forecast_group(inquiry.report, inquiry.links, inquiry.figures, figure).full_uplinks;
    if (uplinks.empty()) continue;
    Part part{"The uplinks of the PCIe switches"};
    std::vector<std::string> evidence;
    for (const auto* link : uplinks) {
      part.ids.push_back(link->address());
      evidence.push_back(fmt::format("GPUs {} share {}, {}", format_ranges(link->gpus), link->address(),
                                     link->should.text()));
    }
    inquiry
        .add(shared_uplink, std::move(part),
             fmt::format("GPUs share uplinks, which are the limit when all copy at once: {} GB/s in {}.",
                         format_figure(figure.value), figure.cell().id))
        .evidence = std::move(evidence);
    return;
  }
}

void examine(Inquiry& inquiry) {
  while (!inquiry.unexplained().empty()) {
    const Figure& group = *inquiry.unexplained()[0].figure;
    Part part = shared_part(inquiry, group);
    Finding* finding = known_cause(inquiry, part);
    if (finding == nullptr) {
      finding = &inquiry.add(slow_together, std::move(part),
                             fmt::format("The GPUs give less together than they should: {} GB/s in {}.",
                                         format_figure(group.value), group.cell().id));
    }
    inquiry.explain(*finding, [&](const Shortfall& shortfall) { return shortfall.figure == &group; });
  }
  report_shared_uplinks(inquiry);
}

}  // namespace

Rule rule() { return {examine, {&slow_together, &shared_uplink}}; }

}  // namespace lanecheck::judging::together_rule
