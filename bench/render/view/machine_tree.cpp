#include "render/view/machine_tree.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "core/parts.hpp"
#include "core/text.hpp"
#include "core/topology.hpp"
#include "render/view/catalog.hpp"

namespace lanecheck {
namespace {

constexpr std::size_t deepest_path = 6;

class TreeBuilder {
 public:
  TreeBuilder(const Report& report, const ShortNames& names)
      : report_(report), inventory_(report.inventory), names_(names), parts_(report) {}

  std::vector<TreeBox> build() {
    for (const auto& node : inventory_.nodes) add_node(node);
    for (const auto& device : inventory_.cxl.devices) add_cxl_device(device);
    for (const Part& memory : parts_.of_kind(PartKind::memory)) {
      if (memory.target->dax && memory.target->devices.empty()) add_bare_dax(*memory.target);
    }
    for (const auto& gpu : inventory_.gpus) add_gpu(gpu);
    for (const Part& nic : parts_.of_kind(PartKind::nic)) add_nic(nic);
    add_socket_links();
    return transformed(sockets_, [](const auto& entry) { return entry.second; });
  }

 private:
  Mark fault_of(const std::vector<std::string>& ids) const {
    return mark_of(report_, ids, {"link_*", "slot_*", "uplink_*", "payload_small", "socket_link_slow"});
  }

  const Result* cpu_result(std::optional<int> from, const std::string& target) const {
    return find_result(report_, {test_named("cpu.triad"), test_named("cpu.read")},
                       {.cpu_node = from, .targets = {target}});
  }

  int socket_id(std::optional<int> near) const {
    const Node* node = find_node(inventory_, nearest_cpu_node(inventory_, near.value_or(-1)).value_or(-1));
    return node != nullptr ? node->socket.value_or(0) : 0;
  }

  TreeBox& socket_near(std::optional<int> near) {
    const int id = socket_id(near);
    const TreeBox fresh{.name = fmt::format("Socket {}", id),
                        .facts = {inventory_.cpu.model},
                        .mark = fault_of({socket_name(id)})};
    return sockets_.try_emplace(id, fresh).first->second;
  }

  void add_node(const Node& node) {
    if (!node.cpus.empty()) socket_near(node.id);
    // A GPU's own memory is not drawn, and CXL memory is drawn as its devices.
    if (node.bytes == 0 || node.kind == MemoryKind::gpu || !node.devices.empty()) return;
    const std::string name = node_name(node.id);
    TreeBox box{.kind = node.kind == MemoryKind::cxl ? BoxKind::cxl : BoxKind::memory,
                .name = name,
                .facts = {fmt::format("{} {}", format_bytes(node.bytes), name_of(node.kind))},
                .link = "memory",
                .speed = speed_text(cpu_result(nearest_cpu_node(inventory_, node.id), name))};
    std::vector<std::string> ids{name};
    int slots = 0;
    int filled = 0;
    for (const auto& dimm : inventory_.dimms) {
      if (node.kind != MemoryKind::dram || !dimm.socket || dimm.socket != node.socket) continue;
      ++slots;
      filled += dimm.bytes > 0 ? 1 : 0;
      ids.insert(ids.end(), {dimm.locator, full_locator(dimm)});
      if (dimm.bytes > 0 && dimm.speed_mts > 0)
        box.link = fmt::format("{} {} MT/s", dimm.type, dimm.speed_mts);
    }
    if (slots > 0) box.facts.push_back(fmt::format("{} of {} slots on socket", filled, slots));
    box.mark = fault_of(ids);
    socket_near(node.id).below.push_back(std::move(box));
  }

  // How the link above a device ran, and what it should do.
  std::string link_text(const std::string& address) const {
    const LinkState* link = parts_.links.find(address);
    if (link == nullptr) return "link unknown";
    if (!link->running) return "up to " + link->capable.text();
    const bool same_speed = link->running->speed_gts == link->should.speed_gts;
    return link->running->text() + " of " +
           format_link(same_speed ? 0 : link->should.speed_gts, link->should.width);
  }

  // Hangs a device from its socket, through the switches above it.
  void attach(TreeBox device, const std::string& pci, std::optional<int> near) {
    const auto path = path_to_root(inventory_, pci);
    TreeBox* above = &socket_near(near);
    for (std::size_t i = std::min(path.size(), deepest_path); i-- > 1;) {
      const std::string& address = path[i].device->address;
      const std::vector<std::string> facts{address};
      auto bridge = std::ranges::find(above->below, facts, &TreeBox::facts);
      if (bridge == above->below.end()) {
        bridge = above->below.insert(bridge, {.kind = BoxKind::bridge,
                                              .name = "Switch",
                                              .facts = facts,
                                              .link = link_text(address),
                                              .speed = together_text(address),
                                              .mark = fault_of(facts)});
      }
      above = &*bridge;
    }
    above->below.push_back(std::move(device));
  }

  // The sum of what the GPUs below a switch received while all GPUs were copying.
  std::string together_text(const std::string& address) const {
    const auto all = std::ranges::find_if(report_.results, [](const Result& result) {
      return result.cell.test == test_named("gpu.all.h2d").name && result.cell.point == point::local;
    });
    if (all == report_.results.end()) return "";
    double total = 0;
    for (const auto& gpu : inventory_.gpus) {
      for (const auto& hop : path_to_root(inventory_, gpu.pci)) {
        if (hop.device->address == address) total += metric_of(*all, gpu_name(gpu.index)).value_or(0);
      }
    }
    return total > 0 ? figure_text(total, "GB/s at once") : "";
  }

