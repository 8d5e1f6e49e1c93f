// Network cards: what the bus, their vital product data and their drivers say of them.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "core/text.hpp"
#include "core/topology.hpp"
#include "survey/pci/bus.hpp"
#include "survey/readers.hpp"

namespace lanecheck {
namespace {

const fs::path rdma_devices = "/sys/class/infiniband";
const fs::path net_interfaces = "/sys/class/net";

struct PortCounter {
  const char* file;
  CounterKind kind;
};

constexpr auto rdma_counters = std::to_array<PortCounter>({
    {"counters/link_downed", CounterKind::port_downs},
    {"hw_counters/link_downed", CounterKind::port_downs},
    {"counters/local_link_integrity_errors", CounterKind::port_integrity_errors},
    {"counters/excessive_buffer_overrun_errors", CounterKind::port_integrity_errors},
    {"counters/symbol_error", CounterKind::port_symbol_errors},
    {"counters/link_error_recovery", CounterKind::port_recoveries},
    {"counters/port_rcv_errors", CounterKind::port_receive_errors},
});
constexpr auto ethernet_counters = std::to_array<PortCounter>({
    {"carrier_down_count", CounterKind::port_downs},
    {"statistics/rx_crc_errors", CounterKind::port_receive_errors},
});

fs::path port_folder(const Nic& nic, int number) {
  return rdma_devices / nic.rdma_device / "ports" / std::to_string(number);
}

template <class Visitor>
void for_each_counter(const Root& root, const Nic& nic, const NicPort& port, const Visitor& visit) {
  const auto read = [&](const fs::path& folder, const auto& counters) {
    for (const PortCounter& counter : counters) {
      if (const auto count = root.number(folder / counter.file)) visit(counter, *count);
    }
  };
  if (!nic.rdma_device.empty()) read(port_folder(nic, port.number), rdma_counters);
  if (!port.interface.empty()) read(net_interfaces / port.interface, ethernet_counters);
}

// Each read takes the card's firmware a while, so only the first two records are asked for: the product's
// name, and the fields that cannot be changed.
void read_vital_product_data(const Root& root, const std::string& card, Nic& nic) {
  std::size_t offset = 0;
  const auto record = [&](char tag) {
    const fs::path file = pci_folder(card) / "vpd";
    const std::string head = root.read_part(file, offset, 3);
    if (head.size() < 3 || head[0] != tag) return std::string();
    const std::size_t size = static_cast<std::uint8_t>(head[1]) + 256U * static_cast<std::uint8_t>(head[2]);
    return root.read_part(file, std::exchange(offset, offset + 3 + size) + 3,
                          std::min<std::size_t>(size, 512));
  };
  const auto unpadded = [](std::string_view text) {
    return printable(trim(text.substr(0, text.find('\0'))));
  };
  nic.model = unpadded(record('\x82'));
  if (offset == 0) return;
  const std::string fields = record('\x90');
  for (std::string_view rest = fields; rest.size() >= 3;) {
    const std::string value(rest.substr(3, static_cast<std::uint8_t>(rest[2])));
    if (rest.starts_with("SN")) nic.serial = unpadded(value);
    rest.remove_prefix(3 + value.size());
  }
}

// The one below its own switch, or else on its node. NICs that have the same choice take turns.
std::optional<int> nearest_gpu(const Inventory& inventory, const Nic& nic) {
  const auto hops = path_to_root(inventory, nic.pci);
  const auto nearness = [&](const Gpu& gpu) {
    const auto is_shared = [&](const Hop& hop) {
      return std::ranges::count(hops, hop.device, &Hop::device) > 0;
    };
    return std::tuple(
        std::ranges::count_if(path_to_root(inventory, gpu.pci), is_shared), gpu.node == nic.node,
        same_socket(inventory, gpu.node.value_or(-1), nic.node.value_or(-1)),
        -std::ranges::count_if(rdma_ports(inventory),
                               [&](const RdmaPort& earlier) { return earlier.nic->gpu == gpu.index; }));
  };
  const auto found = std::ranges::max_element(inventory.gpus, {}, nearness);
  return found != inventory.gpus.end() ? std::optional(found->index) : std::nullopt;
}

bool is_brought_up(const Root& root, const std::string& interface) {
  return (root.number(net_interfaces / interface / "flags").value_or(0) & 1) != 0;
}

NicPort ethernet_port(const Root& root, const std::string& interface, int number) {
  const fs::path folder = net_interfaces / interface;
  NicPort port{.number = number,
               .link_layer = "Ethernet",
               .interface = interface,
               .mac = root.text(folder / "address")};
  if (is_brought_up(root, interface))
    port.state = root.number(folder / "carrier") == 1 ? PortState::active : PortState::down;
  if (const int megabits = root.integer(folder / "speed").value_or(0); megabits > 0)
    port.rate_gbit_s = megabits / 1000.0;
  return port;
}

// The files read "4: ACTIVE", "5: LinkUp" and "400 Gb/sec (4X NDR)".
NicPort rdma_port(const Root& root, const Nic& nic, int number) {
  const fs::path folder = port_folder(nic, number);
  const auto name_in = [&](const char* file) {
    const std::string text = root.text(folder / file);
    return std::string(trim(std::string_view(text).substr(text.find(':') + 1)));
  };
  NicPort port{.number = number,
               .physical_state = name_in("phys_state"),
               .link_layer = root.text(folder / "link_layer")};
  port.interface = root.text(folder / "gid_attrs/ndevs/0");
  if (port.interface.empty()) port.interface = root.text(rdma_devices / nic.rdma_device / "parent");
  // A port that is off may have no addresses.
  const auto known = std::ranges::find(nic.ports, number, &NicPort::number);
  if (port.interface.empty() && known != nic.ports.end()) port.interface = known->interface;
  if (port.link_layer == "Ethernet") port.mac = root.text(net_interfaces / port.interface / "address");

  const std::string state = name_in("state");
  const bool is_off = port.link_layer == "Ethernet" && !is_brought_up(root, port.interface);
  port.state = state == "ACTIVE" ? PortState::active
               : is_off          ? PortState::off
               : state == "DOWN" ? PortState::down
                                 : PortState::initializing;
  // Without a link the rate is a default, and Soft-RoCE makes one up.
  const std::string rate = root.text(folder / "rate");
  if (port.state >= PortState::initializing && nic.rdma != RdmaKind::software && !rate.empty())
    std::from_chars(rate.data(), rate.data() + rate.size(), port.rate_gbit_s.emplace(),
                    std::chars_format::fixed);
  return port;
}

// A virtio interface's device lies one level below the function.
Nic* nic_of(const Root& root, std::vector<Nic>& nics, const fs::path& device) {
  const fs::path folder = root.resolve(device);
  const std::string address =
      folder.filename().string().starts_with("virtio") ? folder.parent_path().filename() : folder.filename();
  const auto found = std::ranges::find(nics, address, &Nic::pci);
  return found != nics.end() && !address.empty() ? &*found : nullptr;
}

void add_rdma_device(const Root& root, const std::string& name, std::vector<Nic>& nics) {
  const fs::path folder = rdma_devices / name;
  const std::string under = root.text(folder / "parent");  // Soft-RoCE's interface
  Nic* nic = nic_of(root, nics, under.empty() ? folder / "device" : net_interfaces / under / "device");
  if (nic == nullptr && under.empty()) return;  // a virtual function, or a bridge to the NVSwitches
  if (nic == nullptr || !nic->rdma_device.empty())
    nic = &nics.emplace_back(Nic{.index = static_cast<int>(nics.size()), .model = "Soft-RoCE"});
  nic->rdma_device = name;
  nic->rdma = !under.empty()                                      ? RdmaKind::software
              : root.text(folder / "node_type").ends_with("RNIC") ? RdmaKind::iwarp
                                                                  : RdmaKind::hardware;
  if (under.empty()) nic->firmware = root.text(folder / "fw_ver");
  nic->ports = transformed(root.numbered(folder / "ports", ""),
                           [&](int number) { return rdma_port(root, *nic, number); });
}

}  // namespace

void survey_nics(const Root& root, Inventory& inventory) {
  auto& nics = inventory.nics = {};
  for (const PciDevice& device : inventory.pci) {
    if (!is_nic(device) || std::ranges::count(inventory.driver.fabric.bridges, device.address) > 0) continue;
    Nic nic{.index = static_cast<int>(nics.size()),
            .pci = device.address,
            .node = device.node,
            .driver = device.driver,
            .link = device.link};
    if (!nics.empty() && card_of(inventory, nics.back()) == card_of(inventory, nic)) {
      std::tie(nic.model, nic.serial) = std::tie(nics.back().model, nics.back().serial);
    } else {
      read_vital_product_data(root, device.address, nic);
    }
    if (nic.model.empty()) nic.model = fmt::format("{}:{}", device.vendor_id, device.device_id);
    nics.push_back(std::move(nic));
  }
  for (const auto& interface : root.list(net_interfaces)) {
    if (Nic* nic = nic_of(root, nics, net_interfaces / interface / "device"))
      nic->ports.push_back(ethernet_port(root, interface, static_cast<int>(nic->ports.size()) + 1));
  }
  for (const auto& name : root.list(rdma_devices)) add_rdma_device(root, name, nics);
  for (Nic& nic : nics) {
    if (!nic.pci.empty()) nic.gpu = nearest_gpu(inventory, nic);
    for (NicPort& port : nic.ports) {
      for_each_counter(root, nic, port, [&](const PortCounter& counter, std::uint64_t count) {
        port.counters[fs::path(counter.file).filename()] = count;
      });
    }
  }
}

// The RDMA device and its interface may count the same event, so the larger stands.
std::vector<Counter> read_port_counters(const Root& root, const RdmaPort& port) {
  std::map<CounterKind, std::uint64_t> counts;
  for_each_counter(root, *port.nic, *port.port, [&](const PortCounter& counter, std::uint64_t count) {
    std::uint64_t& held = counts[counter.kind];
    held = counter.kind == CounterKind::port_integrity_errors ? held + count : std::max(held, count);
  });
  return transformed(counts,
                     [&](const auto& entry) { return Counter{entry.first, port.name, entry.second}; });
}

}  // namespace lanecheck
