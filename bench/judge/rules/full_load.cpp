// What went wrong at full power, and which GPU ran hot.
#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "core/tests.hpp"
#include "core/text.hpp"
#include "core/topology.hpp"
#include "judge/burned.hpp"
#include "judge/rules.hpp"
#include "judge/thresholds.hpp"

namespace lanecheck::judging::full_load_rule {
namespace {

Subject culprit_of(const Inquiry& inquiry, const Result& result) {
  if (const Part* gpu = inquiry.parts.find(PartKind::gpu, detail_of(result, detail::gpu))) return *gpu;
  const auto is_named = [cpu = detail_of(result, detail::cpu)](int number) {
    return std::to_string(number) == cpu;
  };
  for (const Node& node : inquiry.inventory.nodes) {
    if (std::ranges::any_of(node.cpus, is_named))
      return socket_subject(socket_of(inquiry.inventory, node.id));
  }
  return test_of(result).shape == Shape::one_gpu ? inquiry.parts.gpus(result.cell.gpus) : the_machine();
}

void examine_ending(Inquiry& inquiry, const Result& result) {
  const Code* code = nullptr;
  if (result.cause == Cause::miscalculated) code = &codes::arithmetic_wrong;
  if (result.cause == Cause::overheated) code = &codes::gpu_overheated;
  if (result.disturbances.empty()) {
    // A trace shows that CUDA had worked. No later cell may be left to find the GPU gone.
    if (result.details.contains(detail::probe) && !result.telemetry.traces.empty())
      code = &codes::gpu_unresponsive;
    if (result.cause == Cause::hang) code = &codes::load_hang;
  }
  if (code != nullptr)
    inquiry.add_cell(*code, culprit_of(inquiry, result), result.cell,
                     fmt::format("In {}, {}.", result.cell.id, result.reason));
}

void examine_power(Inquiry& inquiry, const std::vector<const Result*>& results) {
  std::set<int> braked;
  std::vector<std::string> cells;
  for (const Result* result : results) {
    for (const GpuSample& sample : result->telemetry.gpus) {
      if (!sample.slowed_for(throttle::power_brake) &&
          (!sample.slowed_for(throttle::hardware_slowdown) || sample.slowed_for(throttle::thermal)))
        continue;
      braked.insert(sample.gpu);
      if (cells.empty() || cells.back() != result->cell.id) cells.push_back(result->cell.id);
    }
  }
  if (braked.empty()) return;
  const Subject gpus = inquiry.parts.gpus({braked.begin(), braked.end()});
  inquiry
      .add(codes::power_sag, joined({{"The power supply to", {"power"}}, gpus}, " "),
           fmt::format("A power brake slowed {} of {} in {}.", braked.size(),
                       count_of(inquiry.inventory.gpus.size(), "GPU"), list_some(cells, 2)))
      .cells = cells;
}

void examine_heat(Inquiry& inquiry, const Burned& gpu, std::optional<int> GpuSample::* sensor,
                  std::string_view what) {
  const auto hottest = [&](const Trace* trace) {
    return (std::ranges::max(later_half(*trace), {}, sensor).*sensor).value_or(0);
  };
  auto others = transformed(gpu.siblings, hottest);
  std::erase(others, 0);
  if (others.empty()) return;
  // The upper quartile, since the back row of a board breathes the front row's air.
  std::ranges::sort(others);
  const int usual = others[others.size() * 3 / 4];
  const int own = hottest(&gpu.trace);
  if (own < thresholds::least_hot_c || own <= usual + thresholds::hotter_than_siblings_c) return;
  const Subject part = inquiry.parts.gpus({gpu.trace.gpu});
  const bool ended_it = inquiry.find(codes::gpu_overheated, part.ids[0]) != nullptr;
  inquiry.add_cell(ended_it ? codes::gpu_overheated : codes::gpu_hot, part, gpu.result.cell,
                   fmt::format("In {}, {} reached {} C, and its siblings about {} C.", gpu.result.cell.id,
                               what, own, usual));
}

}  // namespace

void examine(Inquiry& inquiry) {
  std::vector<const Result*> results;
  for (const Result& result : inquiry.report.results) {
    if (test_of(result).draws_full_power()) results.push_back(&result);
  }
  for (const Result* result : results) examine_ending(inquiry, *result);
  for (const Burned& gpu : steadily_burned(inquiry.report)) {
    examine_heat(inquiry, gpu, &GpuSample::temperature_c, "it");
    examine_heat(inquiry, gpu, &GpuSample::memory_temperature_c, "its memory");
  }
  examine_power(inquiry, results);
}

}  // namespace lanecheck::judging::full_load_rule
