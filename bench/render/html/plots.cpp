// Which figures go on which axes.
#include <algorithm>
#include <cmath>

#include "render/html/chart.hpp"
#include "render/html/figures.hpp"
#include "render/html/page.hpp"
#include "render/view/matrix.hpp"
#include "render/view/tables.hpp"

namespace lanecheck::html {
namespace {

constexpr std::size_t most_drift_series = 6;
constexpr std::size_t most_drawn_values = 400;

std::optional<double> parameter_of(const Result& result, const std::string& name) {
  const auto found = result.cell.parameters.find(name);
  if (found == result.cell.parameters.end()) return std::nullopt;
  return found->second;
}

// Gives the result's x, and sets the label and the tick of the chart's x axis to match.
std::optional<double> place_on_axis(const Result& result, Chart& chart) {
  if (parameter_of(result, "load_percent")) {
    chart.x_label = "bandwidth of the load, GB/s";
    return metric_of(result, "load_gb_s");
  }
  for (const char* name : {"streams", "threads"}) {
    if (const auto count = parameter_of(result, name)) {
      chart.x_label = name;
      chart.x_ticks[*count] = fmt::format("{:g}", *count);
      return count;
    }
  }
  const auto bytes = parameter_of(result, "bytes");
  if (!bytes || *bytes < 1) return std::nullopt;
  chart.x_label = "size of one copy";
  chart.x_ticks[std::log2(*bytes)] = bytes_text(bytes);
  return std::log2(*bytes);
}

}  // namespace

std::string curve_charts(const TestResults& test, const ShortNames& names) {
  if (has_one_point(test)) return heat_map(test, names);
  Chart chart{.title = std::string(test.info.title),
              .subtitle = std::string(test.info.name),
              .y_label = test.results.front()->unit};
  for (const auto& row : make_matrix(test, names).rows) {
    Series series{.name = row.name};
    for (const Result* result : row.cells) {
      if (result == nullptr || !has_figure(*result)) continue;
      if (const auto x = place_on_axis(*result, chart)) series.points.push_back({*x, *result->median});
    }
    if (!chart.x_ticks.empty()) std::ranges::sort(series.points, {}, &svg::Point::x);
    if (!series.points.empty()) chart.series.push_back(std::move(series));
  }
  return line_charts(chart);
}

std::string ladder_chart(const TestResults& test, const ShortNames& names) {
  Chart chart{.title = std::string(test.info.title),
              .subtitle = std::string(test.info.name),
              .x_label = "rung",
              .y_label = test.results.front()->unit};
  const Matrix matrix = make_matrix(test, names);
  for (const auto& row : matrix.rows) {
    Series series{.name = row.name};
    for (std::size_t rung = 0; rung < row.cells.size(); ++rung) {
      const auto x = static_cast<double>(rung);
      chart.x_ticks[x] = matrix.columns[rung];
      if (const auto figure = row.cells[rung] != nullptr ? figure_of(*row.cells[rung]) : std::nullopt)
        series.points.push_back({x, *figure});
    }
    if (series.points.size() > 1) chart.series.push_back(std::move(series));
  }
  return line_charts(chart);
}

std::string percentile_charts(const TestResults& test, const ShortNames& names) {
  Chart chart{.title = std::string(test.info.title),
              .subtitle = std::string(test.info.name),
              .x_label = "percentile",
              .y_label = test.results.front()->unit,
              .x_ticks = {{0, "p50"}, {1, "p99"}, {2, "p99.9"}, {3, "p99.99"}}};
  for (const Result* result : test.results) {
    Series series{.name = names(parts_of(*result))};
    for (const auto& [x, name] : chart.x_ticks) {
      if (const auto value = metric_of(*result, name)) series.points.push_back({x, *value});
    }
    if (!series.points.empty()) chart.series.push_back(std::move(series));
  }
  return line_charts(chart);
}

std::string drift_charts(const Report& report, const ShortNames& names) {
  Chart chart{.title = "The cells that drifted most",
              .subtitle = "each round of the soak",
              .x_label = "round",
              .y_label = "% of the median"};
  for (const Result* result : by_drift(report)) {
    const double median = result->median.value_or(0);
    if (median <= 0 || result->values.empty() || chart.series.size() == most_drift_series) continue;
    Series& series = chart.series.emplace_back(Series{.name = names(result->cell.id)});
    // In a long soak one point stands for several rounds: the one furthest from the median, so no dip is
    // lost.
    const std::size_t stride = 1 + result->values.size() / most_drawn_values;
    for (std::size_t round = 0; round < result->values.size(); ++round) {
      const svg::Point point{static_cast<double>(round + 1), 100 * result->values[round] / median};
      if (round % stride == 0) series.points.push_back(point);
      if (std::abs(point.y - 100) > std::abs(series.points.back().y - 100)) series.points.back() = point;
    }
  }
  return line_charts(chart);
}

std::string sample_strips(const TestResults& test, const ShortNames& names) {
  constexpr double left = 20;
  constexpr double width = 420;
  constexpr double strip_height = 40;
  double largest = 0;
  for (const Result* result : test.results) {
    if (!has_kept_samples(*result)) continue;
    for (const double value : result->values) largest = std::max(largest, value);
  }
  const Scale scale(largest);
  const auto place = [&](double value) { return left + width * value / scale.end(); };

  std::string strips;
  double y = 0;
  for (const Result* result : test.results) {
    if (!has_kept_samples(*result) || !figure_of(*result)) continue;
    std::string ticks;
    for (std::size_t i = 0; i < result->values.size(); i += 1 + result->values.size() / most_drawn_values) {
      ticks += fmt::format("M{:.1f} {:.0f}v14", place(result->values[i]), y + 19);
    }
    const std::string caption = fmt::format("{}: {} ± {}", svg::cut(names(parts_of(*result)), 40),
                                            figure_text(result->mean), figure_text(result->stddev));
    strips += svg::line({left, y + 26}, {left + width, y + 26}, "rule") +
              svg::label({left, y + 14}, caption, "ink") +
              fmt::format(R"(<path class="samples" d="{}"/>)", ticks);
    y += strip_height;
  }
  if (strips.empty()) return "";
  for (int i = 0; i <= scale.steps; ++i) {
    const double x = place(i * scale.step);
    strips += svg::line({x, y}, {x, y + 4}, "rule") +
              svg::label({x, y + 17}, fmt::format("{:g}", i * scale.step), "mid");
  }
  strips += svg::line({left, y}, {left + width, y}, "rule") +
            svg::label({left + width / 2, y + 34}, test.results.front()->unit, "mid");
  const std::string subtitle = fmt::format("{}, a stroke for each sample; mean ± deviation", test.info.name);
  return figure(test.info.title, subtitle, svg::picture({2 * left + width, y + 40}, test.info.title, strips));
}

}  // namespace lanecheck::html
