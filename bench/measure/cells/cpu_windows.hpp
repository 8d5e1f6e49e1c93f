// How the CPU bandwidth tests size their samples.
#pragma once

#include <algorithm>
#include <functional>

#include "measure/cells/cells.hpp"
#include "measure/workbench.hpp"

namespace lanecheck {

// Small enough that threads end a timed pass close together.
inline constexpr Bytes timed_piece_bytes = 512 * KiB;

// pass(window_bytes) moves one window of each stream in each memory, checks it, and gives the seconds that
// the moving took. Windows are sized to last long beside the threads' start, and briefly beside the cell.
inline Sampler sample_windows(Workbench& bench, const Job& job, const Buffer& buffer, Bytes streams,
                              const std::function<double(Bytes)>& pass) {
  constexpr double sample_seconds = 0.008;
  Bytes window = buffer.tiling_window(4 * MiB * job.cpus.size() / streams, streams);
  const auto timed_pass = [&] {
    const double rate = static_cast<double>(window) / pass(window);
    window = buffer.tiling_window(static_cast<Bytes>(rate * sample_seconds), streams);
    return rate * static_cast<double>(streams * job.memories.size()) / 1e9;
  };
  timed_pass();  // warms up, and finds the rate
  return bench.sample(job.sampling, [&](Sampler& sampler) { sampler.add(timed_pass()); });
}

inline Measurement summarise_threads(const Sampler& sampler, const Job& job) {
  Measurement measurement = sampler.summary();
  measurement.metrics[metric::threads] = static_cast<double>(job.cpus.size());
  measurement.details["isa"] = kernels().isa;
  return measurement;
}

}  // namespace lanecheck
