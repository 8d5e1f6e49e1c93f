// Cuts through the RDMA grid.
#include <algorithm>
#include <cmath>
#include <set>

#include "render/html/chart.hpp"
#include "render/html/figures.hpp"
#include "render/view/tables.hpp"

namespace lanecheck::html {
namespace {

double grid_value(const Result& result, const std::string& axis) {
  const auto found = result.cell.parameters.find(axis);
  return found != result.cell.parameters.end() ? std::max(found->second, 1.0) : 1;
}

// Along one axis, with the other held at a value. An empty metric stands for the figure itself.
struct Cut {
  std::string along;
  std::string held;
  double at = 0;
  std::vector<std::string> metrics{""};
};

std::string cut_chart(const TestResults& test, const ShortNames& names, const Cut& cut) {
  const bool by_size = cut.along == "bytes";
  const bool of_latency = !cut.metrics[0].empty();
  Chart chart{
      .title = std::string(test.info.title) + (of_latency ? ": latency" : ""),
      .subtitle = fmt::format("{}, {}", test.info.name,
                              by_size ? fmt::format("{:g} {}", cut.at, cut.at == 1 ? "queue" : "queues")
                                      : "blocks of " + bytes_text(cut.at)),
      .x_label = by_size ? "size of a block" : "queues",
      .y_label = of_latency ? "ns" : test.results.front()->unit};
  std::map<std::string, Series> by_name;
  for (const Result* result : test.results) {
    if (!figure_of(*result) || grid_value(*result, cut.held) != cut.at) continue;
    const double value = grid_value(*result, cut.along);
    chart.x_ticks[std::log2(value)] = by_size ? bytes_text(value) : fmt::format("{:g}", value);
    for (const auto& metric : cut.metrics) {
      const std::string name =
          join_known({rdma_route_text(*result, names), metric.substr(0, metric.find('_'))});
      if (const auto y = of_latency ? metric_of(*result, metric) : result->median)
        by_name.try_emplace(name, Series{name}).first->second.points.push_back({std::log2(value), *y});
    }
  }
  for (auto& [name, series] : by_name) {
    std::ranges::sort(series.points, {}, &svg::Point::x);
    chart.series.push_back(std::move(series));
  }
  return line_charts(chart);
}

}  // namespace

std::string rdma_grid_charts(const TestResults& test, const ShortNames& names) {
  std::set<double> sizes;
  std::set<double> queues;
  for (const Result* result : test.results) {
    sizes.insert(grid_value(*result, "bytes"));
    queues.insert(grid_value(*result, parameter::queues));
  }
  constexpr double usual_block = 4096;
  const double size = sizes.contains(usual_block) ? usual_block : *sizes.begin();
  // Two counts of queues make no curve.
  return cut_chart(test, names, {"bytes", parameter::queues, *queues.begin()}) +
         (queues.size() > 2 ? cut_chart(test, names, {parameter::queues, "bytes", size}) : "") +
         cut_chart(test, names,
                   {"bytes", parameter::queues, *queues.begin(), {"mean_ns", "p99.9_ns", "p99.99_ns"}});
}

}  // namespace lanecheck::html
