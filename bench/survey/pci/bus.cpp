#include "survey/pci/bus.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "core/topology.hpp"

namespace lanecheck {
namespace {

PciRole role_from_place(const Inventory& inventory, const PciDevice& device) {
  const PciDevice* parent = find_pci(inventory, device.parent);
  if (!is_bridge(device)) return parent != nullptr || device.link ? PciRole::endpoint : PciRole::integrated;
  if (parent == nullptr) return device.link ? PciRole::root_port : PciRole::bridge;
  if (parent->role == PciRole::switch_upstream) return PciRole::switch_downstream;
  const bool below_port = parent->role == PciRole::root_port || parent->role == PciRole::switch_downstream;
  const bool above_bridges = std::ranges::any_of(inventory.pci, [&](const PciDevice& other) {
    return other.parent == device.address && is_bridge(other);
  });
  return below_port && above_bridges ? PciRole::switch_upstream : PciRole::bridge;
}

}  // namespace

std::string pci_address(unsigned domain, unsigned bus, unsigned device, unsigned function) {
  return fmt::format("{:04x}:{:02x}:{:02x}.{:x}", domain, bus, device, function);
}

double speed_of_generation(unsigned generation) {
  constexpr std::array speeds{0.0, 2.5, 5.0, 8.0, 16.0, 32.0, 64.0, 128.0};
  return generation < speeds.size() ? speeds.at(generation) : 0;
}

int checked_width(std::uint64_t lanes) {
  constexpr std::array<std::uint64_t, 7> widths{1, 2, 4, 8, 12, 16, 32};
  return std::ranges::count(widths, lanes) > 0 ? static_cast<int>(lanes) : 0;
}

void arrange_bus(Inventory& inventory) {
  // A domain may have more than four digits. In this order a bridge comes before what is below it.
  std::ranges::sort(inventory.pci, {}, [](const PciDevice& device) {
    return std::pair(device.address.size(), std::string_view(device.address));
  });
  for (PciDevice& device : inventory.pci) {
    if (find_pci(inventory, device.parent) == nullptr) device.parent.clear();
    if (device.role == PciRole::unknown) device.role = role_from_place(inventory, device);
    device.is_virtual = inventory.system.virtual_machine && is_bridge(device);
  }
}

void list_gpus(Inventory& inventory, const std::string& reason) {
  inventory.gpus.clear();
  for (const PciDevice& device : inventory.pci) {
    if (!is_nvidia_gpu(device)) continue;
    inventory.gpus.push_back({.index = static_cast<int>(inventory.gpus.size()),
                              .pci = device.address,
                              .node = device.node,
                              .state = GpuState::no_driver,
                              .state_reason = reason});
  }
}

}  // namespace lanecheck
