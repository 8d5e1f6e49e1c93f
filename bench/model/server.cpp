#include "model/server.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <stdexcept>

#include <utility>
#include "core/topology.hpp"

namespace lanecheck::model {
namespace {

constexpr int cores_per_socket = 56;
constexpr int nvlinks_per_gpu = 18;
constexpr Bytes dimm_bytes = 64 * GiB;
constexpr Bytes expander_bytes = 128 * GiB;
constexpr Advertised expander_advertised{20, 17, 240, 240};

class Builder {
 public:
  explicit Builder(const Design& design) : design_(design) {}

  Server build() {
    describe_system();
    for (int socket = 0; socket < design_.sockets; ++socket) add_socket(socket);
    for (int index = 0; index < design_.gpus; ++index) add_gpu(index);
    add_nvlinks();
    for (int index = 0; index < design_.nics; ++index) add_nic(index);
    for (int index = 0; index < design_.expanders; ++index) add_expander(index);
    for (int socket = 0; socket < design_.sockets; ++socket) online_expanders(socket);
    set_distances();
    start_counters();
    return std::move(server_);
  }

 private:
  void describe_system() {
    inventory_.system = {.vendor = "Model Systems",
                         .product = design_.virtual_machine ? "MS-VM" : fmt::format("MS-{}G", design_.gpus),
                         .serial = fmt::format("MODEL{:05}", design_.unit),
                         .board = "MB-1",
                         .bios_vendor = "Model Systems",
                         .bios_version = "2.4.1",
                         .bios_date = "03/02/2026",
                         .virtual_machine = design_.virtual_machine};
    const int cores = design_.sockets * cores_each();
    inventory_.cpu = {
        "Model Xeon Platinum 8480", "0x2b000603", design_.sockets, cores, cores, 2 * MiB, 105 * MiB};
    inventory_.configuration = {.kernel = "6.12.107",
                                .command_line = "memhp_default_state=offline iommu=pt numa_balancing=disable",
                                .smt = false,
                                .turbo = true,
                                .cpufreq_driver = "intel_pstate",
                                .governor = "performance",
                                .idle_states = {"POLL", "C1", "C1E", "C6"},
                                .numa_balancing = false,
                                .iommu = "passthrough",
                                .transparent_huge_pages = "madvise",
                                .aspm_policy = "default",
                                .secure_boot = false,
                                .mitigations = {{"spectre_v2", "Mitigation: Enhanced IBRS"}}};
    if (design_.gpus > 0) inventory_.driver = {.state = DriverState::loaded, .version = "550.163.01"};
  }

  // Any other design is made of cards, and its switch of no known board.
  bool is_hgx() const { return design_.gpus == 8 && design_.nvswitch && design_.nvlinks == nvlinks_per_gpu; }
  int cores_each() const { return design_.virtual_machine ? 16 : cores_per_socket; }

  void add_socket(int socket) {
    Node node{.id = socket, .socket = socket, .kind = MemoryKind::dram, .kind_evidence = "has CPUs"};
    node.cpus.resize(static_cast<std::size_t>(cores_each()));
    std::iota(node.cpus.begin(), node.cpus.end(), socket * cores_each());
    node.cores = node.cpus;
    node.bytes = static_cast<Bytes>(design_.channels) * (dimm_bytes - GiB);
    node.available_bytes = node.bytes - 4 * GiB;
    node.cache_bytes = inventory_.cpu.l3_bytes + node.cpus.size() * inventory_.cpu.l2_bytes;
    inventory_.nodes.push_back(node);
    server_.dram_efficiency[socket] = 0.85;

    for (int channel = 0; channel < design_.channels && !design_.virtual_machine; ++channel) {
      const auto letter = static_cast<char>('A' + channel);
      inventory_.dimms.push_back({fmt::format("CPU{}_DIMM_{}1", socket, letter),
                                  fmt::format("NODE {}", socket), socket, std::string(1, letter), dimm_bytes,
                                  "DDR5", 4800, 4800, "Model Memory", "MM64G-4800",
                                  fmt::format("{:05}{}{}", design_.unit, socket, letter), MemoryKind::dram});
    }
  }

