// What a node's cores can pull, and what the link between two sockets carries.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/text.hpp"
#include "core/topology.hpp"
#include "judge/capacity/by_kind.hpp"

namespace lanecheck::judging {
namespace {

// At least this many dies serve these threads. A die has 32 MiB of L3, or more where cache is stacked on it.
int dies_under(const Cpu& cpu, const CpuModel& model, double threads) {
  const double sockets = std::max(cpu.sockets, 1);
  const double cores = std::max(cpu.cores / sockets, 1.0);
  const double by_cache =
      cpu.caches_assumed ? 1
                         : std::min<double>(model.channels, static_cast<double>(cpu.l3_bytes) / (32 * MiB));
  const double dies = std::max({std::floor(by_cache), std::ceil(cores / model.die_cores), 1.0});
  return static_cast<int>(std::ceil(std::min(threads / cores, sockets) * dies));
}

}  // namespace

Capacity cpus(const Inventory& inventory, const CpuModel* model, const Figure& figure, const Flow& flow) {
  const double threads = figure.threads() / static_cast<double>(figure.flows.size());
  if (threads < 1 || flow.target == nullptr || figure.is_latency()) return {};
  const auto each = [&](const Shares& shares) {
    return expectation_from(ExpectationSource::physics, fmt::format("{:g} threads", threads), threads,
                            shares);
  };
  if (flow.target->kind != MemoryKind::dram || flow.target->nodes.size() > 1)
    return {each(thresholds::thread_on_cxl)};
  if (inventory.system.virtual_machine) return {each(thresholds::guest_thread)};
  if (model == nullptr) return {each(thresholds::any_thread)};
  if (model->die_gb_s == 0) return {each(thresholds::thread_on_dram)};
  const int dies = dies_under(inventory.cpu, *model, threads);
  return {
      narrower(each(thresholds::thread_on_dram),
               expectation_from(
                   ExpectationSource::physics, count_of(static_cast<std::size_t>(dies), "core die"),
                   dies * model->die_gb_s,
                   figure.test.traffic == Traffic::reads ? thresholds::die_read : thresholds::die_write))};
}

Capacity socket_link(const Inventory& inventory, const CpuModel* model, Traffic traffic, const Flow& flow) {
  if (model == nullptr || model->links == 0 || inventory.system.virtual_machine) return {};
  // Four sockets have one link for each pair. Of eight, some pairs have none of their own.
  const int sockets = inventory.cpu.sockets;
  double links = sockets <= 2 ? model->links : (sockets <= 4 ? 1 : 0.5);
  // Where a socket is several nodes, each node's cores may have only their part of the links.
  if (flow.by_cpus()) links /= std::max(1.0, 1.0 * count_cpu_nodes(inventory) / std::max(sockets, 1));
  return {expectation_from(
      ExpectationSource::physics, fmt::format("{:.2g} socket links of {}", links, model->family),
      links * model->link_gb_s,
      traffic == Traffic::writes ? thresholds::socket_link_write : thresholds::socket_link)};
}

}  // namespace lanecheck::judging