  void add_gpu(const Gpu& gpu) {
    const PciDevice* device = find_pci(inventory_, gpu.pci);
    const Result* copy =
        find_result(report_, {test_named("gpu.h2d.ce"), test_named("gpu.h2d.sm")},
                    {.gpus = {gpu.index}, .targets = {node_text(home_node(inventory_, gpu))}});
    attach({.kind = BoxKind::gpu,
            .name = fmt::format("GPU {}", gpu.index),
            .facts = {device == nullptr || device->slot.empty() ? gpu.model : device->slot, gpu.pci},
            .link = link_text(gpu.pci),
            .speed = gpu.state == GpuState::ready ? speed_text(copy) : spaced(name_of(gpu.state)),
            .mark = fault_of({gpu_name(gpu.index), gpu.pci})},
           gpu.pci, gpu.node);
  }

  void add_nic(const Part& card) {
    const auto write = std::ranges::find_if(report_.results, [&](const Result& result) {
      return result.cell.test == test_named("rdma.write").name &&
             std::ranges::count(card.ids, result.cell.nic) > 0 &&
             result.cell.targets ==
                 std::vector{node_text(nearest_cpu_node(inventory_, card.node.value_or(-1)))};
    });
    const PciDevice* device = find_pci(inventory_, card.address);
    const std::string slot = device != nullptr ? device->slot : "";
    attach({.kind = BoxKind::nic,
            .name = card.nic != nullptr ? fmt::format("NIC {}", card.nic->index) : "NIC",
            .facts = {slot.empty() && card.nic != nullptr ? card.nic->model : slot, card.address},
            .link = link_text(card.address),
            .speed = speed_text(write != report_.results.end() ? &*write : nullptr),
            .mark = fault_of(card.ids)},
           card.address, card.node);
  }

  void add_cxl_device(const CxlDevice& device) {
    TreeBox box{
        .kind = BoxKind::cxl,
        .name = "CXL",
        .facts = {join_known({format_bytes(device.volatile_bytes + device.persistent_bytes), device.slot}),
                  device.pci},
        .link = link_text(device.pci),
        .speed = "not measured alone",
        .mark = fault_of({device.pci})};
    for (const Part& memory : parts_.of_kind(PartKind::memory)) {
      const Target& target = *memory.target;
      if (target.devices != std::vector{device.pci} || target.nodes.size() > 1) continue;
      const Result* triad = cpu_result(target.near_node, target.name);
      box.name += " " + names_(target.name);
      box.speed = speed_text(triad);
      break;
    }
    attach(std::move(box), device.pci, device.near_node);
  }

  // Soft Reserved memory and CXL 1.1, where no device is known.
  void add_bare_dax(const Target& target) {
    socket_near(target.near_node)
        .below.push_back({.kind = BoxKind::cxl,
                          .name = names_(target.name),
                          .facts = {format_bytes(target.bytes), target.name},
                          .link = "link unknown",
                          .speed = speed_text(cpu_result(target.near_node, target.name)),
                          .mark = fault_of({target.name})});
  }

  void add_socket_links() {
    std::map<int, int> first_node;
    for (const auto& node : inventory_.nodes) {
      if (!node.cpus.empty()) first_node.try_emplace(socket_id(node.id), node.id);
    }
    for (const auto& [here, from] : first_node) {
      for (const auto& [there, to] : first_node) {
        if (here == there) continue;
        socket_near(from).below.push_back({.name = fmt::format("Socket {}", there),
                                           .facts = {"its " + node_name(to)},
                                           .link = "socket link",
                                           .speed = speed_text(cpu_result(from, node_name(to))),
                                           .mark = fault_of({socket_link_name(here, there)})});
      }
    }
  }

  const Report& report_;
  const Inventory& inventory_;
  const ShortNames& names_;
  const Parts parts_;
  std::map<int, TreeBox> sockets_;
};

}  // namespace

std::string speed_text(const Result* result) {
  if (result == nullptr) return "not measured";
  if (!figure_of(*result)) return std::string(name_of(result->status));
  const std::string expected = result->expected ? figure_text(result->expected->value) : "";
  return fmt::format("{} {}", join_known({figure_text(result->median), expected}, " vs "), result->unit);
}

Mark mark_of(const Report& report, const std::vector<std::string>& ids,
             const std::vector<std::string>& link_codes) {
  Mark mark;
  for (const auto& finding : report.findings) {
    if (finding.severity == Severity::info || !finding.waiver.empty() ||
        std::ranges::find_first_of(finding.part_ids, ids) == finding.part_ids.end())
      continue;
    mark.fault = std::min(mark.fault.value_or(Severity::warn), finding.severity);
    // The cards below a slow uplink are named with it, and have links of their own.
    const bool is_its_own =
        !finding.code.starts_with("uplink_") || std::ranges::count(ids, finding.part_ids[0]) > 0;
    mark.of_link |= is_its_own && std::ranges::any_of(link_codes, [&](const auto& glob) {
                      return glob_matches(glob, finding.code);
                    });
  }
  return mark;
}

std::vector<TreeBox> machine_tree(const Report& report, const ShortNames& names) {
  return TreeBuilder(report, names).build();
}

}  // namespace lanecheck
