// Network cards, with or without RDMA.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/fields.hpp"
#include "core/pci.hpp"

namespace lanecheck {

// `off`: the system has not brought it up. `initializing`: InfiniBand that no subnet manager has set up.
LANECHECK_ENUM(PortState, off, down, initializing, active)

struct NicPort {
  int number = 1;
  PortState state = PortState::off;
  std::string physical_state;  // LinkUp, Polling, Disabled
  std::string link_layer;      // Ethernet or InfiniBand
  std::optional<double> rate_gbit_s;
  std::string interface;  // eth0
  std::string mac;
  std::map<std::string, std::uint64_t> counters;  // of errors, under the kernel's names
  LANECHECK_FIELDS(number, state, physical_state, link_layer, rate_gbit_s, interface, mac, counters)
};

// `software` is Soft-RoCE, whose speed is the CPU's. lanecheck does not speak iWARP.
LANECHECK_ENUM(RdmaKind, none, hardware, software, iwarp)

// One PCI function. Most cards have one for each port.
struct Nic {
  int index = 0;    // in bus order, whether or not a driver sees it
  std::string pci;  // empty for Soft-RoCE on a virtual interface
  std::optional<int> node;
  std::optional<int> gpu;  // the nearest
  std::string model;
  std::string firmware;
  std::string serial;
  std::string driver;
  std::optional<Link> link;
  RdmaKind rdma = RdmaKind::none;
  std::string rdma_device;  // mlx5_0
  std::vector<NicPort> ports;
  LANECHECK_FIELDS(index, pci, node, gpu, model, firmware, serial, driver, link, rdma, rdma_device, ports)
};

}  // namespace lanecheck
