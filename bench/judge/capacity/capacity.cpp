#include "judge/capacity/capacity.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "core/topology.hpp"
#include "judge/capacity/by_kind.hpp"

namespace lanecheck::judging {
Expectation narrower(Expectation a, Expectation b) {
  const auto least = [](std::optional<double> x, std::optional<double> y) {
    return x && y ? std::min(x, y) : std::nullopt;
  };
  if (b.value < a.value) std::swap(a, b);
  a.warn_at = least(a.warn_at, b.warn_at);
  a.fail_at = least(a.fail_at, b.fail_at);
  return a;
}

// The pages lie on each node in proportion to its weight, so it stops when the first node is full.
Capacity Capacities::weighted(const Target& target, Traffic traffic) {
  const double total = std::accumulate(target.weights.begin(), target.weights.end(), 0.0);
  std::optional<Expectation> least;
  for (std::size_t i = 0; i < target.nodes.size() && i < target.weights.size(); ++i) {
    const Part* member = parts.find(PartKind::memory, node_name(target.nodes[i]));
    if (member == nullptr || member->target->nodes.size() != 1 || target.weights[i] <= 0) return {};
    const auto own = of_memory(*member->target, traffic).expected;
    if (!own) return {};
    const double times = total / target.weights[i];
    Expectation whole{.basis = fmt::format("{}, with {} of {:g} pages", own->basis, target.weights[i], total),
                      .value = own->value * times,
                      .warn_at = own->warn_at.value_or(0) * times * thresholds::weighted_slack};
    least = least ? narrower(std::move(*least), std::move(whole)) : std::move(whole);
  }
  return {least};
}

Capacity Capacities::memory_side(const Figure& figure, const Flow& flow) {
  if (flow.target == nullptr) return {};
  const Target& target = *flow.target;
  Capacity capacity = of_memory(target, figure.test.traffic);
  capacity.limit = figure.test.cacheable ? unbounded : capacity.limit * thresholds::cache_slack;
  const bool outruns_a_card =
      (target.kind == MemoryKind::dram || target.kind == MemoryKind::hbm) && target.nodes.size() <= 1;
  if (!flow.by_cpus() && capacity.rough) capacity.expected.reset();
  capacity.unknown = !capacity.expected && (flow.by_cpus() || !outruns_a_card);
  return capacity;
}

Capacity Capacities::of(const Part& part, const Figure& figure, const Flow& flow) {
  const auto is_below = [&](const Gpu* gpu) {
    return gpu != nullptr && std::ranges::count(part.link->gpus, gpu->index) > 0;
  };
  switch (part.kind) {
    case PartKind::gpu:
      if (flow.nic != nullptr) return nic_link(parts, part.link, figure);
      return gpu_link(parts.links, part.link, figure.test, flow);
    case PartKind::gpu_memory:
      return gpu_memory(parts.report.inventory, *part.gpu);
    case PartKind::gpu_cores:
      return gpu_cores(*part.gpu, *figure.result);
    case PartKind::nvlinks:
      return nvlinks(parts.report, *part.gpu, part.gpu == flow.gpu ? *flow.peer : *flow.gpu, figure.test);
    case PartKind::nic:
      return nic(parts, part.link, figure);
    case PartKind::cable:
      return cable(parts, figure);
    case PartKind::uplink:
      if (flow.nic != nullptr && (is_below(flow.gpu) || !part.link->nics.empty()))
        return nic_link(parts, part.link, figure);
      if (is_below(flow.gpu) || is_below(flow.peer))
        return gpu_link(parts.links, part.link, figure.test, flow);
      [[fallthrough]];
    case PartKind::memory:
    case PartKind::expander:
      return memory_side(figure, flow);
    case PartKind::cpus:
      return cpus(parts.report.inventory, dram.cpu, figure, flow);
    case PartKind::socket_link:
      return socket_link(parts.report.inventory, dram.cpu, figure.test.traffic, flow);
    // The report does not say what these can carry, or no route passes them.
    case PartKind::nvswitch:
    case PartKind::root_complex:
    case PartKind::dimm:
    case PartKind::drive:
    case PartKind::card:
      break;
  }
  return {};
}

const Code& code_if_slow(const Part& part) {
  switch (part.kind) {
    case PartKind::gpu:
      return codes::gpu_slow;
    case PartKind::gpu_memory:
      return codes::gpu_memory_slow;
    case PartKind::gpu_cores:
      return codes::gpu_arithmetic_slow;
    case PartKind::nvlinks:
    case PartKind::nvswitch:
      return codes::nvlink_slow;
    case PartKind::memory:
      return part.target->kind == MemoryKind::cxl ? codes::cxl_slow : codes::memory_slow;
    case PartKind::expander:
      return codes::cxl_slow;
    case PartKind::uplink:
      return codes::uplink_slow;
    case PartKind::nic:
      return codes::nic_slow;
    case PartKind::cable:
      return codes::cable_slow;
    case PartKind::cpus:
      return codes::cpus_slow;
    case PartKind::socket_link:
      return codes::socket_link_slow;
    case PartKind::root_complex:
      return codes::all_gpus_slow;
    default:
      return codes::path_slow;
  }
}

Capacity Capacities::least_on_route(const Figure& figure, const Flow& flow) {
  Capacity least;
  for (const Part* part : flow.route) {
    Capacity own = of(*part, figure, flow);
    if (own.limit < least.limit)
      std::tie(least.limit, least.limit_basis) = std::tie(own.limit, own.limit_basis);
    if (own.expected)
      least.expected = least.expected ? narrower(std::move(*least.expected), std::move(*own.expected))
                                      : std::move(own.expected);
    least.unknown = least.unknown || own.unknown;
  }
  if (least.unknown) least.expected.reset();
  return least;
}

const Capacity& Capacities::of_memory(const Target& target, Traffic traffic) {
  const auto [entry, is_new] = memories_.try_emplace({&target, traffic});
  if (!is_new) return entry->second;
  const Inventory& inventory = parts.report.inventory;
  if (target.nodes.size() > 1) return entry->second = weighted(target, traffic);
  if (target.kind != MemoryKind::dram)
    return entry->second = far_memory(parts.report, parts.links, target, traffic);
  const Node* node = target.nodes.empty() ? nullptr : find_node(inventory, target.nodes[0]);
  return entry->second = node != nullptr ? dram_bandwidth(inventory, dram, *node, traffic) : Capacity{};
}

}  // namespace lanecheck::judging