  // On a bus of its own. `slot` also goes into SMBIOS.
  std::string add_device(PciRole role, const std::string& parent, int socket, double speed, int width,
                         const std::string& slot = "") {
    const bool is_bridge = role != PciRole::endpoint;
    std::string address = fmt::format("0000:{:02x}:00.0", bus_++);
    inventory_.pci.push_back({.address = address,
                              .parent = parent,
                              .vendor_id = role == PciRole::root_port ? "8086" : "1000",
                              .device_id = role == PciRole::root_port ? "352a" : "c030",
                              .class_code = "0604",
                              .role = role,
                              .node = socket,
                              .driver = is_bridge ? "pcieport" : "",
                              .slot = slot,
                              .link = Link{speed, width, speed, width},
                              .max_payload = 256,
                              .max_payload_supported = is_bridge ? 512 : 256,
                              .max_read_request = 512,
                              .acs_redirect = is_bridge ? std::optional(false) : std::nullopt,
                              .aer_observable = !design_.virtual_machine});
    if (role == PciRole::endpoint || role == PciRole::switch_upstream)
      server_.links[address] = {speed, width};
    if (!slot.empty()) inventory_.slots.push_back({slot, address, width, true});
    return address;
  }

  PciDevice& identify_last(const char* vendor, const char* device, const char* class_code,
                           const char* driver) {
    PciDevice& last = inventory_.pci.back();
    std::tie(last.vendor_id, last.device_id, last.class_code, last.driver) =
        std::tie(vendor, device, class_code, driver);
    return last;
  }

  std::string add_port_for_gpu(int index, int socket) {
    const double speed = design_.gpu_speed_gts;
    if (design_.virtual_machine) return "";
    if (design_.gpus_per_switch == 0) return add_device(PciRole::root_port, "", socket, speed, 16);
    if (index % design_.gpus_per_switch == 0) {
      switch_ = add_device(PciRole::switch_upstream, add_device(PciRole::root_port, "", socket, speed, 16),
                           socket, speed, 16);
    }
    return add_device(PciRole::switch_downstream, switch_, socket, speed, 16);
  }

  void add_gpu(int index) {
    const int first_of_switch = index - index % std::max(design_.gpus_per_switch, 1);
    const int socket = first_of_switch * design_.sockets / design_.gpus;
    const std::string port = add_port_for_gpu(index, socket);
    const std::string slot = design_.virtual_machine ? "" : fmt::format("Slot {}", index + 1);
    const std::string address = add_device(PciRole::endpoint, port, socket, design_.gpu_speed_gts, 16, slot);
    PciDevice& device = identify_last("10de", "2330", "0302", "nvidia");
    if (device.link) device.link->speed_gts = 2.5;
    if (design_.virtual_machine) device.node.reset();
    inventory_.gpus.push_back({.index = index,
                               .pci = address,
                               .node = device.node,
                               .state = GpuState::ready,
                               .model = is_hgx() ? "NVIDIA H100 80GB HBM3" : "NVIDIA H100 NVL",
                               .uuid = fmt::format("GPU-model-{:05}-{}", design_.unit, index),
                               .serial = fmt::format("165{:05}{:02}", design_.unit, index),
                               .vbios = "96.00.74.00.01",
                               .memory_bytes = 81559 * MiB,
                               .memory_peak_gb_s = 3352,
                               .power_limit_watts = 700,
                               .default_power_limit_watts = 700,
                               .slowdown_temperature_c = 89,
                               .ecc_enabled = true});
    server_.gpus.emplace_back();
  }

