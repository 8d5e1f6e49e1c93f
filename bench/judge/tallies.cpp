#include "judge/tallies.hpp"

#include "judge/figure.hpp"

namespace lanecheck::judging {

std::map<std::pair<CounterKind, std::string>, Tally> tally_counters(const Report& report) {
  std::map<std::pair<CounterKind, std::string>, Tally> tallies;
  for (const auto& counter : report.health_before.counters)
    tallies[{counter.kind, counter.part}].before = counter.count;
  for (const auto& counter : report.health_after.counters)
    tallies[{counter.kind, counter.part}].after = counter.count;
  for (const auto& result : report.results) {
    for (const auto& counter : result.telemetry.risen) {
      Tally& tally = tallies[{counter.kind, counter.part}];
      tally.in_cells += counter.count;
      tally.seconds += as_saved(result.telemetry.seconds.value_or(result.seconds));
      const auto worst = [&](const char* key) { return as_saved(metric_of(result, key).value_or(0)); };
      if (counter.count >= static_cast<std::uint64_t>(thresholds::link_errors_fail_count) &&
          worst(metric::worst_link_errors) >= thresholds::link_errors_fail_count)
        tally.burst_rate = std::max(tally.burst_rate, worst(metric::worst_link_error_rate));
      const auto count = static_cast<double>(counter.count);
      tally.most_at_once =
          std::max(tally.most_at_once,
                   result.telemetry.seconds ? std::min(count, worst(metric::worst_link_errors)) : count);
      tally.cells.push_back(result.cell.id);
    }
  }
  return tallies;
}

}  // namespace lanecheck::judging
