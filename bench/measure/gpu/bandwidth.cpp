#include "measure/gpu/bandwidth.hpp"

#include <algorithm>
#include <ranges>

#include "core/statistics.hpp"

namespace lanecheck {
namespace {

constexpr double step_seconds = 2.5e-3;  // the gap between copies, a few microseconds, is lost in this
constexpr Bytes steps_alone = 8;
// Finer, because the steps at either end of the overlap do not count.
constexpr Bytes steps_together = 16;
constexpr int slices_together = 4;
constexpr double longest_warm_up_seconds = 1;

// Steps no larger than asked, and small enough that the buffers hold `least_steps` of them.
Batch fit_batch(const Job& job, const std::vector<CopyRoute>& routes, Bytes step_bytes, Bytes least_steps,
                Bytes steps) {
  step_bytes = std::clamp(round_down(step_bytes, 4 * KiB), 4 * KiB, job.gpu_buffer_bytes);
  while (true) {
    for (const CopyRoute& route : routes) {
      if (Buffer* host = route.from.host != nullptr ? route.from.host : route.to.host) {
        step_bytes = host->tiling_window(std::min(step_bytes, job.gpu_window_bytes), 1);
      }
    }
    const Bytes most = most_steps(job, routes, step_bytes);
    if (most >= least_steps || step_bytes == 4 * KiB)
      return {.copy_bytes = step_bytes, .steps = std::min(most, steps)};
    step_bytes = std::max(
        round_down(step_bytes * std::max<Bytes>(most, 1) / (least_steps + (most == 0 ? 1 : 0)), 4 * KiB),
        4 * KiB);
  }
}

// Small copies share a step, since the device's clock is coarse beside one of them.
Batch batch_of_copies(const Job& job, const std::vector<CopyRoute>& routes, Bytes copy_bytes, Bytes steps) {
  constexpr Bytes most_queued = 256;
  Batch batch{.copy_bytes = copy_bytes,
              .copies_per_step = std::clamp<Bytes>(4 * MiB / copy_bytes, 1, most_queued / steps)};
  batch.steps = std::clamp<Bytes>(most_steps(job, routes, batch.step_bytes()), 1, steps);
  return batch;
}

double fastest_rate(const std::vector<Timeline>& timelines, const Batch& batch) {
  const double seconds =
      std::ranges::min(timelines, {}, [](const Timeline& timeline) { return timeline.back(); }).back();
  return static_cast<double>(batch.step_bytes() * batch.steps) / seconds;
}

Bytes bytes_in_a_step(double rate) { return static_cast<Bytes>(rate * step_seconds); }

}  // namespace

double warm_up(Workbench& bench, const Job& job, const std::vector<CopyRoute>& routes) {
  const Batch batch = fit_batch(job, routes, 32 * MiB, 1, 1);
  double rate = 0;
  for (const Stopwatch clock; clock.seconds() < longest_warm_up_seconds;) {
    const double before = std::exchange(rate, fastest_rate(transfer(bench, job, routes, batch), batch));
    if (rate <= 1.02 * before) break;
  }
  return rate;
}

void add_step_rates(Sampler& sampler, const Timeline& timeline, Bytes step_bytes) {
  double began = 0;
  for (const double ended : timeline)
    sampler.add(gigabytes_per_second(step_bytes, ended - std::exchange(began, ended)));
}

Measurement bandwidth_alone(Workbench& bench, const Job& job, const CopyRoute& route) {
  double rate = warm_up(bench, job, {route});
  const auto take = [&](Sampler& sampler) {
    const Batch batch = fit_batch(job, {route}, bytes_in_a_step(rate), 1, steps_alone);
    const auto timelines = transfer(bench, job, {route}, batch);
    add_step_rates(sampler, timelines.front(), batch.step_bytes());
    rate = fastest_rate(timelines, batch);
  };
  return bench.sample(job.sampling, take).summary();
}

Measurement bandwidth_together(Workbench& bench, const Job& job, const std::vector<CopyRoute>& routes,
                               const std::vector<std::string>& names, std::optional<Bytes> copy_bytes) {
  double rate = warm_up(bench, job, routes);
  Bytes steps = steps_together;
  std::vector<std::vector<double>> each(routes.size());
  const auto take = [&](Sampler& sampler) {
    const Batch batch = copy_bytes ? batch_of_copies(job, routes, *copy_bytes, steps)
                                   : fit_batch(job, routes, bytes_in_a_step(rate), steps, steps);
    const auto timelines = transfer(bench, job, routes, batch);
    rate = fastest_rate(timelines, batch);
    const auto slices = rates_while_all_busy(timelines, slices_together);
    // One route is so much slower that it needs finer steps to show at all.
    if (slices.empty()) steps *= 2;
    if (steps > 8 * steps_together) {
      throw CellFailure(Cause::system,
                        "the copies never ran at the same time: one ended before another began");
    }
    for (const auto& slice : slices) {
      double total = 0;
      for (std::size_t i = 0; i < routes.size(); ++i) {
        total += each[i].emplace_back(gigabytes_per_second(batch.step_bytes(), 1 / slice[i]));
      }
      sampler.add(total);
    }
  };
  Measurement measurement = bench.sample(job.sampling, take).summary();
  for (std::size_t i = 0; i < routes.size(); ++i) measurement.metrics[names.at(i)] = median_of(each[i]);
  return measurement;
}

Measurement with_fairness(Measurement together) {
  const auto [slowest, fastest] = std::ranges::minmax(together.metrics | std::views::values);
  together.metrics[metric::fairness] = slowest / fastest;
  return together;
}

}  // namespace lanecheck
