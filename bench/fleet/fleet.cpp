#include "fleet/fleet.hpp"

#include <algorithm>

#include "fleet/order.hpp"

namespace lanecheck::fleet {
namespace {

// The latest earlier report that was measured alike; failing that, the one just before.
const Digest* earlier_run(const Machine& machine) {
  std::vector<const Digest*> older(
      std::next(std::find(machine.runs.rbegin(), machine.runs.rend(), machine.latest)), machine.runs.rend());
  std::erase_if(older, [](const Digest* run) { return run->source != Source::report; });
  if (older.empty()) return nullptr;
  const auto alike = std::ranges::find(older, machine.latest->conditions, &Digest::conditions);
  return alike != older.end() ? *alike : older.front();
}

}  // namespace

Fleet analyse_machines(const std::vector<Digest>& digests, const Retrial& retrial) {
  const auto reports = static_cast<std::size_t>(std::ranges::count(digests, Source::report, &Digest::source));
  Fleet fleet{.reports = reports, .journals = digests.size() - reports};
  find_machines(fleet, digests, retrial);
  find_shared_serials(fleet);
  std::ranges::sort(fleet.machines, {}, [](const Machine& machine) {
    return std::pair(rank_of(machine.verdict), std::string_view(machine.name));
  });
  find_groups(fleet);
  for (auto& group : fleet.groups) find_outliers(fleet, group);
  for (auto& machine : fleet.machines) {
    if (const Digest* before = earlier_run(machine))
      machine.change = compare(*before, *machine.latest, machine);
  }
  return fleet;
}

Fleet analyse(const std::vector<Digest>& digests, const Retrial& retrial, bool in_given_order) {
  Fleet fleet = analyse_machines(digests, retrial);
  if (fleet.reports != 2 || fleet.journals > 0) return fleet;
  std::vector<const Digest*> pair{&digests.front(), &digests.back()};
  if (!in_given_order) sort_by_age(pair);
  Machine& first = fleet.machines.front();
  const bool is_first = std::ranges::count(first.runs, pair[0]) > 0;
  fleet.pair = compare(*pair[0], *pair[1], is_first ? first : fleet.machines.back());
  first.change.reset();
  return fleet;
}

Verdict verdict_on(const Fleet& fleet) {
  std::vector verdicts{fleet.machines.empty() ? Verdict::INCOMPLETE : fleet.machines.front().verdict};
  const auto& roll = fleet.roll_call;
  if (!fleet.unreadable.empty() || (roll && !roll->missing.empty())) verdicts.push_back(Verdict::INCOMPLETE);
  if (roll && !roll->not_ordered.empty()) verdicts.push_back(Verdict::WARN);
  return std::ranges::min(verdicts, {}, rank_of);
}

}  // namespace lanecheck::fleet