  void add_nvlinks() {
    std::vector<std::string> switches;
    while (design_.nvswitch && design_.gpus > 1 && switches.size() < (is_hgx() ? 4U : 1U)) {
      switches.push_back(add_device(PciRole::endpoint, "", 0, 8, 2));
      identify_last("10de", is_hgx() ? "22a3" : "ffff", "0680", "nvidia-nvswitch");
    }
    for (auto& gpu : inventory_.gpus) {
      const Gpu* partner = find_gpu(inventory_, gpu.index % 2 == 0 ? gpu.index + 1 : gpu.index - 1);
      const auto peers = switches.empty() && partner != nullptr ? std::vector{partner->pci} : switches;
      gpu.nvlinks.resize(nvlinks_per_gpu);
      for (std::size_t link = 0; !peers.empty() && std::cmp_less(link, design_.nvlinks); ++link)
        gpu.nvlinks[link] = {true, peers[link % peers.size()], 25};
    }
  }

  void add_nic(int index) {
    const double speed = design_.gpu_speed_gts;
    const Gpu* gpu = find_gpu(inventory_, index * design_.gpus_per_switch);
    const bool beside_gpus = gpu != nullptr && design_.gpus_per_switch > 0 && !design_.virtual_machine;
    const int socket = beside_gpus ? gpu->node.value_or(0) : index % design_.sockets;
    const std::string uplink =
        beside_gpus ? uplink_of(server_, gpu->index)
                    : add_device(PciRole::switch_upstream,
                                 add_device(PciRole::root_port, "", socket, speed, 16), socket, speed, 16);
    const std::string address =
        add_device(PciRole::endpoint, add_device(PciRole::switch_downstream, uplink, socket, speed, 16),
                   socket, speed, 16, fmt::format("Slot {}", index + 21));
    const PciDevice& device = identify_last("15b3", "1021", "0200", "mlx5_core");
    if (!beside_gpus) gpu = find_gpu(inventory_, 0);
    const auto mac = [&](int machine) { return fmt::format("02:00:00:00:{:02x}:{:02x}", machine, index); };
    inventory_.nics.push_back({.index = index,
                               .pci = address,
                               .node = socket,
                               .gpu = gpu != nullptr ? std::optional(gpu->index) : std::nullopt,
                               .model = "Model ConnectX-7",
                               .firmware = "28.39.1002",
                               .serial = fmt::format("MT{:05}{:02}", design_.unit, index),
                               .driver = device.driver,
                               .link = device.link,
                               .rdma = RdmaKind::hardware,
                               .rdma_device = fmt::format("mlx5_{}", index),
                               .ports = {{1, PortState::active, "LinkUp", "Ethernet", 12.5 * speed,
                                          fmt::format("eth{}", index), mac(1)}}});
    server_.nics.emplace_back();
    server_.health_before.counters.push_back({CounterKind::port_downs, nic_name(index), 0});
    server_.rdma.enable = true;
    if (!design_.has_partner) return;
    server_.rdma.pairs.push_back(mac(1) + " -> " + mac(2));
    server_.rdma.key = "model";
  }

  void add_expander(int index) {
    const int socket = index * design_.sockets / design_.expanders;
    const std::string slot = fmt::format("E3.S {}", index + 1);
    const std::string port = add_device(PciRole::root_port, "", socket, 32, 8);
    const std::string address = add_device(PciRole::endpoint, port, socket, 32, 8, slot);
    identify_last("1b00", "c001", "0502", "cxl_pci");
    inventory_.cxl.devices.push_back(
        {.pci = address,
         .memdev = fmt::format("mem{}", index),
         .serial = fmt::format("{:#x}", design_.unit * 256 + static_cast<unsigned>(index)),
         .firmware = "1.2.7",
         .slot = slot,
         .host_bridge = port,
         .near_node = socket,
         .volatile_bytes = expander_bytes,
         .mapped_bytes = expander_bytes});
    server_.expanders[address] = {};
    server_.health_before.cxl.push_back(
        {address, 44, 1, 0, 0, {}, std::vector<CxlPoison>{}, std::vector<CxlEvent>{}});
  }

