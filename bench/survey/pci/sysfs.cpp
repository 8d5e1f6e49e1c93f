#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <set>

#include "core/topology.hpp"
#include "survey/pci/bus.hpp"
#include "survey/readers.hpp"

namespace lanecheck {
namespace {

// "8 GT/s", "8.0 GT/s PCIe" or "Unknown"
double read_speed(const Root& root, const fs::path& file) {
  const std::string text = root.text(file);
  double speed = 0;
  std::from_chars(text.data(), text.data() + text.size(), speed, std::chars_format::fixed);
  return speed > 0 && speed < 1000 ? speed : 0;
}

std::optional<Link> read_link(const Root& root, const std::string& address) {
  Link link = read_current_link(root, address);
  link.max_speed_gts = read_speed(root, pci_folder(address) / "max_link_speed");
  link.max_width = checked_width(root.number(pci_folder(address) / "max_link_width").value_or(0));
  // The kernel has these files for integrated devices too, and guesses 2.5 GT/s for them.
  return link.width > 0 || link.max_width > 0 ? std::optional(link) : std::nullopt;
}

std::optional<int> read_node(const Root& root, const fs::path& folder, const Inventory& inventory) {
  if (const auto id = root.integer(folder / "numa_node"))
    return find_node(inventory, *id) != nullptr ? id : std::nullopt;
  const auto cpus = parse_mask(root.text(folder / "local_cpus"));
  const auto found = std::ranges::find(inventory.nodes, cpus, &Node::cpus);
  return !cpus.empty() && found != inventory.nodes.end() ? std::optional(found->id) : std::nullopt;
}

PciDevice read_device(const Root& root, const std::string& address, const Inventory& inventory) {
  const fs::path folder = pci_folder(address);
  const auto id = [&](const char* name, int shift) {
    const auto value = root.number(folder / name);
    return value ? fmt::format("{:04x}", *value >> shift) : "";
  };
  PciDevice device{.address = address,
                   .parent = root.resolve(folder).parent_path().filename(),
                   .vendor_id = id("vendor", 0),
                   .device_id = id("device", 0),
                   .class_code = id("class", 8),
                   .node = read_node(root, folder, inventory),
                   .driver = root.link_name(folder / "driver"),
                   .link = read_link(root, address)};
  if (device.vendor_id.empty() && root.exists("/proc/driver/nvidia/gpus/" + address))
    device.vendor_id = nvidia_vendor_id;
  return device;
}

// Only on the paths that we measure: each read traps to the hypervisor in a guest, and wakes a sleeping
// device.
void read_config_spaces(const Root& root, Inventory& inventory) {
  std::set<std::string> wanted;
  for (const PciDevice& device : inventory.pci) {
    const bool does_rdma = is_nic(device) && root.exists(pci_folder(device.address) / "infiniband");
    if (!is_nvidia_gpu(device) && device.class_code != cxl_memory_class && !does_rdma) continue;
    const PciDevice* step = &device;
    while (step != nullptr && wanted.insert(step->address).second) step = find_pci(inventory, step->parent);
  }
  for (PciDevice& device : inventory.pci) {
    if (!wanted.contains(device.address)) continue;
    const auto read = [&](unsigned offset) {
      return register_in(root.read_part(pci_folder(device.address) / "config", offset, 4), 0);
    };
    decode_config_space(read, device);
  }
}

std::string_view bus_of(std::string_view address) { return address.substr(0, address.rfind(':')); }
std::string_view without_function(std::string_view address) { return address.substr(0, address.rfind('.')); }

// The counters exist whoever handles the errors, and stay at zero where firmware does. The kernel handles
// them only below a root port, or beside an event collector, to which it has bound its AER service.
void find_observable_errors(const Root& root, Inventory& inventory) {
  const auto has_service = [&](const PciDevice& device, const char* service) {
    return !root.link_name(pci_folder(device.address) / (device.address + service) / "driver").empty();
  };
  std::set<std::string_view> collected_buses;
  for (const PciDevice& device : inventory.pci) {
    if (device.class_code == "0807" && has_service(device, ":pcie602"))
      collected_buses.insert(bus_of(device.address));
  }
  std::set<std::string> served;
  for (PciDevice& device : inventory.pci) {
    const bool collected =
        device.role == PciRole::integrated && collected_buses.contains(bus_of(device.address));
    if (collected || served.contains(device.parent) ||
        (is_bridge(device) && has_service(device, ":pcie002"))) {
      served.insert(device.address);
      device.aer_observable = root.exists(pci_folder(device.address) / "aer_dev_correctable");
    }
  }
}

// SMBIOS names either the card or the port above it. Its labels are those on the board, so they win.
void label_slots(const Root& root, Inventory& inventory) {
  const fs::path hot_plug = "/sys/bus/pci/slots";
  for (const auto& name : root.list(hot_plug)) {
    const std::string address = root.text(hot_plug / name / "address");
    for (PciDevice& device : inventory.pci) {
      if (without_function(device.address) == address) device.slot = name;
    }
  }
  for (const Slot& slot : inventory.slots) {
    const PciDevice* named = find_pci(inventory, slot.address);
    if (named == nullptr) continue;
    const bool is_port = named->role == PciRole::root_port || named->role == PciRole::switch_downstream;
    // An empty slot's bus number is often a stale one, which by now is another device's.
    if (!is_port && slot.in_use == false) continue;
    for (PciDevice& device : inventory.pci) {
      const bool in_slot = is_port ? &device == named || device.parent == slot.address
                                   : without_function(device.address) == without_function(slot.address);
      if (in_slot) device.slot = slot.label;
    }
  }
}

}  // namespace

fs::path pci_folder(const std::string& address) { return "/sys/bus/pci/devices/" + address; }

Link read_current_link(const Root& root, const std::string& address) {
  return {.speed_gts = read_speed(root, pci_folder(address) / "current_link_speed"),
          .width = checked_width(root.number(pci_folder(address) / "current_link_width").value_or(0))};
}

void survey_pci(const Root& root, Inventory& inventory) {
  for (const auto& address : root.list(pci_folder(""))) {
    // A virtual function has no link of its own, and one of a GPU is not another GPU.
    if (root.link_name(pci_folder(address) / "physfn").empty()) {
      inventory.pci.push_back(read_device(root, address, inventory));
    }
  }
  read_config_spaces(root, inventory);
  arrange_bus(inventory);
  find_observable_errors(root, inventory);
  label_slots(root, inventory);
}

}  // namespace lanecheck
