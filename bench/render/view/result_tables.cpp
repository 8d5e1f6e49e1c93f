// Results that a matrix does not show well.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/parts.hpp"
#include "core/text.hpp"
#include "core/topology.hpp"
#include "render/view/tables.hpp"

namespace lanecheck {
namespace {

// In a mesh, to all of its peers.
std::optional<double> sent_by(const Result& result, int gpu) {
  auto total = metric_of(result, gpu_name(gpu));
  for (const int peer : result.cell.gpus) {
    if (const auto flow = metric_of(result, flow_name(gpu, peer))) total = total.value_or(0) + *flow;
  }
  return total;
}

}  // namespace

Table together_table(const Report& report, const ShortNames& names) {
  Table table{.title = "All GPUs at once (GB/s)",
              .note = "Fairness is the slowest flow's figure over the fastest's.",
              .header = {"Cell", "Total", "Judged", "Expected", "Fairness", "Each GPU, in order"}};
  for (const auto& result : report.results) {
    if (test_of(result).chapter != Chapter::together) continue;
    const auto each =
        transformed(result.cell.gpus, [&](int gpu) { return figure_text(sent_by(result, gpu)); });
    const auto fairness = metric_of(result, metric::fairness);
    table.rows.push_back({names(result.cell.id), figure_text(figure_of(result)),
                          std::string(outcome_text(result)), expected_briefly(result),
                          fairness ? fmt::format("{:.2f}", *fairness) : "", join_known(each)});
  }
  return without_empty_columns(table);
}

Table saturation_table(const Report& report, const ShortNames& names) {
  Table table{.title = "Saturation", .header = {"Curve", "Peak GB/s", "95% of it at"}};
  for (const auto& curve : report.curves) {
    std::string unit = curve.parameter;
    if (curve.saturates_at == 1 && unit.ends_with('s')) unit.pop_back();
    table.rows.push_back({names(curve.id), format_figure(curve.peak),
                          curve.parameter == "bytes" ? bytes_text(curve.saturates_at)
                                                     : fmt::format("{:g} {}", curve.saturates_at, unit)});
  }
  return table;
}

Table percentile_table(const Report& report, const ShortNames& names) {
  Table table{.title = "Idle latency by percentile (cpu.latency, ns)",
              .header = {"Threads/memory", "p50", "p99", "p99.9", "p99.99"}};
  for (const auto& result : report.results) {
    if (result.cell.test != test_named("cpu.latency").name || !metric_of(result, "p50")) continue;
    auto& row = table.rows.emplace_back(1, names(parts_of(result)));
    for (std::size_t i = 1; i < table.header.size(); ++i)
      row.push_back(figure_text(metric_of(result, table.header[i])));
  }
  return table;
}

Table advertised_table(const Report& report, const ShortNames& names) {
  Table table{.title = "Measured and advertised",
              .note = "Measured from the nearest CPUs; advertised by firmware or the device (HMAT, CDAT).",
              .header = {"Memory", "Read GB/s", "advertised", "Write GB/s", "advertised", "Latency ns",
                         "advertised"}};
  const Parts parts(report);
  for (const Part& memory : parts.of_kind(PartKind::memory)) {
    const Target& target = *memory.target;
    const Advertised& claim = target.advertised;
    if (!claim.read_gb_s && !claim.write_gb_s && !claim.read_latency_ns) continue;
    const auto measured = [&](const TestInfo& test) {
      const Result* result =
          find_result(report, {test}, {.cpu_node = target.near_node, .targets = {target.name}});
      return result == nullptr ? "-" : figure_or_status(*result);
    };
    const auto claimed = [](std::optional<double> value) { return value ? format_figure(*value) : "-"; };
    table.rows.push_back({names(target.name), measured(test_named("cpu.read")), claimed(claim.read_gb_s),
                          measured(test_named("cpu.write")), claimed(claim.write_gb_s),
                          measured(test_named("cpu.latency")), claimed(claim.read_latency_ns)});
  }
  return table;
}

Table memory_check_table(const Report& report, const ShortNames& names) {
  Table table{.title = "Pattern check of memory", .header = {"Memory", "Checked", "Of", "Share", "Result"}};
  for (const auto& result : report.results) {
    if (test_of(result).quantity != Quantity::check) continue;
    // Rounded down, so that 100% is only ever said of the whole.
    const auto share = metric_of(result, metric::covered_percent);
    table.rows.push_back(
        {names(parts_of(result)), bytes_text(metric_of(result, "covered_bytes")),
         bytes_text(metric_of(result, "total_bytes")),
         share ? fmt::format("{:g}%", std::floor(*share * 10) / 10) : "",
         result.status == Status::ok
             ? "intact"
             : join_known({std::string(name_of(result.status)), result.reason, details_text(result)}, "; ")});
  }
  return without_empty_columns(table);
}

Table block_table(const std::vector<TestResults>& tests, const ShortNames& names) {
  Table content{.title = "Blocks (cpu.block, GB/s)",
                .note =
                    "The fastest block size and thread count on each memory. The full results have every "
                    "point, with its tail latency."};
  std::vector<std::string> targets;
  for (const auto& test : tests) {
    if (test.info.chapter != Chapter::block) continue;
    std::vector<const Result*> best;
    for (const Result* result : test.results) {
      const std::string target = names(join(result->cell.targets, "+"));
      const auto column = static_cast<std::size_t>(std::ranges::find(targets, target) - targets.begin());
      if (column == targets.size()) targets.push_back(target);
      best.resize(targets.size());
      if (best[column] == nullptr || figure_of(*result) > figure_of(*best[column])) best[column] = result;
    }
    auto& row = content.rows.emplace_back(1, std::string(test.info.title));
    for (const Result* result : best) row.push_back(result != nullptr ? figure_or_status(*result) : "");
  }
  content.header = {""};
  content.header.insert(content.header.end(), targets.begin(), targets.end());
  return content;
}

std::vector<const Result*> by_drift(const Report& report) {
  std::vector<const Result*> soaked;
  for (const auto& result : report.results) {
    if (figure_of(result) && metric_of(result, metric::drift_percent)) soaked.push_back(&result);
  }
  std::ranges::stable_sort(
      soaked, {}, [](const Result* result) { return -std::abs(result->metrics.at(metric::drift_percent)); });
  return soaked;
}

Table drift_table(const Report& report, const ShortNames& names) {
  Table table{.title = "Drift over the soak",
              .note = "The largest first.",
              .header = {"Cell", "Rounds", "Median", "Worst round", "Drift"}};
  for (const Result* result : by_drift(report)) {
    table.rows.push_back({names(result->cell.id), std::to_string(result->values.size()),
                          figure_text(result->median, result->unit),
                          figure_text(metric_of(*result, metric::worst)),
                          fmt::format("{:+.1f}%", result->metrics.at(metric::drift_percent))});
  }
  return shortened(table, 16);
}

}  // namespace lanecheck
