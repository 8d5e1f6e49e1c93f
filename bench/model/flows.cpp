#include "model/flows.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/topology.hpp"

namespace lanecheck::model {
namespace {

constexpr double no_limit = std::numeric_limits<double>::infinity();
constexpr double dram_ns = 115;
constexpr double socket_hop_ns = 75;
constexpr double in_flight_bytes = 1100;  // of one core: with the latency, this bounds its bandwidth
constexpr double unlisted_dram_gb_s = 307;

// Of a pipe with a lane each way, under traffic of which this share goes one way.
double both_ways(double reading, double writing, double reads) {
  return std::min(reads > 0 ? reading / reads : no_limit, reads < 1 ? writing / (1 - reads) : no_limit);
}

struct Resource {
  double capacity = 0;
  std::vector<std::size_t> users;
};

// Every flow grows at the same pace until something that it uses is full.
std::vector<double> share_fairly(std::size_t flows, const std::map<std::string, Resource>& resources) {
  std::vector<double> rates(flows, 0);
  for (std::size_t round = 0; round < flows; ++round) {
    const Resource* fullest = nullptr;
    double least = no_limit;
    for (const auto& [name, resource] : resources) {
      double left = resource.capacity;
      double growing = 0;
      for (const auto user : resource.users) {
        left -= rates[user];
        growing += rates[user] == 0 ? 1 : 0;
      }
      if (growing == 0 || left / growing >= least) continue;
      least = left / growing;
      fullest = &resource;
    }
    if (fullest == nullptr) break;
    for (const auto user : fullest->users) {
      if (rates[user] == 0) rates[user] = least;
    }
  }
  return rates;
}

}  // namespace

Flows::Flows(const Server& server) : server_(server) {
  for (const auto& [address, link] : server.links) {
    auto& above = above_[address];
    for (const Hop& hop : path_to_root(server.inventory, address)) above.push_back(hop.device->address);
    const PciDevice* device = find_pci(server.inventory, address);
    payload_[address] = device != nullptr ? device->max_payload.value_or(256) : 256;
  }
}

double Flows::link_rate(const std::string& address, bool toward_host) const {
  const LinkPhysics& link = server_.links.at(address);
  const double encoding = link.speed_gts < 8 ? 8.0 / 10 : 128.0 / 130;
  const double payload = payload_.at(address);
  return link.speed_gts * link.width * encoding / 8 * payload / (payload + (toward_host ? 24 : 20)) *
         link.efficiency;
}

double Flows::path_rate(const std::string& address, bool toward_host) const {
  double rate = no_limit;
  for (const auto& link : links_above(address)) rate = std::min(rate, link_rate(link, toward_host));
  return rate;
}

double Flows::dram_rate(int node, double reads) const {
  double peak = server_.inventory.dimms.empty() ? unlisted_dram_gb_s : 0;
  for (const auto& dimm : server_.inventory.dimms) {
    if (dimm.socket == node && dimm.bytes > 0) peak += dimm.speed_mts * 8.0 / 1000;
  }
  return peak * server_.dram_efficiency.at(node) * std::lerp(0.82, 1, reads);
}

double Flows::expander_rate(const std::vector<std::string>& devices, double reads) const {
  double slowest = no_limit;
  for (const auto& address : devices) {
    const ExpanderPhysics& expander = server_.expanders.at(address);
    const double wire = path_rate(address, true) * 0.85;
    const double inside = both_ways(expander.read_gb_s, expander.write_gb_s, reads);
    slowest = std::min({slowest, both_ways(wire, wire, reads), inside, 1.35 * expander.read_gb_s});
  }
  return devices.empty() ? ExpanderPhysics{}.read_gb_s : slowest * static_cast<double>(devices.size());
}

double Flows::memory_rate(const Target& target, double reads) const {
  if (target.kind == MemoryKind::dram) return dram_rate(target.nodes.at(0), reads);
  if (target.weights.empty()) return expander_rate(target.devices, reads);
  const double on_dram = static_cast<double>(target.weights[0]) / (target.weights[0] + target.weights[1]);
  return both_ways(dram_rate(target.nodes[0], reads), expander_rate(target.devices, reads), on_dram);
}

bool Flows::is_remote(int node, const Target& target) const {
  return !same_socket(server_.inventory, node, target.near_node.value_or(node));
}

double Flows::memory_rate_from(int node, const Target& target, double reads) const {
  const double rate = memory_rate(target, reads);
  if (!is_remote(node, target)) return rate;
  // Snoops and acknowledgements go the other way, so mixed traffic gains little from the second direction.
  const double socket_link = server_.socket_link_gb_s * (reads > 0 && reads < 1 ? 1.1 : 1);
  return std::min(rate * 0.97, socket_link);
}

int Flows::home_of(int gpu) const { return home_node(server_.inventory, gpu_of(gpu)).value_or(0); }

double Flows::gpu_copy(int gpu, const Target& target, bool by_kernel, double reads) const {
  const GpuPhysics& physics = physics_of(gpu);
  const double reading = by_kernel ? physics.sm_h2d : physics.ce_h2d;
  const double writing = by_kernel ? physics.sm_d2h : physics.ce_d2h;
  return std::min(path_rate(gpu_of(gpu).pci, reads == 0) * (reads > 0 ? reading : writing),
                  memory_rate_from(home_of(gpu), target, reads));
}

std::pair<double, double> Flows::gpu_duplex(int gpu, const Target& target, bool by_kernel) const {
  const double h2d = gpu_copy(gpu, target, by_kernel, 1) * physics_of(gpu).duplex_h2d;
  const double d2h = gpu_copy(gpu, target, by_kernel, 0) * physics_of(gpu).duplex_d2h;
  const double fits = std::min(1.0, memory_rate_from(home_of(gpu), target, 0.5) / (h2d + d2h));
  return {h2d * fits, d2h * fits};
}

std::vector<double> Flows::gpus_together(const Job& job, double reads) const {
  std::map<std::string, Resource> resources;
  for (std::size_t seat = 0; seat < job.cell.gpus.size(); ++seat) {
    const auto use = [&](const std::string& name, double capacity) {
      resources[name].capacity = capacity;
      resources[name].users.push_back(seat);
    };
    const int gpu = job.cell.gpus[seat];
    const Target& target = job.memories[seat];
    use(gpu_name(gpu), gpu_copy(gpu, target, false, reads));
    use(target.name, memory_rate(target, reads));
    for (const auto& link : links_above(gpu_of(gpu).pci)) {
      use(link, link_rate(link, reads == 0) * 0.965 * server_.links.at(link).efficiency_shared);
    }
    if (is_remote(home_of(gpu), target)) use("into " + node_name(home_of(gpu)), server_.socket_link_gb_s);
  }
  return share_fairly(job.cell.gpus.size(), resources);
}

double Flows::gpu_local(int gpu) const {
  return gpu_of(gpu).memory_peak_gb_s.value_or(3352) / 2 * physics_of(gpu).local;
}

double Flows::peer_copy(int gpu, int peer, bool over_nvlink) const {
  const auto end = [&](int index) {
    if (!over_nvlink) {
      double rate = no_limit;
      for (const auto& link : links_above(gpu_of(index).pci)) {
        // Below one switch they do not use its uplink.
        if (std::ranges::count(links_above(gpu_of(index == gpu ? peer : gpu).pci), link) == 0)
          rate = std::min(rate, link_rate(link, true));
      }
      return rate * physics_of(index).ce_d2h;
    }
    double rate = 0;
    for (const auto& link : gpu_of(index).nvlinks) rate += link.up ? link.gb_s.value_or(25) : 0;
    return rate * physics_of(index).nvlink;
  };
  const bool crosses_sockets = !over_nvlink && home_of(gpu) != home_of(peer);
  return std::min({end(gpu), end(peer), crosses_sockets ? server_.socket_link_gb_s / 4 : no_limit});
}

std::vector<double> Flows::peers_together(const Job& job, bool over_nvlink) const {
  std::map<std::string, Resource> resources;
  for (std::size_t i = 0; i < job.pairs.size(); ++i) {
    const auto use = [&](const std::string& name, double capacity) {
      resources[name].capacity = capacity;
      resources[name].users.push_back(i);
    };
    const int from = job.cell.gpus.at(job.pairs[i].from);
    const int to = job.cell.gpus.at(job.pairs[i].to);
    use(flow_name(from, to), peer_copy(from, to, over_nvlink));
    for (const auto& [gpu, other, way] : {std::tuple(from, to, "out of "), {to, from, "into "}}) {
      if (over_nvlink) use(way + gpu_name(gpu), 0.95 * peer_copy(gpu, gpu, true));
      for (const auto& link : over_nvlink ? std::vector<std::string>() : links_above(gpu_of(gpu).pci)) {
        if (std::ranges::count(links_above(gpu_of(other).pci), link) == 0)
          use(way + link, link_rate(link, true) * 0.85 * server_.links.at(link).efficiency_shared);
      }
    }
    if (!over_nvlink && home_of(from) != home_of(to))
      use("out of " + node_name(home_of(from)), server_.socket_link_gb_s / 4);
  }
  return share_fairly(job.pairs.size(), resources);
}

double Flows::rdma(const Nic& nic, const Job& job, double reads) const {
  const NicPhysics& physics = server_.nics.at(static_cast<std::size_t>(nic.index));
  const double wire = nic.ports.at(0).rate_gbit_s.value_or(0) / 8 * 0.975;
  double rate = std::min(wire * physics.efficiency, path_rate(nic.pci, true) * 0.88);
  if (!job.cell.far_memory.empty()) rate = std::min(rate, wire * physics.cable);
  if (job.cell.far_memory.starts_with("dax")) rate = std::min(rate, expander_rate({}, reads));
  for (const Target& target : job.memories)
    rate = std::min(rate, memory_rate_from(nic.node.value_or(0), target, reads));
  for (const auto& gpu : job.gpu_addresses) rate = std::min(rate, path_rate(gpu, true) * 0.85);
  return rate;
}

double Flows::cpu_stream(int node, const Target& target, double threads, double reads) const {
  const double asked = threads * in_flight_bytes / memory_latency(node, target);
  // Queues fill gradually, so the curve has a knee and not a corner.
  return std::pow(std::pow(asked, -6) + std::pow(memory_rate_from(node, target, reads), -6), -1.0 / 6);
}

double Flows::memory_latency(int from_node, const Target& target) const {
  double latency = target.kind == MemoryKind::dram ? dram_ns : ExpanderPhysics{}.latency_ns;
  for (const auto& address : target.devices)
    latency = std::max(latency, server_.expanders.at(address).latency_ns);
  if (!target.weights.empty()) {
    latency =
        (dram_ns * target.weights[0] + latency * target.weights[1]) / (target.weights[0] + target.weights[1]);
  }
  return latency + (is_remote(from_node, target) ? socket_hop_ns : 0);
}

}  // namespace lanecheck::model
