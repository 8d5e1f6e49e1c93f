#include "core/topology.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/text.hpp"

namespace lanecheck {
namespace {

template <class Item, class Key, class Member>
const Item* find_by(const std::vector<Item>& items, const Key& key, Member member) {
  const auto found = std::ranges::find(items, key, member);
  return found == items.end() ? nullptr : &*found;
}

bool is_said_to_be_near(const Inventory& inventory, const Node& memory, int cpu_node) {
  const auto backs_it_there = [&](const CxlDevice& device) {
    return device.near_node == cpu_node && std::ranges::count(memory.devices, device.pci) > 0;
  };
  return memory.initiators.empty() ? std::ranges::any_of(inventory.cxl.devices, backs_it_there)
                                   : std::ranges::count(memory.initiators, cpu_node) > 0;
}

}  // namespace

std::string gpu_name(int index) { return fmt::format("gpu{}", index); }

std::string node_name(int id) { return fmt::format("node{}", id); }

std::string socket_name(int socket) { return fmt::format("socket{}", socket); }

std::string dax_name(const DaxDevice& dax) {
  // A name can permit writing, so it must never pass from a device's volatile memory to its persistent one.
  if (dax.devices.empty() || dax.shares_devices || dax.persistent) {
    return fmt::format("dax@{:#x}", dax.ranges.empty() ? 0 : dax.ranges[0].address);
  }
  auto devices = dax.devices;
  std::ranges::sort(devices);
  return "dax@" + join(devices, "+");
}

std::string dimm_name(const Inventory& inventory, const Dimm& dimm) {
  const bool is_unique = std::ranges::count(inventory.dimms, dimm.locator, &Dimm::locator) == 1;
  return is_unique ? dimm.locator : dimm.bank + " " + dimm.locator;
}

const Node* find_node(const Inventory& inventory, int id) { return find_by(inventory.nodes, id, &Node::id); }

const PciDevice* find_pci(const Inventory& inventory, std::string_view address) {
  return find_by(inventory.pci, address, &PciDevice::address);
}

const Gpu* find_gpu(const Inventory& inventory, int index) {
  return find_by(inventory.gpus, index, &Gpu::index);
}

std::string nic_name(int index) { return fmt::format("nic{}", index); }

std::vector<RdmaPort> rdma_ports(const Inventory& inventory) {
  std::vector<RdmaPort> ports;
  for (const Nic& nic : inventory.nics) {
    if (nic.rdma != RdmaKind::hardware && nic.rdma != RdmaKind::software) continue;
    for (const NicPort& port : nic.ports)
      ports.push_back(
          {nic_name(nic.index) + (port.number > 1 ? fmt::format("p{}", port.number) : ""), &nic, &port});
  }
  return ports;
}

std::optional<RdmaPort> find_rdma_port(const Inventory& inventory, std::string_view name) {
  const auto ports = rdma_ports(inventory);
  const RdmaPort* found = find_by(ports, name, &RdmaPort::name);
  return found != nullptr ? std::optional(*found) : std::nullopt;
}

std::string card_of(const Inventory& inventory, const Nic& nic) {
  const PciDevice* device = find_pci(inventory, nic.pci);
  const PciDevice* first = device != nullptr ? first_function(inventory, *device) : nullptr;
  return first != nullptr ? first->address : nic.pci;
}

std::optional<int> nearest_cpu_node(const Inventory& inventory, int id) {
  const Node* memory = find_node(inventory, id);
  if (memory != nullptr && !memory->cpus.empty()) return id;
  // The CPUs' rows count, since firmware may fill the row of a node without CPUs with 255. A node that
  // firmware did not describe is equally far from all.
  const auto remoteness = [&](const Node& cpus) {
    if (memory == nullptr) return std::pair(0, false);
    const auto column = static_cast<std::size_t>(memory - inventory.nodes.data());
    return std::pair(column < cpus.distances.size() ? cpus.distances[column] : 0,
                     !is_said_to_be_near(inventory, *memory, cpus.id));
  };
  const Node* nearest = nullptr;
  for (const Node& node : inventory.nodes) {
    if (!node.cpus.empty() && (nearest == nullptr || remoteness(node) < remoteness(*nearest)))
      nearest = &node;
  }
  return nearest != nullptr ? std::optional(nearest->id) : std::nullopt;
}

std::optional<int> near_node_of(const Inventory& inventory, const Target& target) {
  const bool is_known_node = target.nodes.size() == 1 && find_node(inventory, target.nodes[0]) != nullptr;
  return is_known_node ? nearest_cpu_node(inventory, target.nodes[0]) : target.near_node;
}

std::optional<int> home_node(const Inventory& inventory, const Gpu& gpu) {
  return nearest_cpu_node(inventory, gpu.node.value_or(-1));
}

int count_cpu_nodes(const Inventory& inventory) {
  return static_cast<int>(
      std::ranges::count_if(inventory.nodes, [](const Node& node) { return !node.cpus.empty(); }));
}

bool same_socket(const Inventory& inventory, int node_a, int node_b) {
  const Node* a = find_node(inventory, nearest_cpu_node(inventory, node_a).value_or(node_a));
  const Node* b = find_node(inventory, nearest_cpu_node(inventory, node_b).value_or(node_b));
  if (a == nullptr || b == nullptr) return false;
  return a == b || (a->socket && a->socket == b->socket);
}

int socket_of(const Inventory& inventory, int node) {
  const Node* found = find_node(inventory, node);
  return found != nullptr ? found->socket.value_or(node) : node;
}

const PciDevice* first_function(const Inventory& inventory, const PciDevice& device) {
  if (device.role != PciRole::endpoint) return nullptr;
  const std::string_view card = std::string_view(device.address).substr(0, device.address.rfind('.'));
  return &*std::ranges::find_if(inventory.pci, [&](const PciDevice& other) {
    return other.role == PciRole::endpoint && other.address.starts_with(card);
  });
}

bool leads_toward(const Inventory& inventory, const NvLink& link, const Gpu& peer) {
  return link.up && (link.peer == peer.pci || std::ranges::count(inventory.gpus, link.peer, &Gpu::pci) == 0);
}

bool joined_by_nvlink(const Inventory& inventory, const Gpu& first, const Gpu& second) {
  const auto reaches = [&](const Gpu& from, const Gpu& to) {
    return std::ranges::any_of(from.nvlinks,
                               [&](const NvLink& link) { return leads_toward(inventory, link, to); });
  };
  return reaches(first, second) && reaches(second, first);
}

std::string flow_name(int from_gpu, int to_gpu) { return gpu_name(from_gpu) + "_to_" + gpu_name(to_gpu); }

std::vector<GpuPair> mesh_of(const Inventory& inventory, const std::vector<const Gpu*>& gpus) {
  constexpr int reach = 4;  // each way round, since without NVSwitch a GPU may have no more than eight peers
  const auto count = static_cast<int>(gpus.size());
  std::vector<GpuPair> over_nvlink;
  std::vector<GpuPair> over_pcie;
  for (int from = 0; from < count; ++from) {
    for (int to = 0; to < count; ++to) {
      const int apart = std::abs(from - to);
      if (apart == 0 || std::min(apart, count - apart) > reach) continue;
      (joined_by_nvlink(inventory, *gpus[from], *gpus[to]) ? over_nvlink : over_pcie).push_back({from, to});
    }
  }
  // Where bridges join only some, their flows share nothing, and would end before the others had begun.
  return over_pcie.empty() ? over_nvlink : over_pcie;
}

bool has_nvswitches(const Inventory& inventory) {
  return !inventory.driver.fabric.bridges.empty() || std::ranges::any_of(inventory.pci, is_nvswitch);
}

bool is_off_the_fabric(const Inventory& inventory, const Gpu& gpu) {
  return !inventory.driver.fabric.nvlink_off &&
         (gpu.fabric_state == FabricState::not_started || gpu.fabric_state == FabricState::in_progress ||
          !gpu.fabric_error.empty());
}

int nvlinks_up(const Gpu& gpu) {
  return static_cast<int>(std::ranges::count(gpu.nvlinks, true, &NvLink::up));
}

std::vector<Hop> path_to_root(const Inventory& inventory, std::string_view address) {
  std::vector<Hop> path;
  // Ends alternate on the way up: device, port, switch, port. The bound stops a loop in a damaged report.
  const PciDevice* device = find_pci(inventory, address);
  while (device != nullptr && path.size() < inventory.pci.size()) {
    const PciDevice* port = find_pci(inventory, device->parent);
    path.push_back({device, port});
    device = port != nullptr ? find_pci(inventory, port->parent) : nullptr;
  }
  return path;
}

}  // namespace lanecheck
