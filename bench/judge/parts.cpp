#include "judge/parts.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/text.hpp"
#include "core/topology.hpp"

namespace lanecheck::judging {
namespace {

// "NAME in slot 5 (0000:99:00.0, serial 1650)"
Part card(std::string name, const std::string& address, const std::string& slot, const std::string& serial) {
  Part part{std::move(name), {address}};
  if (!slot.empty()) {
    part.label += (lower_case(slot).find("slot") == std::string::npos ? " in slot " : " in ") + slot;
    part.ids.push_back(slot);
  }
  part.label += fmt::format(" ({}{})", address, serial.empty() ? "" : ", serial " + serial);
  return part;
}

std::string slot_of(const Inventory& inventory, const std::string& address) {
  const PciDevice* device = find_pci(inventory, address);
  return device != nullptr ? device->slot : "";
}

Part uplink_part(const LinkState& link) {
  Part part = card("Uplink of the PCIe switch", link.address(), link.device->slot, "");
  if (link.port != nullptr) part.ids.push_back(link.port->address);
  std::vector<std::string> below;
  below.reserve(link.gpus.size() + link.expanders.size());
  for (const int gpu : link.gpus) below.push_back(fmt::format("GPU {}", gpu));
  for (const auto& expander : link.expanders) below.push_back("CXL device " + expander);
  part.label += ", above " + join(below, ", ");
  return part;
}

}  // namespace

Part joined(const std::vector<Part>& parts, std::string_view separator) {
  Part whole;
  std::vector<std::string> labels;
  for (const auto& part : parts) {
    labels.push_back(part.label);
    whole.ids.insert(whole.ids.end(), part.ids.begin(), part.ids.end());
  }
  whole.label = join(labels, separator);
  return whole;
}

Part machine_part() { return {"The machine", {"machine"}}; }

Part run_part() { return {"The run", {"run"}}; }

Part gpu_part(const Inventory& inventory, int index) {
  const std::string name = fmt::format("GPU {}", index);
  const Gpu* gpu = find_gpu(inventory, index);
  Part part = gpu != nullptr ? card(name, gpu->pci, slot_of(inventory, gpu->pci), gpu->serial) : Part{name};
  part.ids.insert(part.ids.begin(), gpu_name(index));
  return part;
}

Part gpus_part(const Inventory& inventory, const std::vector<int>& indices) {
  std::vector<Part> parts;
  parts.reserve(indices.size());
  for (const int index : indices) parts.push_back(gpu_part(inventory, index));
  Part part = joined(parts, " and ");
  if (indices.size() > 2) part.label = "GPUs " + format_ranges(indices);
  return part;
}

Part device_part(const Inventory& inventory, const Links& links, const std::string& address) {
  if (const auto gpu = std::ranges::find(inventory.gpus, address, &Gpu::pci); gpu != inventory.gpus.end()) {
    return gpu_part(inventory, gpu->index);
  }
  for (const auto& device : inventory.cxl.devices) {
    if (device.pci != address) continue;
    return card("CXL device", address, device.slot.empty() ? slot_of(inventory, address) : device.slot,
                device.serial);
  }
  const auto link = links.all().find(address);
  if (link != links.all().end() && link->second.is_uplink()) return uplink_part(link->second);
  return card("PCI device", address, slot_of(inventory, address), "");
}

Part node_part(const Inventory& inventory, int id) {
  Part part{fmt::format("Node {}", id), {node_name(id)}};
  if (const Node* node = find_node(inventory, id); node != nullptr && node->socket) {
    part.label += fmt::format(" on socket {}", *node->socket);
    part.ids.push_back(socket_part(*node->socket).ids[0]);
  }
  return part;
}

Part target_part(const Inventory& inventory, const Links& links, const Target& target) {
  if (target.nodes.size() == 1 && target.devices.empty()) return node_part(inventory, target.nodes[0]);
  std::vector<Part> devices;
  if (target.nodes.size() <= 1) {
    for (const auto& address : target.devices) devices.push_back(device_part(inventory, links, address));
  }
  Part part = devices.empty() ? Part{"Memory " + target.name} : joined(devices, " with ");
  part.ids.push_back(target.name);
  return part;
}

Part socket_part(int socket) { return {fmt::format("Socket {}", socket), {fmt::format("socket{}", socket)}}; }

Part socket_link_part(const Inventory& inventory, int node_a, int node_b) {
  const auto [low, high] = std::minmax({socket_of(inventory, node_a), socket_of(inventory, node_b)});
  return {fmt::format("The link between sockets {} and {}", low, high),
          {fmt::format("socket{}-socket{}", low, high)}};
}

Part cell_part(const Report& report, const Links& links, const Result& result) {
  const Cell& cell = result.cell;
  std::vector<Part> parts;
  if (!cell.gpus.empty()) parts.push_back(gpus_part(report.inventory, cell.gpus));
  if (cell.cpu_node && cell.gpus.empty()) {
    parts.push_back({fmt::format("CPUs of node {}", *cell.cpu_node), {node_name(*cell.cpu_node)}});
  }
  const Target* target = cell.targets.size() == 1 ? find_target(report, result, cell.targets[0]) : nullptr;
  if (target != nullptr) parts.push_back(target_part(report.inventory, links, *target));
  return parts.empty() ? machine_part() : joined(parts, " to ");
}

int socket_of(const Inventory& inventory, int node) {
  const Node* found = find_node(inventory, node);
  return found != nullptr ? found->socket.value_or(node) : node;
}

std::string list_some(const std::vector<std::string>& items, std::size_t most) {
  if (items.size() <= most) return join(items, ", ");
  const std::vector first(items.begin(), items.begin() + static_cast<std::ptrdiff_t>(most));
  return fmt::format("{} and {} more", join(first, ", "), items.size() - most);
}

std::string count_of(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

}  // namespace lanecheck::judging