  // A socket's expanders end up in one interleaved region, which is one node.
  void online_expanders(int socket) {
    std::vector<std::string> devices;
    for (const auto& device : inventory_.cxl.devices) {
      if (device.near_node == socket) devices.push_back(device.pci);
    }
    if (devices.empty()) return;
    const int id = static_cast<int>(inventory_.nodes.size());
    const AddressRange range{static_cast<Bytes>(4 + socket) * TiB, expander_bytes * devices.size()};
    const std::string region = fmt::format("region{}", socket);
    const std::string decoder = fmt::format("decoder0.{}", socket);
    inventory_.nodes[static_cast<std::size_t>(socket)].interleave_weight = 8;
    inventory_.nodes.push_back({.id = id,
                                .bytes = range.bytes,
                                .available_bytes = range.bytes,
                                .kind = MemoryKind::cxl,
                                .kind_evidence = region,
                                .advertised = expander_advertised,
                                .interleave_weight = 1,
                                .devices = devices});
    near_socket_[id] = socket;
    inventory_.cxl.windows.push_back({decoder, range.address, TiB, TiB - range.bytes, true, 256});
    inventory_.cxl.regions.push_back(
        {region, decoder, range.address, range.bytes, false, true, 256, devices, id, expander_advertised});
    inventory_.dax.push_back({.name = fmt::format("dax{}.0", socket),
                              .mode = DaxMode::system_ram,
                              .kind = MemoryKind::cxl,
                              .region = region,
                              .devices = devices,
                              .ranges = {range},
                              .bytes = range.bytes,
                              .alignment = 2 * MiB,
                              .online_bytes = range.bytes,
                              .target_node = id,
                              .near_node = socket,
                              .advertised = expander_advertised});
    CapacityAccount& account = inventory_.cxl.capacity;
    account.advertised_bytes = account.mapped_bytes = account.online_bytes += range.bytes;
  }

  void set_distances() {
    const auto socket = [&](const Node& node) { return node.socket.value_or(near_socket_[node.id]); };
    for (auto& from : inventory_.nodes) {
      for (const auto& to : inventory_.nodes) {
        const int through_cxl = from.cpus.empty() || to.cpus.empty() ? 4 : 0;
        from.distances.push_back(from.id == to.id ? 10
                                                  : (socket(from) == socket(to) ? 10 : 21) + through_cxl);
      }
    }
  }

  void start_counters() {
    Health& health = server_.health_before;
    health.xids.emplace();
    for (const auto& device : inventory_.pci) {
      if (device.aer_observable) health.counters.push_back({CounterKind::aer_correctable, device.address, 0});
    }
    for (const auto& gpu : inventory_.gpus)
      health.counters.push_back({CounterKind::ecc_uncorrected, gpu.pci, 0});
    for (const auto& dimm : inventory_.dimms)
      health.counters.push_back({CounterKind::edac_corrected, dimm.locator, 0});
    server_.health_after = health;
  }

  const Design& design_;
  Server server_;
  Inventory& inventory_ = server_.inventory;
  int bus_ = 0x15;
  std::string switch_;
  std::map<int, int> near_socket_;
};

}  // namespace

Server build_server(const Design& design) { return Builder(design).build(); }

PciDevice& pci_device(Server& server, const std::string& address) {
  const auto found = std::ranges::find(server.inventory.pci, address, &PciDevice::address);
  if (found == server.inventory.pci.end()) throw std::out_of_range("the model has no device " + address);
  return *found;
}

std::string uplink_of(const Server& server, int gpu) {
  const auto& address = server.inventory.gpus.at(static_cast<std::size_t>(gpu)).pci;
  return path_to_root(server.inventory, address).at(1).device->address;
}

}  // namespace lanecheck::model
