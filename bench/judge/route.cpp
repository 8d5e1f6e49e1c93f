#include "judge/route.hpp"

#include <algorithm>

#include "core/topology.hpp"
#include "judge/parts.hpp"

namespace lanecheck::judging {

std::vector<Suspect> route_of(const Inventory& inventory, const Links& links, const Figure& figure) {
  std::vector<Suspect> route;
  const auto add_uplinks = [&](const std::string& address) {
    for (const auto* link : links.path(address).links) {
      if (link->is_uplink()) route.push_back({SuspectKind::uplink, link->address()});
    }
  };

  for (const int index : figure.cell().gpus) {
    const Gpu* gpu = find_gpu(inventory, index);
    if (gpu == nullptr) continue;
    if (figure.test->family == Family::gpu_local) return {{SuspectKind::gpu_memory, gpu->pci}};
    route.push_back({figure.over_nvlink() ? SuspectKind::nvlink : SuspectKind::gpu, gpu->pci});
    if (!figure.over_nvlink()) add_uplinks(gpu->pci);
  }
  if (figure.gpu != nullptr) {
    route.push_back({SuspectKind::every_gpu, ""});
  } else if (figure.from_node) {
    route.push_back({SuspectKind::cpus, node_name(*figure.from_node)});
  }

  if (const Target* target = figure.target) {
    if (target->devices.size() != 1 || target->nodes.size() > 1)
      route.push_back({SuspectKind::memory, target->name});
    for (const auto& address : target->devices) {
      route.push_back({SuspectKind::expander, address});
      add_uplinks(address);
    }
    if (figure.locality == Locality::remote && figure.from_node && target->near_node) {
      route.push_back({SuspectKind::socket_link,
                       socket_link_part(inventory, *figure.from_node, *target->near_node).ids[0]});
    }
  }
  std::ranges::sort(route);
  route.erase(std::ranges::unique(route).begin(), route.end());
  return route;
}

}  // namespace lanecheck::judging
