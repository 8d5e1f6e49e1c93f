#include "model/faults.hpp"

#include <algorithm>

#include "core/topology.hpp"
#include "model/random.hpp"

namespace lanecheck::model {
namespace {

// Both ends show the link as it trained.
void train(Server& server, const std::string& address, double speed_gts, int width) {
  server.links.at(address).speed_gts = speed_gts;
  server.links.at(address).width = width;
  PciDevice& device = pci_device(server, address);
  for (PciDevice* end : {&device, &pci_device(server, device.parent)}) {
    if (!end->link) continue;
    end->link->speed_gts = std::min(end->link->speed_gts, speed_gts);
    end->link->width = width;
  }
}

void remove_dimms(Server& server, int socket, int count) {
  for (auto& dimm : server.inventory.dimms) {
    if (dimm.socket != socket || count-- <= 0) continue;
    Node& node = server.inventory.nodes.at(static_cast<std::size_t>(socket));
    node.bytes -= dimm.bytes;
    node.available_bytes -= dimm.bytes;
    dimm = {.locator = dimm.locator, .bank = dimm.bank, .socket = dimm.socket, .channel = dimm.channel};
  }
}

}  // namespace

std::string plant(Server& server, Fault fault, std::uint64_t seed) {
  Random random(seed);
  Inventory& inventory = server.inventory;
  const int index = random.below(inventory.gpus.size());
  Gpu& gpu = inventory.gpus.at(static_cast<std::size_t>(index));
  GpuPhysics& physics = server.gpus.at(static_cast<std::size_t>(index));
  const int socket = random.below(static_cast<std::size_t>(inventory.cpu.sockets));
  const auto which_expander = static_cast<std::size_t>(random.below(inventory.cxl.devices.size()));
  std::string expander = inventory.cxl.devices.at(which_expander).pci;
  const double speed = server.links.at(gpu.pci).speed_gts;
  const double left = random.between(0.3, 0.76);  // of the speed that it should have
  const int divisor = 2 + 2 * random.below(2);

  switch (fault) {
    case Fault::gpu_narrow_link:
      train(server, gpu.pci, speed, 16 / divisor);
      break;
    case Fault::gpu_old_link:
      train(server, gpu.pci, speed / divisor, 16);
      break;
    case Fault::gpu_slow:
      server.links.at(gpu.pci).efficiency = left;
      break;
    case Fault::gpu_throttled:
      physics.throttle = {"thermal"};
      [[fallthrough]];
    case Fault::gpu_memory_slow:
      physics.local *= left;
      break;
    case Fault::gpu_lost:
      gpu = {.index = index,
             .pci = gpu.pci,
             .node = gpu.node,
             .state = GpuState::not_in_driver,
             .state_reason = "the driver does not list it"};
      break;
    case Fault::gpu_ecc:
      for (auto& counter : server.health_after.counters) {
        if (counter.kind == CounterKind::ecc_uncorrected && counter.part == gpu.pci) counter.count += 2;
      }
      break;
    case Fault::nvlink_down:
      std::fill_n(gpu.nvlinks.begin(), divisor, NvLink{});
      break;
    case Fault::nvlink_slow:
      physics.nvlink *= left;
      break;
    case Fault::uplink_narrow:
      train(server, uplink_of(server, index), speed, 16 / divisor);
      return uplink_of(server, index);
    case Fault::uplink_slow:
      server.links.at(uplink_of(server, index)).efficiency = left;
      return uplink_of(server, index);
    case Fault::uplink_congested:
      server.links.at(uplink_of(server, index)).efficiency_shared = left * 0.66;
      return uplink_of(server, index);
    case Fault::link_errors:
      server.links.at(gpu.pci).errors_per_second = random.between(1, 500);
      break;
    case Fault::socket_link_slow:
      server.socket_link_gb_s *= left * 0.4;
      return "socket0-socket1";
    case Fault::dimms_missing:
      remove_dimms(server, socket, divisor);
      return "socket" + std::to_string(socket);
    case Fault::dram_slow:
      server.dram_efficiency.at(socket) *= left;
      return node_name(socket);
    case Fault::expander_slow:
      server.expanders.at(expander).read_gb_s *= left;
      server.expanders.at(expander).write_gb_s *= left;
      return expander;
    case Fault::expander_narrow_link:
      train(server, expander, 32, 8 / divisor);
      return expander;
    case Fault::expander_poison:
      server.health_after.cxl.at(which_expander).poison = {
          {random.next() % (64 * GiB) / 64 * 64, 64, "Internal"}};
      return expander;
    case Fault::peer_corrupt: {
      const auto next = (index + 1) % static_cast<int>(inventory.gpus.size());
      server.tamper = [id = "gpu.p2p.read/" + gpu_name(index) + "/" + gpu_name(next)](auto& cell, int,
                                                                                      auto& measurement) {
        if (cell.id != id) return;
        measurement = no_figure(Status::error, Cause::corrupt, "1 wrong word, the first at offset 0x2f4a80");
        measurement.details["offset"] = "0x2f4a80";
      };
      break;
    }
  }
  return gpu_name(index);
}

}  // namespace lanecheck::model
