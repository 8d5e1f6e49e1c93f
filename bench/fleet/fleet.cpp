#include "fleet/fleet.hpp"

#include <algorithm>

namespace lanecheck::fleet {
namespace {

// The latest earlier run that was measured alike; failing that, the one just before.
const Digest* earlier_run(const Machine& machine) {
  const auto older = std::next(std::find(machine.runs.rbegin(), machine.runs.rend(), machine.standing));
  if (older == machine.runs.rend()) return nullptr;
  const auto alike = std::find_if(older, machine.runs.rend(), [&](const Digest* run) {
    return run->conditions == machine.standing->conditions;
  });
  return alike != machine.runs.rend() ? *alike : *older;
}

}  // namespace

int rank_of(Verdict verdict) {
  const auto order = {Verdict::FAIL, Verdict::INCOMPLETE, Verdict::WARN, Verdict::PASS};
  return static_cast<int>(std::ranges::find(order, verdict) - order.begin());
}

Fleet analyse(const std::vector<Digest>& digests, bool in_given_order) {
  Fleet fleet{.reports = digests.size()};
  find_machines(fleet, digests);
  find_groups(fleet);
  for (auto& group : fleet.groups) find_outliers(fleet, group);
  if (digests.size() == 2) {
    std::vector<const Digest*> pair{&digests.front(), &digests.back()};
    if (!in_given_order) sort_by_age(pair);
    fleet.pair = compare(*pair[0], *pair[1]);
    return fleet;
  }
  for (auto& machine : fleet.machines) {
    if (const Digest* before = earlier_run(machine)) machine.change = compare(*before, *machine.standing);
  }
  return fleet;
}

}  // namespace lanecheck::fleet
