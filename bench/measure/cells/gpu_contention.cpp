// What a GPU gets when it does not have the machine to itself.
#include <fmt/core.h>

#include <algorithm>

#include "core/topology.hpp"
#include "measure/cells/cells.hpp"
#include "measure/gpu/bandwidth.hpp"
#include "measure/host/load.hpp"

namespace lanecheck {

Measurement gpu_all_at_once(Workbench& bench, const Job& job) {
  const auto& gpus = job.cell.gpus;
  std::vector<CopyRoute> routes;
  std::vector<std::string> names;
  for (std::size_t seat = 0; seat < gpus.size(); ++seat) {
    const bool has_several_seats = std::ranges::count(gpus, gpus[seat]) > 1;
    // A GPU's copy engine would serve its seats one after the other.
    const Mover mover = has_several_seats ? Mover::kernel : Mover::copy_engine;
    routes.push_back(host_route(bench, job, direction_in(job), mover, seat));
    names.push_back(has_several_seats ? fmt::format("seat{}", seat) : gpu_name(gpus[seat]));
  }
  const auto copy_bytes =
      job.cell.parameters.contains("bytes") ? std::optional(whole_parameter(job, "bytes")) : std::nullopt;
  return with_fairness(bandwidth_together(bench, job, routes, names, copy_bytes));
}

Measurement gpu_noisy(Workbench& bench, const Job& job) {
  const CopyRoute route = host_route(bench, job, Direction::to_gpu);
  // Filled now, so that nothing but the load runs on the CPUs later.
  route.from.host->pattern_in(route.from.host->whole(), bench.team());
  const double quiet = bandwidth_alone(bench, job, route).median.value();

  BackgroundLoad load(job.load_cpus,
                      job.cell.point == point::busy_cpus ? nullptr : &bench.load_buffer(job.memories[0]), 1);
  Measurement measurement = bandwidth_alone(bench, job, route);
  measurement.metrics = {{"load_gb_s", load.finish()},
                         {"quiet", quiet},
                         {"loss_percent", 100 * (1 - measurement.median.value() / quiet)}};
  return measurement;
}

}  // namespace lanecheck
