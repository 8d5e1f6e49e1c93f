#include "run/forecast.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/error.hpp"
#include "core/text.hpp"
#include "plan/choice.hpp"
#include "plan/offer.hpp"

namespace lanecheck {
namespace {

constexpr double rearranging_seconds = 2;

bool can_match(const Forecast& forecast, const Brief& brief, const std::string& pattern) {
  for (const auto& plan : forecast.phases) {
    if (std::ranges::any_of(plan.cells,
                            [&](const auto& planned) { return cell_matches(planned.cell, pattern); }))
      return true;
  }
  // Only the test's name can be checked where the kernel is still to number the nodes, or a partner to name
  // its memory.
  const bool nodes_are_to_come = forecast.phases.size() > 1 && pattern.find('/') != std::string::npos;
  return std::ranges::any_of(all_tests, [&](const TestInfo& test) {
    return names_test(pattern, test) &&
           (nodes_are_to_come || (test.shape == Shape::nic && !brief.meetings.empty()));
  });
}

void forecast_visits(Forecast& forecast, const std::vector<Arrangement>& phases, const Profile& profile,
                     const Brief& brief) {
  std::size_t at = 0;
  while (at + 1 < phases.size() && !has_devdax_to_offer(forecast.phases[at].phase)) ++at;
  const auto& [name, inventory] = phases[at];
  const auto& targets = forecast.phases[at].phase.targets;
  forecast.visiting_phase = name;
  for (const Rendezvous& rendezvous : brief.meetings) {
    auto cells = plan_visit(inventory, targets, profile, brief, rendezvous,
                            offer_of(inventory, targets, rendezvous.meeting));
    // To serve takes as long as to test.
    forecast.seconds += estimate_seconds(cells, false);
    if (rendezvous.meeting.is_near) std::ranges::move(cells, std::back_inserter(forecast.visits));
  }
}

}  // namespace

PhasePlan plan_phase(const Arrangement& arrangement, const Profile& profile, const Brief& brief,
                     const std::vector<Phase>& earlier) {
  const Inventory& inventory = arrangement.inventory;
  PhasePlan plan{.phase = {arrangement.phase, find_targets(inventory, profile), inventory.cxl.regions}};
  plan.cells = plan_cells(inventory, plan.phase.targets, profile, earlier, brief);
  return plan;
}

bool has_devdax_to_offer(const Phase& phase) {
  return std::ranges::any_of(phase.targets,
                             [](const Target& it) { return it.dax && it.dax->access == Access::read_write; });
}

bool repeats_in_a_soak(const PlannedCell& planned) {
  return !planned.skip && planned.test->is_a_figure() && !planned.is_stress() &&
         planned.cell.far_memory.empty();
}

std::vector<PlannedCell> take_closing_cells(std::vector<PlannedCell>& cells) {
  const auto first = std::ranges::lower_bound(cells, Turn::peers, {}, &PlannedCell::turn);
  std::vector<PlannedCell> closing(std::make_move_iterator(first), std::make_move_iterator(cells.end()));
  cells.erase(first, cells.end());
  return closing;
}

Forecast forecast_run(const std::vector<Arrangement>& phases, const Profile& profile, const Brief& brief) {
  Forecast forecast;
  std::vector<Phase> earlier;
  earlier.reserve(phases.size());
  for (const auto& arrangement : phases) {
    earlier.push_back(forecast.phases.emplace_back(plan_phase(arrangement, profile, brief, earlier)).phase);
  }
  for (std::size_t i = 0; i + 1 < forecast.phases.size(); ++i) take_closing_cells(forecast.phases[i].cells);

  double checking_seconds = 0;
  for (const auto& plan : forecast.phases) {
    const bool first = &plan == forecast.phases.data();
    forecast.seconds += estimate_seconds(plan.cells, first) + (first ? 0 : rearranging_seconds);
    for (const auto& planned : plan.cells) {
      (repeats_in_a_soak(planned) ? forecast.round_seconds : checking_seconds) += planned.estimated_seconds;
    }
  }
  if (forecast.round_seconds > 0)
    forecast.seconds = std::max(forecast.seconds, profile.soak_seconds + checking_seconds);
  forecast_visits(forecast, phases, profile, brief);

  for (const auto& pattern : brief.only) {
    if (can_match(forecast, brief, pattern)) continue;
    throw InputError(fmt::format(
        "'{}' matches no cell that this machine can run; 'lanecheck plan' lists those of the {} profile",
        printable(pattern), profile.name));
  }
  return forecast;
}

Forecast forecast_run(const Inventory& found, const Profile& profile, const Settings& settings,
                      Permission permission, const std::vector<LocalAddress>& here) {
  std::vector<Incident> ignored;  // the run finds them again
  const Brief brief =
      make_brief(found, profile, settings, {.booted_image = permission.booted_image}, here, ignored);
  return forecast_run(predict_phases(found, settings.cxl, permission), profile, brief);
}

}  // namespace lanecheck
