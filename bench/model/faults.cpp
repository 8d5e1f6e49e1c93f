#include "model/faults.hpp"

#include <algorithm>
#include <ranges>

#include "core/topology.hpp"
#include "model/random.hpp"

namespace lanecheck::model {
namespace {

// Both ends show the link as it trained.
void train(Server& server, const std::string& address, double speed_gts, int width) {
  server.links.at(address).speed_gts = speed_gts;
  server.links.at(address).width = width;
  PciDevice& device = pci_device(server, address);
  for (PciDevice* end : {&device, device.parent.empty() ? &device : &pci_device(server, device.parent)}) {
    if (!end->link) continue;
    end->link->speed_gts = std::min(end->link->speed_gts, speed_gts);
    end->link->width = width;
  }
}

void remove_dimms(Server& server, int socket, int count) {
  for (auto& dimm : server.inventory.dimms) {
    if (dimm.socket != socket || dimm.bytes == 0 || count-- <= 0) continue;
    Node& node = server.inventory.nodes.at(static_cast<std::size_t>(socket));
    node.bytes -= dimm.bytes;
    node.available_bytes -= dimm.bytes;
    dimm = {.locator = dimm.locator, .bank = dimm.bank, .socket = dimm.socket, .channel = dimm.channel};
  }
}

struct Pick {
  Pick(const Inventory& inventory, Random random)
      : gpu(random.below(std::max<std::size_t>(inventory.gpus.size(), 1))),
        socket(random.below(static_cast<std::size_t>(inventory.cpu.sockets))),
        expander(
            static_cast<std::size_t>(random.below(std::max<std::size_t>(inventory.cxl.devices.size(), 1)))),
        left(random.between(0.3, 0.76)),
        divisor(2 + 2 * random.below(2)),
        errors_per_second(random.between(100, 500)) {}

