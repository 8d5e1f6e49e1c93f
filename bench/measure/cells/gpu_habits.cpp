// What everyday ways of copying cost. Nothing is queued ahead here: the figures include the calls.
#include <algorithm>

#include "measure/cells/gpu_routes.hpp"
#include "measure/gpu/bandwidth.hpp"

namespace lanecheck {

Measurement gpu_allocation(Workbench& bench, const Job& job) {
  const Route route = named_route(bench, job);
  const Bytes bytes = whole_parameter(job, "bytes");
  const bool fresh = job.cell.point == "fresh";
  Gpus& gpus = bench.gpus();
  const Span reused = bench.gpu_buffers(route.gpu, job.gpu_buffer_bytes).destination.first(bytes);

  double seconds = 0;
  const auto timed = [&](const auto& work) {
    const Stopwatch clock;
    work();
    seconds += clock.seconds();
  };
  const auto take = [&](Sampler& sampler) {
    const Span source = route.from.host->take(1, bytes).front();
    const Payload payload = load_source(bench, route.from, source);
    Span destination = reused;
    seconds = 0;
    if (fresh) timed([&] { destination = gpus.allocate(route.gpu, bytes); });
    clear_destination(bench, route.to, destination);
    timed([&] { gpus.copy(route.gpu, {destination.data(), source.data(), bytes}); });
    prove_arrived(bench, route, source, destination, payload);
    if (fresh) timed([&] { gpus.free(route.gpu, destination); });
    sampler.add(gigabytes_per_second(bytes, seconds));
  };
  warm_up(bench, job, {route});
  return bench.sample(job.sampling, take).summary();
}

Measurement gpu_ladder(Workbench& bench, const Job& job) {
  constexpr Bytes samples_wanted = 20;
  const std::string& gpu = job.gpu_addresses.at(0);
  const Route route = job.cell.point == "pageable"
                          ? Route{gpu, {.host = &bench.pageable_buffer(job.memories[0])}, {.gpu = gpu}}
                          : named_route(bench, job);
  const Bytes bytes = whole_parameter(job, "bytes");
  const Bytes copies = whole_parameter(job, "copies");
  const Bytes streams = whole_parameter(job, "streams");
  const Bytes steps = std::min(most_steps(job, std::vector(streams, route), bytes),
                               std::clamp<Bytes>(copies / samples_wanted / streams, 1, 256));

  // Makes some of the copies that are left, as many as the buffers hold, and gives their bytes and seconds.
  const auto copy_some = [&](Bytes& left) {
    const std::vector routes(std::min(streams, left), route);
    const Batch batch{
        .copy_bytes = bytes, .steps = std::min(steps, left / routes.size()), .start = Start::as_queued};
    const double seconds = last_end(transfer(bench, job, routes, batch));
    left -= batch.steps * routes.size();
    return std::pair(bytes * batch.steps * routes.size(), seconds);
  };
  for (Bytes left = whole_parameter(job, "warmup"); left > 0;) copy_some(left);

  double total_seconds = 0;
  const auto take = [&](Sampler& sampler) {
    for (Bytes left = copies; left > 0;) {
      const auto [moved, seconds] = copy_some(left);
      sampler.add(gigabytes_per_second(moved, seconds));
      total_seconds += seconds;
    }
  };
  Measurement measurement = bench.sample({}, take).summary();
  measurement.metrics["overall_gb_s"] = gigabytes_per_second(copies * bytes, total_seconds);
  return measurement;
}

}  // namespace lanecheck
