#include <fmt/core.h>

#include "core/statistics.hpp"
#include "core/telemetry.hpp"
#include "render/view/tables.hpp"

namespace lanecheck {
namespace {

template <class Value>
std::string settled_text(const Trace& trace, Value value) {
  Mean mean;
  for (const TracePoint& point : later_half(trace)) mean.add(point.*value);
  return figure_text(mean.value());
}

Table gpu_burn_table(const Result& result) {
  Table table{
      .title = "GPUs in " + result.cell.id,
      .note =
          "Rates are while under load. Rate, power and clock are means of the later half; temperatures are "
          "the highest.",
      .header = {"GPU", "TFLOP/s", "Memory GB/s", "Link GB/s", "W", "MHz", "C", "Memory C", "Slowed for"}};
  for (const Trace& trace : result.telemetry.traces) {
    GpuSample worst;
    for (const TracePoint& point : trace.points) keep_worst(worst, point);
    const std::string name = gpu_name(trace.gpu);
    table.rows.push_back({name, settled_text(trace, &TracePoint::tflop_s),
                          figure_text(metric_of(result, name + metric::memory_suffix)),
                          figure_text(metric_of(result, name + metric::link_suffix)),
                          settled_text(trace, &TracePoint::power_watts),
                          settled_text(trace, &TracePoint::sm_clock_mhz), number_text(worst.temperature_c),
                          number_text(worst.memory_temperature_c), spaced(join(worst.throttle, ", "))});
  }
  return without_empty_columns(table);
}

}  // namespace

std::vector<Table> burn_tables(const Report& report) {
  Table burns{.title = "Burns", .header = {"Cell", "Took", "Cores", "GB/s checked by them", "Result"}};
  std::vector<Table> tables;
  for (const Result& result : report.results) {
    if (test_of(result).quantity != Quantity::endurance) continue;
    const auto cores = metric_of(result, metric::threads);
    burns.rows.push_back({result.cell.id, format_duration(result.seconds),
                          cores ? fmt::format("{:g}", *cores) : "", figure_text(figure_of(result)),
                          has_figure(result)
                              ? "every result right"
                              : join_known({std::string(name_of(result.status)), result.reason}, "; ")});
    tables.push_back(gpu_burn_table(result));
  }
  tables.insert(tables.begin(), without_empty_columns(burns));
  return tables;
}

}  // namespace lanecheck
