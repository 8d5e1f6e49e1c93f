#include "core/flows.hpp"

#include <algorithm>

#include "core/tests.hpp"
#include "core/topology.hpp"

namespace lanecheck {
namespace {

Locality locality_between(const Inventory& inventory, std::optional<int> from, std::optional<int> to) {
  if (from && from == to) return Locality::local;
  if (from && to) return same_socket(inventory, *from, *to) ? Locality::nearby : Locality::remote;
  return count_cpu_nodes(inventory) > 1 ? Locality::unknown : Locality::local;
}

std::optional<int> known_home(const Inventory& inventory, const Gpu& gpu) {
  return gpu.node.value_or(-1) >= 0 ? home_node(inventory, gpu) : std::nullopt;
}

// Whether two GPUs below one switch reach each other without its uplink.
bool switch_turns_traffic(const Parts& parts, const Flow& flow) {
  const LinkState* link = parts.links.find(flow.gpu->pci);
  return link == nullptr || link->port == nullptr || !link->port->acs_redirect.value_or(false);
}

// The card, and the uplinks above it.
void add_card(Route& route, const Part* card, bool meets_its_peer = false) {
  // The bound stops a loop in a damaged report.
  for (int hops = 0; card != nullptr && hops < 16; card = card->above, ++hops) {
    if (!meets_its_peer || std::erase(route, card) == 0) route.push_back(card);
  }
}

void add_memory(Route& route, const Parts& parts, const Target& target) {
  // One expander alone is its own memory.
  if (target.devices.size() != 1 || target.nodes.size() > 1)
    route.push_back(parts.find(PartKind::memory, target.name));
  if (target.nodes.size() > 1) route.push_back(parts.find(PartKind::memory, node_name(target.nodes[0])));
  for (const auto& address : target.devices) add_card(route, parts.find(PartKind::expander, address));
}

Route tidied(Route route) {
  std::erase(route, nullptr);
  std::ranges::sort(route);
  route.erase(std::ranges::unique(route).begin(), route.end());
  return route;
}

Route route_of(const Parts& parts, const Flow& flow) {
  Route route;
  const auto of_gpu = [&](PartKind kind, const Gpu* gpu) {
    return gpu != nullptr ? parts.find(kind, gpu->pci) : nullptr;
  };
  if (flow.gpu == nullptr) {
    route = {parts.find(PartKind::cpus, node_name(flow.from_node.value_or(-1)))};
  } else if (flow.target == nullptr && flow.peer == nullptr) {
    route = {of_gpu(PartKind::gpu_memory, flow.gpu)};
  } else if (flow.over_nvlink) {
    route = {of_gpu(PartKind::nvlinks, flow.gpu), of_gpu(PartKind::nvlinks, flow.peer),
             parts.find(PartKind::root_complex, "gpus")};
    for (const Part& nvswitch : parts.of_kind(PartKind::nvswitch)) route.push_back(&nvswitch);
  } else {
    route = {parts.find(PartKind::root_complex, "gpus")};
    add_card(route, of_gpu(PartKind::gpu, flow.gpu));
    add_card(route, of_gpu(PartKind::gpu, flow.peer), switch_turns_traffic(parts, flow));
  }
  if (flow.target != nullptr) add_memory(route, parts, *flow.target);
  if (flow.locality == Locality::remote && !flow.over_nvlink && flow.from_node && flow.to_node)
    route.push_back(parts.socket_link(*flow.from_node, *flow.to_node));
  return tidied(std::move(route));
}

// Works out the rest from the flow's ends.
Flow completed(const Parts& parts, const Result& result, Flow flow) {
  const Inventory& inventory = parts.report.inventory;
  if (flow.gpu != nullptr) flow.from_node = known_home(inventory, *flow.gpu);
  flow.to_node = flow.target != nullptr ? near_node_of(inventory, *flow.target) : flow.from_node;
  if (flow.gpu != nullptr && flow.peer != nullptr) {
    // A path that is not known may be NVLink, whose speed would be impossible for PCIe.
    const std::string path = detail_of(result, detail::path);
    flow.over_nvlink = path.empty() ? joined_by_nvlink(inventory, *flow.gpu, *flow.peer)
                                    : path == detail::path_nvlink || path == detail::path_unknown;
    flow.to_node = known_home(inventory, *flow.peer);
  }
  if (flow.target != nullptr || flow.peer != nullptr)
    flow.locality = locality_between(inventory, flow.from_node, flow.to_node);
  flow.route = route_of(parts, flow);
  return flow;
}

Flow flow_of(const Parts& parts, const Result& result, std::size_t seat) {
  const Inventory& inventory = parts.report.inventory;
  const Cell& cell = result.cell;
  Flow flow{.from_node = cell.cpu_node};
  if (seat < cell.gpus.size()) flow.gpu = find_gpu(inventory, cell.gpus[seat]);
  if (seat < cell.targets.size()) flow.target = find_target(parts.report, result, cell.targets[seat]);
  if (cell.targets.empty() && cell.gpus.size() == 2) flow.peer = find_gpu(inventory, cell.gpus[1]);
  return completed(parts, result, flow);
}

Flow nic_flow(const Parts& parts, const Result& result) {
  const Inventory& inventory = parts.report.inventory;
  const Cell& cell = result.cell;
  const auto port = find_rdma_port(inventory, cell.nic);
  if (!port) return {};
  Flow flow{.nic = port->nic};
  if (port->nic->node) flow.from_node = nearest_cpu_node(inventory, *port->nic->node);
  add_card(flow.route, parts.find(PartKind::nic, cell.nic));
  if (!cell.far_memory.empty()) flow.route.push_back(parts.find(PartKind::cable, cell.nic));
  if (!cell.gpus.empty()) flow.gpu = find_gpu(inventory, cell.gpus[0]);
  if (flow.gpu != nullptr) {
    flow.to_node = known_home(inventory, *flow.gpu);
    add_card(flow.route, parts.find(PartKind::gpu, flow.gpu->pci));
  }
  if (!cell.targets.empty()) flow.target = find_target(parts.report, result, cell.targets[0]);
  if (flow.target != nullptr) {
    flow.to_node = near_node_of(inventory, *flow.target);
    add_memory(flow.route, parts, *flow.target);
  }
  if (cell.far_memory.empty()) flow.locality = locality_between(inventory, flow.from_node, flow.to_node);
  if (flow.locality == Locality::remote && flow.from_node && flow.to_node)
    flow.route.push_back(parts.socket_link(*flow.from_node, *flow.to_node));
  flow.route = tidied(std::move(flow.route));
  return flow;
}

std::vector<const Gpu*> gpus_in(const Parts& parts, const Cell& cell) {
  std::vector<const Gpu*> gpus(cell.gpus.size());
  std::ranges::transform(cell.gpus, gpus.begin(),
                         [&](int gpu) { return find_gpu(parts.report.inventory, gpu); });
  std::erase(gpus, nullptr);
  return gpus;
}

std::vector<Flow> mesh_flows(const Parts& parts, const Result& result) {
  const auto gpus = gpus_in(parts, result.cell);
  std::vector<Flow> flows;
  for (const auto& [from, to] : mesh_of(parts.report.inventory, gpus)) {
    // The driver may join only some of them.
    if (!has_figure(result) || metric_of(result, flow_name(gpus[from]->index, gpus[to]->index)))
      flows.push_back(completed(parts, result, {.gpu = gpus[from], .peer = gpus[to]}));
  }
  return flows;
}

// Each memory from the nearest CPUs, and all of each GPU but its NVLinks.
std::vector<Flow> whole_machine_flows(const Parts& parts, const Result& result) {
  std::vector<Flow> flows;
  for (const auto& name : result.cell.targets) {
    if (const Target* target = find_target(parts.report, result, name))
      flows.push_back(completed(
          parts, result, {.target = target, .from_node = near_node_of(parts.report.inventory, *target)}));
  }
  for (const Gpu* gpu : gpus_in(parts, result.cell)) {
    Route route{parts.find(PartKind::gpu_cores, gpu->pci), parts.find(PartKind::gpu_memory, gpu->pci)};
    add_card(route, parts.find(PartKind::gpu, gpu->pci));
    flows.push_back({.gpu = gpu, .route = tidied(std::move(route))});
  }
  return flows;
}

}  // namespace

bool Flow::passes(const Part* part) const { return std::ranges::binary_search(route, part); }

std::vector<Flow> flows_of(const Parts& parts, const Result& result) {
  const TestInfo test = test_of(result);
  std::vector<Flow> flows;
  if (test.shape == Shape::gpu_mesh) flows = mesh_flows(parts, result);
  if (test.shape == Shape::machine || test.shape == Shape::cpu_group)
    flows = whole_machine_flows(parts, result);
  if (test.shape == Shape::nic) flows = {nic_flow(parts, result)};
  if (!flows.empty()) return flows;
  flows.resize(std::max<std::size_t>(result.cell.targets.size(), 1));
  for (std::size_t seat = 0; seat < flows.size(); ++seat) flows[seat] = flow_of(parts, result, seat);
  if (test.quantity == Quantity::arithmetic && flows[0].gpu != nullptr)
    flows[0].route = {parts.find(PartKind::gpu_cores, flows[0].gpu->pci)};
  return flows;
}

}  // namespace lanecheck
