// How each kind of part is found in a report, and what it is called.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <ranges>
#include <set>

#include "core/edac_names.hpp"
#include "core/parts.hpp"
#include "core/placeholder.hpp"
#include "core/tests.hpp"
#include "core/text.hpp"
#include "core/topology.hpp"

namespace lanecheck {
namespace {

PartKind kind_of_card(const PciDevice& device) {
  if (is_nvswitch(device)) return PartKind::nvswitch;
  if (is_nic(device)) return PartKind::nic;
  return device.class_code.starts_with("01") ? PartKind::drive : PartKind::card;
}

class PartReader {
 public:
  PartReader(PartKind kind, const Report& report, const Links& links, std::span<const Part> earlier)
      : kind_(kind), report_(report), inventory_(report.inventory), links_(links), earlier_(earlier) {}

  std::vector<Part> read() && {
    switch (kind_) {
      case PartKind::gpu:
      case PartKind::gpu_memory:
      case PartKind::gpu_cores:
      case PartKind::nvlinks:
        read_gpus();
        break;
      case PartKind::memory:
        read_memories();
        break;
      case PartKind::expander:
        for (const auto& device : inventory_.cxl.devices) parts_.push_back(expander(device));
        break;
      case PartKind::uplink:
        read_uplinks();
        break;
      case PartKind::cpus:
        read_cpus();
        break;
      case PartKind::socket_link:
        read_socket_links();
        break;
      case PartKind::root_complex:
        if (!inventory_.gpus.empty()) add({"Every GPU", {"gpus"}}).reach = Reach::other;
        break;
      case PartKind::dimm:
        read_dimms();
        break;
      case PartKind::nvswitch:
        read_cards("NVSwitch");
        break;
      case PartKind::nic:
        read_nics();
        break;
      case PartKind::cable:
        read_cables();
        break;
      case PartKind::drive:
        read_cards("Storage device");
        break;
      case PartKind::card:
        read_cards("PCI device");
        break;
    }
    return std::move(parts_);
  }

 private:
  Part& add(Subject subject) {
    return parts_.emplace_back(kind_, std::move(subject.label), std::move(subject.ids));
  }

  // "NAME in slot 5 (0000:99:00.0, serial 1650)"
  Part card(std::string name, const std::string& address, const std::string& serial = "",
            std::string slot = "") const {
    Part part{kind_, std::move(name), {address}, address, serial};
    if (const PciDevice* device = find_pci(inventory_, address)) {
      part.node = device->node;
      if (slot.empty()) slot = device->slot;
    }
    if (!slot.empty()) {
      part.label += (lower_case(slot).find("slot") == std::string::npos ? " in slot " : " in ") + slot;
      part.ids.push_back(slot);
    }
    part.label += fmt::format(" ({}{})", address, serial.empty() ? "" : ", serial " + serial);
    return part;
  }

  void read_gpus() {
    const auto loads_cores = [](const Result& result) { return test_of(result).draws_full_power(); };
    // A profile that measures every path is whole without the arithmetic.
    const bool left_out = kind_ == PartKind::gpu_cores &&
                          std::ranges::none_of(report_.results | std::views::reverse, loads_cores);
    for (const auto& gpu : inventory_.gpus) {
      Part& part = parts_.emplace_back(card(fmt::format("GPU {}", gpu.index), gpu.pci, gpu.serial));
      part.ids.insert(part.ids.begin(), gpu_name(gpu.index));
      part.gpu = &gpu;
      const auto is_its_peer = [&](const Gpu& peer) {
        return &peer != &gpu && peer.state == GpuState::ready && joined_by_nvlink(inventory_, gpu, peer);
      };
      if (kind_ == PartKind::nvlinks && std::ranges::none_of(inventory_.gpus, is_its_peer))
        part.reach = nvlinks_up(gpu) > 0 ? Reach::untestable : Reach::other;
      if (left_out) part.reach = Reach::untestable;
      if (gpu.state != GpuState::ready) part.reach = Reach::other;
    }
  }

  Part expander(const CxlDevice& device) const {
    Part part = card("CXL device", device.pci, device.serial, device.slot);
    const auto holds_it = [&](const Part& memory) {
      return memory.target != nullptr && std::ranges::count(memory.target->devices, device.pci) > 0;
    };
    if (std::ranges::none_of(earlier_, holds_it)) part.reach = Reach::other;
    part.node = device.near_node;
    return part;
  }

  Subject memory(const Target& target) const {
    std::vector<Subject> devices;
    for (const auto& device : inventory_.cxl.devices) {
      if (target.nodes.size() <= 1 && std::ranges::count(target.devices, device.pci) > 0)
        devices.push_back(expander(device));
    }
    Subject subject = devices.empty() ? Subject{"Memory " + target.name} : joined(devices, " with ");
    if (target.nodes.size() == 1 && target.devices.empty())
      subject = node_subject(inventory_, target.nodes[0]);
    return joined({{"", {target.name}}, subject}, "");
  }

  void read_memories() {
    std::set<std::string_view> names;
    for (const auto& phase : report_.phases) {
      for (const auto& target : phase.targets) {
        if (!names.insert(target.name).second) continue;
        Part& part = add(memory(target));
        part.node = near_node_of(inventory_, target);
        part.target = &target;
      }
    }
  }

