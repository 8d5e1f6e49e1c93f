#include "plan/offer.hpp"

#include <algorithm>

#include "arch/processor.hpp"
#include "core/links.hpp"
#include "plan/layouts.hpp"

namespace lanecheck {
namespace {

// It beats while it waits, but not while CUDA starts.
constexpr double serving_heartbeat_seconds = 120;

bool can_be_registered(const Inventory& inventory, const Target& target) {
  const Node* node = target.nodes.size() == 1 ? find_node(inventory, target.nodes[0]) : nullptr;
  const bool is_ours =
      target.dax ? target.dax->access == Access::read_write : node != nullptr && !node->hidden;
  return is_ours && !target.movable_only && target.buffer_bytes <= target.usable_bytes;
}

// As its links run, so that a fault of this machine's is not put down to the partner's cable.
std::optional<double> most_gb_s(const Inventory& inventory, const Links& links, const RdmaPort& port) {
  if (port.is_software()) return std::nullopt;
  constexpr double any_port_gb_s = 1000;
  double least = port.port->rate_gbit_s.value_or(8 * any_port_gb_s) / 8;
  for (const LinkState* link : links.path(card_of(inventory, *port.nic)).links)
    least = std::min(
        least, link->payload_gb_s(true) * link->running.value_or(link->should).gb_s() / link->should.gb_s());
  return least;
}

}  // namespace

Bytes rdma_span_of(const Target& target) {
  return std::min(round_down(target.buffer_bytes / 2, page_bytes), largest_rdma_span);
}

const Gpu* gpu_beside(const Inventory& inventory, const RdmaPort& port) {
  const Gpu* gpu = port.is_software() ? nullptr : find_gpu(inventory, port.nic->gpu.value_or(-1));
  return gpu != nullptr && gpu->state == GpuState::ready && !is_off_the_fabric(inventory, *gpu) ? gpu
                                                                                                : nullptr;
}

const Target* memory_beside(const Inventory& inventory, const std::vector<Target>& targets,
                            const RdmaPort& port) {
  const int home = nearest_cpu_node(inventory, port.nic->node.value_or(-1)).value_or(-1);
  const auto fitness = [&](const Target& target) {
    return std::tuple(!target.dax, can_be_registered(inventory, target), target.kind == MemoryKind::dram,
                      same_socket(inventory, home, target.near_node.value_or(-1)),
                      target.nodes == std::vector{home});
  };
  const auto best = std::ranges::max_element(targets, {}, fitness);
  return best != targets.end() && !best->dax ? &*best : nullptr;
}

Offer offer_of(const Inventory& inventory, const std::vector<Target>& targets, const Meeting& meeting) {
  const Report surveyed{.inventory = inventory};
  const Links links(surveyed);
  Offer offer;
  for (const RdmaPort& port : rdma_ports(inventory)) {
    if (std::ranges::count(meeting.ports, port.name) == 0 || offer.size() == most_offered) continue;
    auto& memories = offer.emplace_back(port.name, most_gb_s(inventory, links, port)).memories;
    const Target* home = memory_beside(inventory, targets, port);
    for (const Target& target : targets) {
      if (!can_be_registered(inventory, target)) continue;
      const bool beside =
          &target == home && target.kind == MemoryKind::dram &&
          (port.nic->node ? target.near_node == port.nic->node : count_cpu_nodes(inventory) == 1);
      memories.insert(&target == home ? memories.begin() : memories.end(),
                      {target.name, target.kind, target.dax.has_value(), beside, rdma_span_of(target)});
    }
    memories.resize(std::min(memories.size(), most_offered - 1));
    if (const Gpu* gpu = gpu_beside(inventory, port))
      memories.push_back({.name = gpu_name(gpu->index), .kind = MemoryKind::gpu, .bytes = largest_rdma_span});
  }
  return offer;
}

Job plan_serving(const Inventory& inventory, const std::vector<Target>& targets,
                 const Rendezvous& rendezvous) {
  Job job{.cell = {.id = serving_test, .test = serving_test},
          .rdma = RdmaJob{.rendezvous = rendezvous},
          .heartbeat_seconds = serving_heartbeat_seconds};
  std::optional<int> node;
  for (OfferedPort& offered : offer_of(inventory, targets, rendezvous.meeting)) {
    const RdmaPort port = find_rdma_port(inventory, offered.name).value();
    const Gpu* gpu = gpu_beside(inventory, port);
    job.rdma->served.push_back(
        {{port.nic->rdma_device, port.port->number}, std::move(offered), gpu != nullptr ? gpu->pci : ""});
    if (!node) node = port.nic->node;
  }
  job.cpus = cores_near(inventory, node);
  for (Target target : targets) {
    if (!can_be_registered(inventory, target)) continue;
    target.buffer_bytes = std::min(target.buffer_bytes, 2 * largest_rdma_span);
    job.memories.push_back(std::move(target));
  }
  return job;
}

}  // namespace lanecheck
