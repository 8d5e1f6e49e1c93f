// Figures against their group's, and one run against another.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <unordered_map>

#include "core/statistics.hpp"
#include "fleet/fleet.hpp"

namespace lanecheck::fleet {
namespace {

// Makes the median absolute deviation an estimate of the standard deviation.
constexpr double mad_to_sigma = 1.4826;

// One cell across a group.
struct Spread {
  std::vector<float> medians;
  std::vector<float> stddevs;
  double centre = 0;
  double margin = 0;
};

void set_margin(Spread& spread) {
  std::vector<double> distances(spread.medians.begin(), spread.medians.end());
  spread.centre = median_of(distances);
  for (double& distance : distances) distance = std::abs(distance - spread.centre);
  // A few machines can agree closely by chance, so the noise within each cell sets a least margin.
  spread.margin = std::max(outlier_sigmas * mad_to_sigma * median_of(distances),
                           change_sigmas * median_of({spread.stddevs.begin(), spread.stddevs.end()}));
}

bool stands_out(const Deviation& deviation, double margin) {
  return std::abs(deviation.percent()) >= least_percent &&
         std::abs(deviation.value - deviation.reference) > margin;
}

void sort_worst_first(std::vector<Deviation>& deviations) {
  std::ranges::sort(deviations, {}, [](const Deviation& deviation) {
    const double size = std::abs(std::log(deviation.value / deviation.reference));
    return std::tuple<bool, double, std::string_view>(!deviation.is_worse(), -size, deviation.cell->id);
  });
}

std::set<std::pair<std::string, std::string>> trouble_set(const Digest& digest) {
  std::set<std::pair<std::string, std::string>> troubles;
  for (const auto& trouble : digest.troubles) {
    if (trouble.severity != Severity::info) troubles.emplace(trouble.code, trouble.part);
  }
  return troubles;
}

// What has become of a finding that the earlier run has and the later one does not count.
std::string fate_of(const std::string& code, const std::string& part, const Comparison& comparison,
                    const Machine& machine) {
  for (const auto& trouble : comparison.after->troubles) {
    if (trouble.waived && trouble.code == code && trouble.part == part) return "waived";
  }
  if (std::ranges::count(machine.runs, comparison.after) == 0) return "not found";
  const bool stands = std::ranges::any_of(machine.findings, [&](const Standing& standing) {
    const Trouble& trouble = *standing.trouble;
    return trouble.severity != Severity::info && trouble.code == code && trouble.part == part;
  });
  return stands ? "not found, but it stands" : "gone";
}

void compare_findings(Comparison& comparison, const Machine& machine) {
  const auto before = trouble_set(*comparison.before);
  const auto after = trouble_set(*comparison.after);
  for (const auto& [code, part] : after) {
    if (!before.contains({code, part})) comparison.differences.push_back({code, part, "not found"});
  }
  for (const auto& [code, part] : before) {
    if (!after.contains({code, part}))
      comparison.differences.push_back({code, fate_of(code, part, comparison, machine), part});
  }
}

void compare_facts(Comparison& comparison) {
  const bool one_machine = same_machine(comparison.before->identity, comparison.after->identity);
  for (const auto& fact : comparison.after->facts) {
    const Fact* old = find_fact(comparison.before->facts, fact.name);
    if (old == nullptr || old->value.empty() || fact.value.empty() || old->value == fact.value) continue;
    if (one_machine || fact.kind != FactKind::unique)
      comparison.differences.push_back({fact.name, fact.value, old->value});
  }
}

std::string reason_not_to_compare(const Digest& before, const Digest& after) {
  if (before.conditions != after.conditions) {
    return fmt::format("one run was \"{}\" and the other \"{}\"", before.conditions, after.conditions);
  }
  for (const char* name : {"GPUs", "NUMA nodes with CPUs", "CXL devices"}) {
    if (find_fact(before.facts, name)->value != find_fact(after.facts, name)->value) {
      return fmt::format("the number of {} differs, so a cell's id may mean other parts", name);
    }
  }
  return "";
}

void compare_figures(Comparison& comparison) {
  const auto& old_figures = comparison.before->cells.figures;
  for (const auto& figure : comparison.after->cells.figures) {
    const CellFigure* old = comparison.before->cells.figure(figure.cell);
    if (old == nullptr) continue;
    const Deviation deviation{figure.cell, figure.median, old->median};
    comparison.figures.push_back(deviation);
    // The steadier run gives the noise: a fault often makes its own run unsteady.
    if (stands_out(deviation, change_sigmas * std::min(figure.stddev, old->stddev)))
      comparison.moved.push_back(deviation);
  }
  sort_worst_first(comparison.moved);
  if (comparison.figures.size() < std::max(old_figures.size(), comparison.after->cells.figures.size())) {
    comparison.differences.push_back(
        {"cells with a figure",
         fmt::format("{}, of which {} in both", comparison.after->cells.figures.size(),
                     comparison.figures.size()),
         std::to_string(old_figures.size())});
  }
}

}  // namespace

void find_outliers(Fleet& fleet, Group& group) {
  std::vector<Machine*> alike;
  for (const auto index : group.machines) {
    if (fleet.machines[index].has_group_build) alike.push_back(&fleet.machines[index]);
  }
  std::unordered_map<const CellName*, Spread> spreads;
  for (const Machine* machine : alike) {
    for (const auto& figure : machine->latest->cells.figures) {
      Spread& spread = spreads[figure.cell];
      spread.medians.push_back(figure.median);
      spread.stddevs.push_back(figure.stddev);
    }
  }
  std::erase_if(spreads, [](const auto& entry) { return entry.second.medians.size() < fewest_to_compare; });
  group.figures_compared = !spreads.empty();
  // NOLINTNEXTLINE(bugprone-nondeterministic-pointer-iteration-order): each stands alone
  for (auto& [cell, spread] : spreads) {
    set_margin(spread);
    group.medians[cell] = spread.centre;
  }
  for (Machine* machine : alike) {
    for (const auto& figure : machine->latest->cells.figures) {
      const auto spread = spreads.find(figure.cell);
      if (spread == spreads.end()) continue;
      const Deviation deviation{figure.cell, figure.median, spread->second.centre};
      if (stands_out(deviation, spread->second.margin)) machine->outliers.push_back(deviation);
    }
    sort_worst_first(machine->outliers);
  }
}

Comparison compare(const Digest& before, const Digest& after, const Machine& machine) {
  Comparison comparison{
      .before = &before, .after = &after, .not_compared = reason_not_to_compare(before, after)};
  if (before.verdict != after.verdict) {
    std::string verdict(name_of(after.verdict));
    if (machine.verdict != after.verdict && std::ranges::count(machine.runs, &after) > 0)
      verdict += fmt::format(", but the machine is {}", name_of(machine.verdict));
    comparison.differences.push_back({"verdict", verdict, std::string(name_of(before.verdict))});
  }
  if (comparison.not_compared.empty()) compare_figures(comparison);
  compare_findings(comparison, machine);
  compare_facts(comparison);
  return comparison;
}

}  // namespace lanecheck::fleet