  void read_uplinks() {
    for (const auto& [address, link] : links_.all()) {
      if (!link.is_uplink()) continue;
      Part& part = parts_.emplace_back(card("Uplink of the PCIe switch", address));
      if (link.port != nullptr) part.ids.push_back(link.port->address);
      std::vector<std::string> below;
      below.reserve(link.gpus.size() + link.expanders.size());
      for (const int gpu : link.gpus) below.push_back(fmt::format("GPU {}", gpu));
      for (const auto& device : link.expanders) below.push_back("CXL device " + device);
      for (const auto& nic : link.nics) below.push_back("NIC " + nic);
      if (link.is_loaded()) part.label += ", above " + join(below, ", ");
      const auto is_below = [&](const Part& other) {
        return other.reach == Reach::testable &&
               std::ranges::count(links_.path(other.address).links, &link) > 0;
      };
      if (std::ranges::none_of(earlier_, is_below)) part.reach = Reach::untestable;
    }
  }

  void read_cpus() {
    for (const auto& node : inventory_.nodes) {
      if (!node.cpus.empty())
        add({fmt::format("The CPUs of node {}", node.id), {node_name(node.id)}}).node = node.id;
    }
  }

  void read_socket_links() {
    std::set<int> sockets;
    for (const auto& node : inventory_.nodes) {
      if (!node.cpus.empty()) sockets.insert(socket_of(inventory_, node.id));
    }
    for (const int high : sockets) {
      for (const int low : sockets) {
        if (low < high)
          add({fmt::format("The link between sockets {} and {}", low, high), {socket_link_name(low, high)}});
      }
    }
  }

  void read_dimms() {
    std::set<std::string> counted;
    for (const auto& counter : report_.health_before.counters) {
      if (counter.kind == CounterKind::edac_corrected) counted.insert(counter.part);
    }
    const auto aliases = edac_names(inventory_.dimms, counted);
    for (const auto& dimm : inventory_.dimms) {
      if (dimm.bytes == 0) continue;
      const std::string name = dimm_name(inventory_, dimm);
      Part& part = add(
          {fmt::format("DIMM {}{}", name, is_placeholder(dimm.serial) ? "" : " (serial " + dimm.serial + ")"),
           {name}});
      if (aliases.contains(&dimm) && aliases.at(&dimm) != name) part.ids.push_back(aliases.at(&dimm));
      part.serial = dimm.serial;
      part.reach = Reach::other;
    }
  }

  bool is_tested(const std::string& port, bool through_its_cable) const {
    return std::ranges::any_of(report_.results, [&](const Result& result) {
      return result.cell.nic == port && (!through_its_cable || !result.cell.far_memory.empty());
    });
  }

  // A card's functions share its link, and so are one part.
  void read_nics() {
    for (const Nic& nic : inventory_.nics) {
      const std::string address = card_of(inventory_, nic);
      const auto known = std::ranges::find(parts_, address, &Part::address);
      Part& part = known != parts_.end() && !address.empty()
                       ? *known
                       : parts_.emplace_back(card(fmt::format("NIC {}", nic.index), address, nic.serial));
      if (address.empty()) part = {kind_, fmt::format("NIC {} ({})", nic.index, nic.rdma_device)};
      if (part.nic == nullptr) std::tie(part.nic, part.reach) = std::pair(&nic, Reach::untestable);
      part.ids.push_back(nic_name(nic.index));
      for (const RdmaPort& port : rdma_ports(inventory_)) {
        if (port.nic != &nic) continue;
        if (port.name != part.ids.back()) part.ids.push_back(port.name);
        if (is_tested(port.name, false)) part.reach = Reach::testable;
      }
    }
    // Those of a report that lists none, and of a survey that saw only the bus.
    read_cards("NIC");
  }

  void read_cables() {
    for (const RdmaPort& port : rdma_ports(inventory_)) {
      Part& part = add({fmt::format("The cable of {} ({}), or the switch or partner beyond it", port.name,
                                    port.nic->pci.empty() ? port.nic->rdma_device : port.nic->pci),
                        {port.name}});
      if (!is_tested(port.name, true)) part.reach = Reach::untestable;
    }
  }

  void read_cards(const char* noun) {
    for (const auto& device : inventory_.pci) {
      if (kind_of_card(device) == kind_ && first_function(inventory_, device) == &device &&
          std::ranges::count(earlier_, device.address, &Part::address) == 0 &&
          std::ranges::count(parts_, device.address, &Part::address) == 0)
        parts_.emplace_back(card(noun, device.address)).reach = Reach::untestable;
    }
  }

  PartKind kind_;
  const Report& report_;
  const Inventory& inventory_;
  const Links& links_;
  std::span<const Part> earlier_;
  std::vector<Part> parts_;
};

}  // namespace

std::vector<Part> read_parts(PartKind kind, const Report& report, const Links& links,
                             std::span<const Part> earlier) {
  return PartReader(kind, report, links, earlier).read();
}

}  // namespace lanecheck
