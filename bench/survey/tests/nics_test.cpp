#include <catch2/catch_test_macros.hpp>

#include "survey/readers.hpp"
#include "survey/tests/fake_sysfs.hpp"

namespace lanecheck {
namespace {

// A card with an InfiniBand and an Ethernet function below the GPUs' switch, and an ordinary port.
struct NetworkedSysfs : testing::FakeSysfs {
  NetworkedSysfs() {
    add_card("0000:12:02.0", testing::uplink, "0x1000", "0x060400");
    const fs::path first = add_card("0000:15:00.0", "0000:12:02.0", "0x15b3", "0x020700");
    const fs::path second = add_card("0000:15:00.1", "0000:12:02.0", "0x15b3", "0x020000");
    using namespace std::string_literals;
    write(first / "vpd", "\x82\x0c\0ConnectX-7  \x90\x15\0PN\x04MCX7SN\x0bMT2301X0001\x78"s);
    add_rdma("mlx5_0", first, "InfiniBand", "4: ACTIVE", "400 Gb/sec (4X NDR)");
    add_rdma("mlx5_1", second, "Ethernet", "1: DOWN", "40 Gb/sec (4X QDR)");
    add_interface("eth0", second, "b8:3f:d2:00:00:01");
    add_interface("eth1", add_card("0000:20:00.0", "", "0x8086", "0x020000"), "52:54:00:00:00:01");
    write("sys/class/net/eth1/carrier", "1\n");
    write("sys/class/net/eth1/speed", "1000\n");
  }

  void add_rdma(const std::string& name, const fs::path& device, const char* layer, const char* state,
                const char* rate) const {
    const fs::path folder = "sys/class/infiniband/" + name;
    if (!device.empty()) link(folder / "device", "../../../.." / device);
    write(folder / "fw_ver", "28.39.1002\n");
    write(folder / "node_type", "1: CA\n");
    write(folder / "ports/1/link_layer", layer);
    write(folder / "ports/1/state", state);
    write(folder / "ports/1/phys_state", "5: LinkUp\n");
    write(folder / "ports/1/rate", rate);
    write(folder / "ports/1/counters/symbol_error", "3\n");
    write(folder / "ports/1/counters/link_downed", "1\n");
  }

  void add_interface(const std::string& name, const fs::path& device, const char* mac) const {
    const fs::path folder = "sys/class/net/" + name;
    link(folder / "device", "../../../.." / device);
    write(folder / "address", mac);
    write(folder / "flags", "0x1003\n");
    write(folder / "carrier_down_count", "2\n");
  }
};

}  // namespace

TEST_CASE("a NIC is surveyed with its product data, its place and its ports") {
  const NetworkedSysfs machine;
  const Inventory inventory = machine.survey();
  REQUIRE(inventory.nics.size() == 3);
  const Nic& nic = inventory.nics[0];
  CHECK(std::tie(nic.model, nic.serial, nic.firmware, nic.rdma_device) ==
        std::tuple("ConnectX-7", "MT2301X0001", "28.39.1002", "mlx5_0"));
  CHECK((nic.node == 1 && nic.gpu == 0 && nic.link.value().width == 16));
  CHECK((nic.ports.at(0).state == PortState::active && nic.ports[0].rate_gbit_s == 400 &&
         nic.ports[0].physical_state == "LinkUp"));
  CHECK(nic.ports[0].counters.at("symbol_error") == 3);

  const Nic& twin = inventory.nics[1];
  CHECK((twin.serial == nic.serial && twin.gpu == 1));
  CHECK((twin.ports.at(0).state == PortState::down && !twin.ports[0].rate_gbit_s &&
         twin.ports[0].mac == "b8:3f:d2:00:00:01"));

  const Nic& ordinary = inventory.nics[2];
  CHECK((ordinary.rdma == RdmaKind::none && ordinary.model == "8086:2330" &&
         ordinary.ports.at(0).rate_gbit_s == 1));

  std::string downs;
  for (const Counter& counter : read_health(Root(machine.path()), nullptr, inventory).counters)
    downs +=
        counter.kind == CounterKind::port_downs ? fmt::format("{}={} ", counter.part, counter.count) : "";
  CHECK(downs == "nic0=1 nic1=2 ");
}

TEST_CASE("Soft-RoCE belongs to the port under it, and iWARP is no port to test") {
  const NetworkedSysfs machine;
  machine.add_rdma("rxe0", "", "Ethernet", "4: ACTIVE", "2.5 Gb/sec (1X SDR)");
  machine.write("sys/class/infiniband/rxe0/parent", "eth1\n");
  machine.write("sys/class/infiniband/mlx5_1/node_type", "4: RNIC\n");
  const Inventory inventory = machine.survey();
  const auto ports = rdma_ports(inventory);
  REQUIRE(ports.size() == 2);
  CHECK((ports[1].name == "nic2" && ports[1].is_software() && ports[1].is_active()));
  CHECK((ports[1].port->interface == "eth1" && !ports[1].port->rate_gbit_s));
}

}  // namespace lanecheck