  int gpu;
  int socket;
  std::size_t expander;
  double left;  // of the speed that it should have
  int divisor;
  double errors_per_second;
};

void add_count(Server& server, CounterKind kind, const std::string& part, std::uint64_t count) {
  for (Health* health : {&server.health_before, &server.health_after}) {
    std::erase_if(health->counters, [&](const Counter& old) { return old.kind == kind && old.part == part; });
    health->counters.push_back({kind, part, health == &server.health_after ? count : 0});
  }
}

void throttle(GpuPhysics& physics, const char* reason, double left) {
  physics.throttle.emplace_back(reason);
  physics.sm_clock_mhz = static_cast<int>(physics.sm_clock_mhz * left);
  physics.local *= left;
}

void corrupt_peer_copy(Server& server, int from, int to) {
  server.tamper = [id = "gpu.p2p.read/" + gpu_name(from) + "/" + gpu_name(to)](auto& cell, int,
                                                                               auto& measurement) {
    if (cell.id != id) return;
    measurement = no_figure(Status::error, Cause::corrupt, "1 wrong word, the first at offset 0x2f4a80");
    measurement.details[detail::offset] = "0x2f4a80";
  };
}

std::string plant_in_uplink(Server& server, Fault fault, const Pick& pick) {
  if (path_to_root(server.inventory, find_gpu(server.inventory, pick.gpu)->pci).size() < 2) return "";
  std::string uplink = uplink_of(server, pick.gpu);
  LinkPhysics& link = server.links.at(uplink);
  if (fault == Fault::uplink_narrow) train(server, uplink, link.speed_gts, 16 / pick.divisor);
  if (fault == Fault::uplink_slow) link.efficiency = pick.left;
  if (fault == Fault::uplink_congested) link.efficiency_shared = pick.left * 0.66;
  return uplink;
}

std::string plant_in_gpu(Server& server, Fault fault, const Pick& pick) {
  Gpu& gpu = server.inventory.gpus.at(static_cast<std::size_t>(pick.gpu));
  GpuPhysics& physics = server.gpus.at(static_cast<std::size_t>(pick.gpu));
  LinkPhysics& link = server.links.at(gpu.pci);
  switch (fault) {
    case Fault::gpu_narrow_link:
      train(server, gpu.pci, link.speed_gts, 16 / pick.divisor);
      break;
    case Fault::gpu_old_link:
      train(server, gpu.pci, link.speed_gts / pick.divisor, link.width);
      break;
    case Fault::gpu_slow:
      link.efficiency = pick.left;
      break;
    case Fault::gpu_throttled:
      throttle(physics, "thermal", pick.left);
      break;
    case Fault::gpu_memory_slow:
      physics.local *= pick.left;
      break;
    case Fault::gpu_hot:
      // With no sibling, only its own limit shows it.
      physics.hotter_by_c = server.gpus.size() > 1 ? 20 : 28;
      break;
    case Fault::gpu_arithmetic_slow:
      physics.tensor *= pick.left * 0.8;
      break;
    case Fault::gpu_miscalculates:
      physics.miscalculates = true;
      break;
    case Fault::hbm_bad_word:
      physics.has_bad_word = true;
      break;
    case Fault::supply_sagging:
      server.supply_sags = true;
      return "power";
    case Fault::gpu_lost:
      gpu = {.index = pick.gpu,
             .pci = gpu.pci,
             .node = gpu.node,
             .state = GpuState::not_in_driver,
             .state_reason = "the driver does not list it"};
      break;
    case Fault::gpu_ecc:
      add_count(server, CounterKind::ecc_uncorrected, gpu.pci, 2);
      break;
    case Fault::nvlink_down:
    case Fault::nvlink_slow:
      if (nvlinks_up(gpu) == 0) return "";
      if (fault == Fault::nvlink_slow)
        physics.nvlink *= pick.left;
      else
        std::fill_n(gpu.nvlinks.begin(), pick.divisor, NvLink{});
      break;
    case Fault::link_errors:
      link.errors_per_second = pick.errors_per_second;
      break;
    case Fault::peer_corrupt:
      if (server.gpus.size() < 2) return "";
      corrupt_peer_copy(server, pick.gpu, (pick.gpu + 1) % static_cast<int>(server.gpus.size()));
      break;
    default:
      return plant_in_uplink(server, fault, pick);
  }
  return gpu_name(pick.gpu);
}

std::string plant_in_expander(Server& server, Fault fault, const Pick& pick) {
  if (server.expanders.empty()) return "";
  std::string address = server.inventory.cxl.devices.at(pick.expander).pci;
  if (fault == Fault::expander_narrow_link) train(server, address, 32, 8 / pick.divisor);
  if (fault == Fault::expander_poison)
    server.health_after.cxl.at(pick.expander).poison = {{0x2f4a80, 64, "Internal"}};
  if (fault == Fault::expander_slow) {
    server.expanders.at(address).read_gb_s *= pick.left;
    server.expanders.at(address).write_gb_s *= pick.left;
  }
  return address;
}

// In the last, which is the likeliest to have a switch to itself.
std::string plant_in_nic(Server& server, Fault fault, const Pick& pick) {
  if (server.nics.empty() || (fault == Fault::cable_slow && server.rdma.pairs.empty())) return "";
  const Nic& nic = server.inventory.nics.back();
  if (fault == Fault::nic_slow) server.nics.back().efficiency = pick.left;
  if (fault == Fault::cable_slow) server.nics.back().cable = 13.0 / 400;
  if (fault == Fault::port_flapping) add_count(server, CounterKind::port_downs, nic_name(nic.index), 5);
  if (fault != Fault::nic_uplink_narrow) return nic_name(nic.index);
  std::string uplink = path_to_root(server.inventory, nic.pci).at(1).device->address;
  train(server, uplink, server.links.at(uplink).speed_gts, 16 / pick.divisor);
  return uplink;
}

// Its ECC has given up on one word, and counts others.
std::string spoil_dimm(Server& server, int socket) {
  server.nodes_with_bad_words.insert(socket);
  const auto dimms = server.inventory.dimms | std::views::reverse;
  const auto dimm =
      std::ranges::find_if(dimms, [&](const Dimm& it) { return it.socket == socket && it.bytes > 0; });
  if (dimm == dimms.end()) return node_name(socket);
  add_count(server, CounterKind::edac_corrected, dimm->locator, 212);
  return dimm->locator;
}

std::string blemish_gpu(Server& server, Blemish blemish, const Pick& pick) {
  if (server.gpus.empty()) return "";
  Gpu& gpu = server.inventory.gpus.at(static_cast<std::size_t>(pick.gpu));
  GpuPhysics& physics = server.gpus.at(static_cast<std::size_t>(pick.gpu));
  if (blemish == Blemish::few_replays) add_count(server, CounterKind::pcie_replay, gpu.pci, 45);
  if (blemish == Blemish::warm_gpu) throttle(physics, "thermal", 0.98);
  if (blemish == Blemish::power_capped) throttle(physics, "power_cap", 0.98);
  if (blemish == Blemish::low_power_limit) gpu.power_limit_watts = 600;
  if (blemish == Blemish::one_nvlink_down) {
    if (nvlinks_up(gpu) == 0) return "";
    gpu.nvlinks.back() = {};
  }
  return gpu_name(pick.gpu);
}

}  // namespace

std::string plant(Server& server, Fault fault, std::uint64_t seed) {
  const Pick pick(server.inventory, Random(seed));
  switch (fault) {
    case Fault::socket_link_slow:
      server.socket_link_gb_s *= pick.left * 0.4;
      return server.inventory.cpu.sockets > 1 ? "socket0-socket1" : "";
    case Fault::dimms_missing:
      remove_dimms(server, pick.socket, pick.divisor);
      return server.inventory.dimms.empty() ? "" : socket_name(pick.socket);
    case Fault::dimm_bad:
      return spoil_dimm(server, pick.socket);
    case Fault::dram_slow:
      server.dram_efficiency.at(pick.socket) *= pick.left;
      return node_name(pick.socket);
    case Fault::expander_slow:
    case Fault::expander_narrow_link:
    case Fault::expander_poison:
      return plant_in_expander(server, fault, pick);
    case Fault::nic_slow:
    case Fault::port_flapping:
    case Fault::nic_uplink_narrow:
    case Fault::cable_slow:
      return plant_in_nic(server, fault, pick);
    default:
      return server.gpus.empty() ? "" : plant_in_gpu(server, fault, pick);
  }
}

std::string plant(Server& server, Blemish blemish, std::uint64_t seed) {
  const Pick pick(server.inventory, Random(seed));
  if (blemish == Blemish::warm_cpu) {
    add_count(server, CounterKind::cpu_throttle, socket_name(pick.socket), 3);
    return socket_name(pick.socket);
  }
  if (blemish != Blemish::smaller_dimms && blemish != Blemish::slower_dimms &&
      blemish != Blemish::corrected_dram_error)
    return blemish_gpu(server, blemish, pick);

  std::string last;
  for (auto& dimm : server.inventory.dimms) {
    if (dimm.socket != pick.socket || dimm.bytes == 0) continue;
    if (blemish == Blemish::slower_dimms) dimm.speed_mts = 4400;
    if (blemish == Blemish::smaller_dimms)
      server.inventory.nodes.at(static_cast<std::size_t>(pick.socket)).bytes -= dimm.bytes /= 2;
    last = dimm.locator;
  }
  if (last.empty() || blemish != Blemish::corrected_dram_error)
    return last.empty() ? "" : socket_name(pick.socket);
  add_count(server, CounterKind::edac_corrected, last, 1);
  return last;
}

}  // namespace lanecheck::model
