// Questions about an inventory that several stages ask.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/cell.hpp"
#include "core/inventory.hpp"

namespace lanecheck {

std::string gpu_name(int index);                  // gpu3
std::string node_name(int id);                    // node2
std::string socket_name(int socket);              // socket1
std::string flow_name(int from_gpu, int to_gpu);  // gpu0_to_gpu3
// dax@ and its devices' PCI addresses joined by +, or its physical address where it has none.
std::string dax_name(const DaxDevice& dax);
// The label on the board, with its bank where several slots have that label.
std::string dimm_name(const Inventory& inventory, const Dimm& dimm);

const Node* find_node(const Inventory& inventory, int id);
const PciDevice* find_pci(const Inventory& inventory, std::string_view address);
const Gpu* find_gpu(const Inventory& inventory, int index);

// A port that lanecheck can test.
struct RdmaPort {
  std::string name;  // nic2, or nic2p2 for a function's second
  const Nic* nic = nullptr;
  const NicPort* port = nullptr;

  bool is_active() const { return port->state == PortState::active; }
  bool is_software() const { return nic->rdma == RdmaKind::software; }
};
std::string nic_name(int index);
std::vector<RdmaPort> rdma_ports(const Inventory& inventory);
std::optional<RdmaPort> find_rdma_port(const Inventory& inventory, std::string_view name);
// The address that names its card's link. Empty where it is on no bus.
std::string card_of(const Inventory& inventory, const Nic& nic);

// The node with CPUs that is nearest to this one: itself, if it has any.
std::optional<int> nearest_cpu_node(const Inventory& inventory, int id);
// By the inventory, which outranks what a run recorded.
std::optional<int> near_node_of(const Inventory& inventory, const Target& target);
// The node whose CPUs drive this GPU: the nearest one, or the first where firmware does not say.
std::optional<int> home_node(const Inventory& inventory, const Gpu& gpu);
int count_cpu_nodes(const Inventory& inventory);
bool same_socket(const Inventory& inventory, int node_a, int node_b);

int socket_of(const Inventory& inventory, int node);

// The function that stands for the card that this endpoint is on. Null for what is not an endpoint.
const PciDevice* first_function(const Inventory& inventory, const PciDevice& device);

// Whether NVLink carries their peer traffic: they are linked to each other, or both to a switch.
bool joined_by_nvlink(const Inventory& inventory, const Gpu& first, const Gpu& second);
bool leads_toward(const Inventory& inventory, const NvLink& link, const Gpu& peer);
// Which of these GPUs copy to which when all copy to their peers at once.
std::vector<GpuPair> mesh_of(const Inventory& inventory, const std::vector<const Gpu*>& gpus);
int nvlinks_up(const Gpu& gpu);
inline bool is_nvswitch(const PciDevice& device) {
  return device.vendor_id == "10de" && device.class_code == "0680";
}

inline bool is_nic(const PciDevice& device) {
  return device.class_code.starts_with("02") || device.class_code == "0c06";
}

// On the bus, or behind ConnectX functions.
bool has_nvswitches(const Inventory& inventory);
// Whether the driver says that it has not joined the NVSwitches' fabric. CUDA would refuse it.
bool is_off_the_fabric(const Inventory& inventory, const Gpu& gpu);

// A physical link. The inside of a switch is not one.
struct Hop {
  const PciDevice* device = nullptr;  // the lower end
  const PciDevice* port = nullptr;    // the upper end; null where the device sits on a root bus
};

// The links from a device up to the root complex, its own first.
std::vector<Hop> path_to_root(const Inventory& inventory, std::string_view address);

}  // namespace lanecheck
