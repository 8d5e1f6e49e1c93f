#include "judge/expectations/expectations.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "core/text.hpp"
#include "judge/expectations/groups.hpp"

namespace lanecheck::judging {
namespace {

// Used only where no local figure was measured to compare with.
void loosen_for_distance(Expectation& expected, const Figure& figure) {
  if (figure.flow().locality == Locality::local || figure.flow().target == nullptr) return;
  const Shares& shares = remote_shares(figure);
  expected.basis += ", not known to be local";
  expected.value *= shares.typical;
  if (expected.warn_at) *expected.warn_at *= shares.warn;
  expected.fail_at.reset();
}

// Also rules out a figure that physics does not allow.
std::optional<Expectation> expected_by_physics(Capacities& capacities, Figure& figure) {
  std::optional<Expectation> expected;
  if (figure.is_latency()) {
    const double least =
        figure.flow().by_cpus() ? thresholds::least_cpu_latency : thresholds::least_gpu_latency;
    if (figure.possible() && figure.value < least && !figure.test.cacheable &&
        figure.flow().target != nullptr)
      figure.rule_out(least, "only a cache answers sooner");
    expected = usual_latency(capacities, figure);
  } else {
    Capacity all{.limit = 0};
    for (const Flow& flow : figure.flows) {
      const Capacity others = std::exchange(all, capacities.least_on_route(figure, flow));
      all.limit += others.limit;
      if (all.expected && others.expected)
        all.expected = narrower(std::move(*all.expected), *others.expected);
    }
    // All sockets move as much as each other, so the slowest sets the pace.
    if (figure.test.shape == Shape::cpu_group && all.expected) {
      const auto sockets = static_cast<double>(figure.flows.size());
      all.expected->value *= sockets;
      all.expected->warn_at = all.expected->warn_at.value_or(0) * sockets;
    }
    if (figure.possible() && figure.value > all.limit) figure.rule_out(all.limit, all.limit_basis);
    if (!figure.test.is_a_total()) expected = std::move(all.expected);
    figure.capacity = expected ? expected->value : 0;
  }
  if (!expected || !figure.test.is_judged()) return std::nullopt;
  loosen_for_distance(*expected, figure);
  return figure.test.is_plain() ? expected : loosely(capacities, figure, std::move(*expected));
}

bool hold_to_settings(const ExpectSettings& expect, Figure& figure) {
  const auto* stated = stated_limit(expect, *figure.result);
  if (stated == nullptr) return false;
  figure.hold_to(
      {.source = ExpectationSource::settings,
       .basis = fmt::format("[expect] {} {}", figure.is_latency() ? "ceiling" : "floor", stated->first),
       .value = stated->second,
       .fail_at = stated->second});
  return true;
}

// Hardware is blamed only for a figure that it gave while lanecheck had it to itself. Nor does a GPU pass
// while another process works on it.
void excuse_disturbed(const Inventory& inventory, std::vector<Figure>& figures) {
  for (auto& figure : figures) {
    const bool in_doubt =
        figure.falls_short() || (figure.possible() && figure.result->details.contains(detail::shared_gpu));
    if (!in_doubt || disturbances_of(inventory, *figure.result).empty()) continue;
    figure.excused = true;
    figure.judgement = Judgement::unjudged;
  }
}

}  // namespace

bool limit_matches(const std::string& pattern, const Cell& cell) {
  // There can be a pattern for every cell, so most must be turned away without the cost of a glob.
  const std::string_view literal = std::string_view(pattern).substr(0, pattern.find_first_of("*?[\\"));
  return cell.id.starts_with(literal) && (glob_matches(pattern, cell.id) || glob_matches(pattern, cell.test));
}

const std::pair<const std::string, double>* stated_limit(const ExpectSettings& expect, const Result& result) {
  const auto rank = [&](const auto& limit) {
    const auto exact = std::ranges::count_if(limit.first, [](char c) { return c != '*' && c != '?'; });
    return std::pair(exact, lower_is_better(result) ? -limit.second : limit.second);
  };
  const std::pair<const std::string, double>* best = nullptr;
  const auto& limits = lower_is_better(result) ? expect.ceilings : expect.floors;
  // A floor such as gpu.* is in GB/s.
  const std::string_view must_name = result.unit == unit_arithmetic ? result.cell.test : std::string_view();
  if (const auto same = limits.find(result.cell.id); same != limits.end()) return &*same;
  for (const auto& limit : limits) {
    if (limit.first.starts_with(must_name) && limit_matches(limit.first, result.cell) &&
        (best == nullptr || rank(limit) > rank(*best)))
      best = &limit;
  }
  return best;
}

std::vector<Figure> judge_figures(Capacities& capacities) {
  const Report& report = capacities.parts.report;
  std::vector<Figure> figures = collect_figures(capacities.parts);
  if (!report.run.speed_floors) {
    for (auto& figure : figures) hold_to_settings(report.settings.expect, figure);
    excuse_disturbed(report.inventory, figures);
    return figures;
  }

  // First, so that an impossible figure is nobody's reference.
  std::vector<std::optional<Expectation>> from_physics;
  from_physics.reserve(figures.size());
  for (auto& figure : figures) from_physics.push_back(expected_by_physics(capacities, figure));
  std::vector<std::size_t> not_local;
  for (std::size_t i = 0; i < figures.size(); ++i) {
    Figure& figure = figures[i];
    if (hold_to_settings(report.settings.expect, figure)) continue;
    if (runs_in_software(figure)) continue;
    if (figure.test.shape == Shape::gpu_group) {
      hold_group(capacities, figures, figure);
    } else if (figure.test.shape == Shape::gpu_mesh) {
      hold_mesh(capacities, figures, figure);
    } else if (figure.flow().locality != Locality::local && figure.flow().target != nullptr &&
               figure.test.is_plain()) {
      not_local.push_back(i);
    } else if (auto& expected = from_physics[i]) {
      figure.hold_to(std::move(*expected));
    }
  }
  hold_to_siblings(capacities.parts, figures);
  auto from_local = expected_from_local(capacities, figures);
  for (const auto i : not_local) {
    if (auto& expected = from_local[i] ? from_local[i] : from_physics[i])
      figures[i].hold_to(std::move(*expected));
  }
  excuse_disturbed(report.inventory, figures);
  return figures;
}

}  // namespace lanecheck::judging
