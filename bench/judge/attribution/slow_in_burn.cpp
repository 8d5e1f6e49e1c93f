// GPUs whose arithmetic in a steady burn fell behind their siblings', or behind its own start.
#include <fmt/core.h>

#include <algorithm>

#include "core/statistics.hpp"
#include "core/text.hpp"
#include "core/topology.hpp"
#include "judge/attribution/attribution.hpp"
#include "judge/burned.hpp"

namespace lanecheck::judging {
namespace {

double rate_over(std::span<const TracePoint> points) {
  return median_of(transformed(points, [](const TracePoint& point) { return as_saved(point.tflop_s); }));
}

// The share of the GPU's rate that a defect leaves: by the clock that it caused, or by the figure that showed
// it.
double share_left_in_burn(const Defect& defect, const Part* cores, const Burned& gpu,
                          const Figures& figures) {
  for (const Loss& loss : defect.losses) {
    if (loss.part == cores && loss.during == &gpu.result && loss.leaves > 0) return loss.leaves;
  }
  if (defect.code != codes::gpu_arithmetic_slow.name) return 1;
  for (const Figure& figure : figures) {
    if (figure.flow().passes(cores) && figure.expected &&
        std::ranges::count(defect.cells, figure.cell().id) > 0)
      return figure.value / figure.expected->value;
  }
  return 1;
}

// `share` is of the rate that it should have held.
void blame_rate(Inquiry& inquiry, const Figures& figures, const Burned& gpu, double share,
                const std::string& what) {
  const Shares& limits = thresholds::sibling_arithmetic;
  if (!(share < limits.warn)) return;
  const std::string name = gpu_name(gpu.trace.gpu);
  const std::string text = fmt::format("In {}, {}.", gpu.result.cell.id, what);
  const auto explains = std::ranges::find_if(inquiry.defects, [&](const Defect& defect) {
    return share >= limits.warn * share_left_in_burn(defect, inquiry.parts.find(PartKind::gpu_cores, name),
                                                     gpu, figures);
  });
  const bool is_explained = explains != inquiry.defects.end();
  if (is_explained) explains->take(gpu.result.cell, text);
  Defect& finding = is_explained
                        ? *explains
                        : inquiry.add_cell(codes::gpu_slow_in_burn, inquiry.parts.gpus({gpu.trace.gpu}),
                                           gpu.result.cell, text);
  finding.severity = std::min(finding.severity, share < limits.fail ? Severity::fail : Severity::warn);
}

}  // namespace

void blame_slow_in_burn(Inquiry& inquiry, const Figures& figures) {
  if (!inquiry.report.run.speed_floors) return;
  for (const Burned& gpu : steadily_burned(inquiry.report)) {
    auto others = transformed(gpu.siblings, [](const Trace* trace) { return rate_over(later_half(*trace)); });
    std::ranges::sort(others);
    const double own = rate_over(later_half(gpu.trace));
    const double usual = others.empty() ? own : others[others.size() / 2];
    blame_rate(
        inquiry, figures, gpu, own / usual,
        fmt::format("it held {} TFLOP/s, and its siblings {}", format_figure(own), format_figure(usual)));

    const std::span points(gpu.trace.points);
    const double early = rate_over(points.first(points.size() / 4));
    const double late = rate_over(points.last(points.size() / 4));
    blame_rate(inquiry, figures, gpu, late / early,
               fmt::format("it drifted from {} to {} TFLOP/s", format_figure(early), format_figure(late)));
  }
}

}  // namespace lanecheck::judging
