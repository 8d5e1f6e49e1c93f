// RDMA reads and writes, by loopback or to a partner.
#include <algorithm>
#include <array>

#include "measure/cells/cells.hpp"
#include "measure/rdma/requester.hpp"

namespace lanecheck {
namespace {

// perftest's size, and as many in flight. They are on two queues, since one does not fill the fastest ports.
constexpr Bytes message_bytes = 64 * KiB;
constexpr std::size_t message_queues = 2;
constexpr std::size_t messages_in_flight = 64;
constexpr Bytes probe_bytes = 256;
constexpr std::size_t blocks_in_flight = 2;

constexpr std::array<std::pair<const char*, double>, 4> rdma_percentiles{
    {{"p50", 0.5}, {"p99", 0.99}, {"p99.9", 0.999}, {"p99.99", 0.9999}}};

// Sizes each pass to last long beside the time that the queues take to fill and drain.
class Pacer {
 public:
  Pacer(Requester& requester, Bytes least_turns)
      : requester_(requester), least_(std::min(least_turns, requester.most_turns_each())) {}

  // Gives the turns a second of each queue.
  double pass(Durations* durations = nullptr) {
    constexpr double pass_seconds = 0.008;
    const double rate = static_cast<double>(turns_) / requester_.pass(turns_, durations);
    turns_ = std::clamp(static_cast<Bytes>(rate * pass_seconds), least_, requester_.most_turns_each());
    return rate;
  }

 private:
  Requester& requester_;
  Bytes least_;
  Bytes turns_ = least_;
};

// The first pass meets cold queues, and the second finds the rate.
void warm_queues(Pacer& pacer) {
  pacer.pass();
  pacer.pass();
}

Measurement summarise_port(const Sampler& sampler, const Requester& requester) {
  Measurement measurement = sampler.summary();
  if (const auto rate = requester.port_gbit_s()) measurement.metrics[metric::port_gbit_s] = *rate;
  return measurement;
}

void add_percentiles(Measurement& measurement, const Durations& durations, const std::string& suffix) {
  for (const auto& [name, fraction] : rdma_percentiles)
    measurement.metrics[name + suffix] = ticks_to_nanoseconds(durations.each.quantile(fraction));
  measurement.metrics["timed_transfers"] = durations.mean.count;
}

}  // namespace

Measurement rdma_bandwidth(Workbench& bench, const Job& job) {
  Requester requester(bench, job, message_bytes, message_queues, messages_in_flight);
  Pacer pacer(requester, 8);
  warm_queues(pacer);
  const auto take = [&](Sampler& sampler) {
    sampler.add(pacer.pass() * message_queues * message_bytes / 1e9);
  };
  return summarise_port(bench.sample(job.sampling, take), requester);
}

Measurement rdma_latency(Workbench& bench, const Job& job) {
  Requester requester(bench, job, probe_bytes, 1, 1);
  Pacer pacer(requester, 32);
  warm_queues(pacer);
  Durations all;
  const auto take = [&](Sampler& sampler) {
    Durations durations;
    pacer.pass(&durations);
    sampler.add(ticks_to_nanoseconds(durations.mean.value().value()));
    all.merge(durations);
  };
  Measurement measurement = summarise_port(bench.sample(job.sampling, take), requester);
  add_percentiles(measurement, all, "");
  return measurement;
}

Measurement rdma_blocks(Workbench& bench, const Job& job) {
  const Bytes bytes = whole_parameter(job, "bytes");
  const Bytes queues = whole_parameter(job, parameter::queues);
  Requester requester(bench, job, bytes, queues, blocks_in_flight);
  Pacer bandwidth(requester, 2 * blocks_in_flight);
  Pacer latency(requester, 1);
  warm_queues(bandwidth);
  Durations durations;
  const auto take = [&](Sampler& sampler) {
    sampler.add(bandwidth.pass() * static_cast<double>(queues * bytes) / 1e9);
    latency.pass(&durations);
  };
  Measurement measurement = summarise_port(bench.sample(job.sampling, take), requester);
  add_percentiles(measurement, durations, "_ns");
  measurement.metrics["mean_ns"] = ticks_to_nanoseconds(durations.mean.value().value());
  return measurement;
}

}  // namespace lanecheck
