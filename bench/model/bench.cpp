#include "model/bench.hpp"

#include <algorithm>
#include <array>
#include <limits>
#include <numeric>

#include "core/statistics.hpp"
#include "core/topology.hpp"
#include "model/stress.hpp"

namespace lanecheck::model {
namespace {

constexpr double pcie_round_trip_ns = 1075;
constexpr double launch_ns = 2200;

// A figure without noise. `scaled` are the metrics that move with it.
struct Truth {
  double figure = 0;
  std::map<std::string, double> scaled;
  std::map<std::string, double> fixed;
  double spread = 0.003;  // between samples
};

double parameter(const Cell& cell, const std::string& name) { return cell.parameters.at(name); }

Truth latency_truth(double ns) { return {ns, {{"p50", ns}, {"p99", ns * 1.25}, {"p99.9", ns * 1.9}}}; }

// Of copies that each pay a fixed cost.
double with_overhead(double rate, double bytes, double overhead_ns) {
  return bytes / (bytes / rate + overhead_ns);
}

Truth group_truth(const Flows& flows, const PlannedCell& planned, double reads, Random& random) {
  auto rates = flows.gpus_together(planned, reads);
  Truth truth;
  for (std::size_t seat = 0; seat < rates.size(); ++seat) {
    if (planned.cell.parameters.contains("bytes"))
      rates[seat] = with_overhead(rates[seat], parameter(planned.cell, "bytes"), launch_ns);
    rates[seat] *= 1 + 0.005 * random.normal();
    truth.scaled[gpu_name(planned.cell.gpus[seat])] += rates[seat];
    truth.figure += rates[seat];
  }
  truth.fixed["fairness"] = std::ranges::min(rates) / std::ranges::max(rates);
  return truth;
}

Truth peer_truth(const Flows& flows, const PlannedCell& planned) {
  const Cell& cell = planned.cell;
  const bool over_nvlink = planned.details.at(detail::path) == detail::path_nvlink;
  if (planned.test->shape == Shape::gpu_mesh) {
    const auto rates = flows.peers_together(planned, over_nvlink);
    Truth truth{.fixed = {{metric::fairness, std::ranges::min(rates) / std::ranges::max(rates)}}};
    for (std::size_t i = 0; i < rates.size(); ++i)
      truth.figure +=
          truth.scaled[flow_name(cell.gpus[planned.pairs[i].from], cell.gpus[planned.pairs[i].to])] =
              rates[i];
    return truth;
  }
  if (planned.test->is_latency()) return latency_truth(over_nvlink ? 820 : 1900);
  return {flows.peer_copy(cell.gpus[0], cell.gpus[1], over_nvlink) *
          (planned.test->traffic == Traffic::both ? 1.97 : 1)};
}

Truth sweep_truth(const PlannedCell& planned, double rate) {
  const Cell& cell = planned.cell;
  if (planned.test->saturates() && cell.parameters.contains("bytes")) {
    const double figure = with_overhead(rate, parameter(cell, "bytes"), launch_ns);
    return {figure, {}, {{"us_per_copy", parameter(cell, "bytes") / figure / 1000}}};
  }
  if (planned.test->saturates()) return {rate * (1 - 0.01 / parameter(cell, "streams"))};
  if (!planned.load_cpus.empty()) {
    const double loss = cell.point == "cpu" ? 0.005 : (cell.point == "local" ? 0.22 : 0.08);
    return {rate * (1 - loss), {{"quiet", rate}}, {{"loss_percent", 100 * loss}}};
  }
  // What each copy of the ladder and of gpu.alloc costs beyond the wire.
  static const std::map<std::string, double> overhead_ns{{"pageable", 700e3}, {"pinned", 14e3},
                                                         {"warm", 6e3},       {"streams", 1e3},
                                                         {"reused", 6e3},     {"fresh", 1900e3}};
  return {with_overhead(rate, parameter(cell, "bytes"), overhead_ns.at(cell.point))};
}

Truth gpu_truth(const Flows& flows, const PlannedCell& planned, Random& random) {
  const Cell& cell = planned.cell;
  const int gpu = cell.gpus[0];
  const TestInfo& test = *planned.test;
  const double reads = test.traffic == Traffic::writes ? 0 : 1;
  if (test.shape == Shape::one_gpu) return {flows.gpu_local(gpu)};
  if (planned.between_peers()) return peer_truth(flows, planned);
  if (test.shape == Shape::gpu_group) return group_truth(flows, planned, reads, random);

  const Target& target = planned.memories[0];
  if (test.is_latency()) {
    const double memory_ns = flows.memory_latency(flows.home_of(gpu), target);
    return latency_truth(pcie_round_trip_ns + memory_ns / (test.cacheable ? 2 : 1));
  }
  if (test.traffic == Traffic::both) {
    const auto [h2d, d2h] = flows.gpu_duplex(gpu, target, test.by_kernel);
    return {h2d + d2h, {{"h2d", h2d}, {"d2h", d2h}}};
  }
  const double rate = flows.gpu_copy(gpu, target, test.by_kernel, reads);
  return cell.point.empty() ? Truth{rate} : sweep_truth(planned, rate);
}

double read_share(const TestInfo& test, const Cell& cell) {
  if (test.traffic != Traffic::both) return test.traffic == Traffic::reads ? 1 : 0;
  const double reads_a_write = cell.parameters.contains("reads") ? parameter(cell, "reads") : 2;
  return reads_a_write / (reads_a_write + 1);
}

Truth block_truth(const TestInfo& test, const Cell& cell, double rate, double latency) {
  const double bytes = parameter(cell, "bytes");
  const double misses = (test.random ? 1 : 0.05) + (test.flushed ? 1.5 : 0);
  const double each_ns = bytes * parameter(cell, "threads") / rate + misses * latency;
  return {bytes * parameter(cell, "threads") / each_ns,
          {},
          {{"p50_ns", each_ns}, {"p99_ns", each_ns * 1.6}, {"p99.9_ns", each_ns * 3}}};
}

Truth rdma_truth(const Flows& flows, const Nic& nic, const PlannedCell& planned) {
  const Cell& cell = planned.cell;
  const TestInfo& test = *planned.test;
  const double rate = flows.rdma(nic, planned, read_share(test, cell));
  const double memory_ns = planned.memories.empty()
                               ? (cell.far_memory.starts_with("dax") ? 250 : 120)
                               : flows.memory_latency(nic.node.value_or(0), planned.memories[0]);
  const double latency = (cell.far_memory.empty() ? 1700 : 2600) + memory_ns;
  Truth truth = test.is_latency() ? latency_truth(latency) : Truth{rate};
  if (test.chapter == Chapter::nic_block) {
    const double bytes = parameter(cell, "bytes") * parameter(cell, parameter::queues);
    const double each_ns = latency * (test.flushed ? 1.3 : 1) + bytes / rate;
    truth = {std::min(rate, 2 * bytes / each_ns),
             {},
             {{"mean_ns", each_ns},
              {"p99_ns", each_ns * 1.2},
              {"p99.9_ns", each_ns * 1.6},
              {"p99.99_ns", each_ns * 3}}};
  }
  truth.fixed[metric::port_gbit_s] = nic.ports.at(0).rate_gbit_s.value_or(0);
  return truth;
}

// All move as much, so the slowest sets the pace.
double all_sockets_rate(const Flows& flows, const PlannedCell& planned) {
  double slowest = std::numeric_limits<double>::infinity();
  for (std::size_t i = 0; i < planned.memories.size(); ++i) {
    const Target& target = planned.memories[i];
    slowest = std::min(
        slowest, flows.cpu_stream(target.nodes.at(0), target, static_cast<double>(planned.crews.at(i).size()),
                                  read_share(*planned.test, planned.cell)));
  }
  return slowest * static_cast<double>(planned.memories.size());
}

Truth cpu_truth(const Flows& flows, const PlannedCell& planned) {
  const Cell& cell = planned.cell;
  const TestInfo& test = *planned.test;
  const Target& target = planned.memories[0];
  const int node = cell.cpu_node.value_or(target.near_node.value_or(0));
  const auto threads = static_cast<double>(planned.cpus.size());
  const double rate = test.shape == Shape::cpu_group
                          ? all_sockets_rate(flows, planned)
                          : flows.cpu_stream(node, target, threads, read_share(test, cell));
  const double latency = flows.memory_latency(node, target);
  if (test.is_latency() && planned.load_cpus.empty()) {
    Truth truth = latency_truth(latency);
    truth.scaled["p99.99"] = latency * 4.2;
    return truth;
  }
  if (test.is_latency()) {
    const double load = parameter(cell, "load_percent") / 100;
    return {latency * (1 + 0.16 * load / (1.08 - load)), {}, {{"load_gb_s", rate * load}}};
  }
  if (test.quantity == Quantity::check) {
    const auto total = static_cast<double>(target.bytes);
    const double seconds = parameter(cell, "seconds");
    const double covered = seconds > 0 ? std::min(total, rate * 1e9 * seconds / 2) : total;
    return {rate,
            {},
            {{"covered_bytes", covered}, {"total_bytes", total}, {"covered_percent", 100 * covered / total}}};
  }
  if (cell.parameters.contains("bytes")) return block_truth(test, cell, rate, latency);
  if (cell.point.starts_with(point::unpinned)) return {rate * 0.85, {}, {{"threads", threads}}, 0.07};
  return {rate, {}, {{"threads", threads}}};
}

Telemetry watch(const Server& server, const Flows& flows, const PlannedCell& planned) {
  Telemetry telemetry;
  std::vector<std::string> devices = planned.gpu_addresses;
  if (const auto port = find_rdma_port(server.inventory, planned.cell.nic)) devices.push_back(port->nic->pci);
  for (const auto& target : planned.memories)
    devices.insert(devices.end(), target.devices.begin(), target.devices.end());
  for (const auto& device : devices) {
    for (const auto& address : flows.links_above(device)) {
      if (std::ranges::count(telemetry.links, address, &LinkSample::address) > 0) continue;
      const LinkPhysics& link = server.links.at(address);
      telemetry.links.push_back({address, link.speed_gts, link.width});
      const auto errors =
          static_cast<std::uint64_t>(std::ceil(link.errors_per_second * planned.estimated_seconds));
      if (errors > 0) telemetry.risen.push_back({CounterKind::aer_correctable, address, errors});
    }
  }
  for (const int gpu : planned.cell.gpus) {
    const GpuPhysics& physics = server.gpus.at(static_cast<std::size_t>(gpu));
    telemetry.gpus.push_back({gpu, physics.sm_clock_mhz, 2619, 140 + gpu,
                              physics.throttle.empty() ? 38 + gpu : 91, physics.throttle});
  }
  return telemetry;
}

}  // namespace

Measurement measure(const Server& server, const Flows& flows, const PlannedCell& planned, Random& random) {
  if (planned.is_stress()) {
    Measurement measurement = stress(server, flows, planned, random);
    const Telemetry watched = watch(server, flows, planned);
    measurement.telemetry.links = watched.links;
    measurement.telemetry.risen = watched.risen;
    return measurement;
  }
  const auto port = find_rdma_port(server.inventory, planned.cell.nic);
  Truth truth = port                        ? rdma_truth(flows, *port->nic, planned)
                : planned.cell.gpus.empty() ? cpu_truth(flows, planned)
                                            : gpu_truth(flows, planned, random);
  const double luck = 1 + server.noise * random.normal();
  const bool keeps_samples = planned.keeps_samples;
  std::vector<double> samples(keeps_samples ? 40 : 5);
  // Noise as large as this would take a figure past the wire's limit, which a real one never passes.
  const double figure = truth.figure * std::min(luck, port ? 1.02 : 1.06);
  for (auto& sample : samples)
    sample = figure * (1 + (server.noise > 0 ? truth.spread * random.normal() : 0));

  Measurement measurement = summarise(samples);
  if (keeps_samples) measurement.values = samples;
  measurement.seconds = planned.estimated_seconds;
  measurement.metrics = std::move(truth.fixed);
  for (const auto& [name, value] : truth.scaled) measurement.metrics[name] = value * figure / truth.figure;
  measurement.details = planned.details;
  if (measurement.metrics.contains("threads")) measurement.details["isa"] = "avx512";
  measurement.telemetry = watch(server, flows, planned);
  return measurement;
}

}  // namespace lanecheck::model
