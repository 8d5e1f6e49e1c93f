#include "render/view/machine_tree.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "core/text.hpp"
#include "core/topology.hpp"

namespace lanecheck {
namespace {

constexpr std::size_t deepest_path = 6;

using Rate = std::pair<double, int>;  // GT/s and lanes

std::string speed_text(const Result* result) {
  if (result == nullptr) return "not measured";
  if (!figure_of(*result)) return std::string(name_of(result->status));
  const std::string expected = result->expected ? figure_text(result->expected->value) : "";
  return fmt::format("{} {}", join_known({figure_text(result->median), expected}, " vs "), result->unit);
}

bool passed(const Result* result) { return result != nullptr && result->judgement == Judgement::pass; }

class TreeBuilder {
 public:
  TreeBuilder(const Report& report, const ShortNames& names)
      : report_(report), inventory_(report.inventory), names_(names) {
    for (const auto& result : report.results) {
      results_[result.cell.id] = &result;
      if (!figure_of(result) || lower_is_better(result)) continue;
      for (const auto& link : result.telemetry.links)
        ++rates_seen_[link.address][{link.speed_gts, link.width}];
    }
  }

  std::vector<TreePart> build() {
    for (const auto& node : inventory_.nodes) add_node(node);
    for (const auto& device : inventory_.cxl.devices) add_cxl_device(device);
    add_dax_without_devices();
    for (const auto& gpu : inventory_.gpus) add_gpu(gpu);
    add_socket_links();
    std::vector<TreePart> sockets;
    sockets.reserve(sockets_.size());
    for (auto& [id, socket] : sockets_) sockets.push_back(std::move(socket));
    return sockets;
  }

 private:
  std::optional<Severity> fault_of(const std::vector<std::string>& ids) const {
    std::optional<Severity> worst;
    for (const auto& finding : report_.findings) {
      if (finding.severity == Severity::info || !finding.waiver.empty() || worst == Severity::fail) continue;
      if (std::ranges::find_first_of(finding.part_ids, ids) != finding.part_ids.end())
        worst = finding.severity;
    }
    return worst;
  }

  // The first of these tests that was planned on these parts.
  const Result* first_result(std::initializer_list<const char*> tests, const std::string& from,
                             const std::string& to) const {
    for (const char* test : tests) {
      const auto found = results_.find(fmt::format("{}/{}/{}", test, from, to));
      if (found != results_.end()) return found->second;
    }
    return nullptr;
  }

  const Result* cpu_result(std::optional<int> from, const std::string& target) const {
    return first_result({"cpu.triad", "cpu.read"}, node_text(from), target);
  }

  int socket_id(std::optional<int> near) const {
    const Node* node = find_node(inventory_, nearest_cpu_node(inventory_, near.value_or(-1)).value_or(-1));
    return node != nullptr ? node->socket.value_or(0) : 0;
  }

  TreePart& socket_near(std::optional<int> near) {
    const int id = socket_id(near);
    const TreePart fresh{.name = fmt::format("Socket {}", id),
                         .facts = {inventory_.cpu.model},
                         .fault = fault_of({fmt::format("socket{}", id)})};
    return sockets_.try_emplace(id, fresh).first->second;
  }

  void add_node(const Node& node) {
    if (!node.cpus.empty()) socket_near(node.id);
    // A GPU's own memory is not drawn, and CXL memory is drawn as its devices.
    if (node.bytes == 0 || node.kind == MemoryKind::gpu || !node.devices.empty()) return;
    const std::string name = node_name(node.id);
    TreePart part{.kind = node.kind == MemoryKind::cxl ? PartKind::cxl : PartKind::memory,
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
      ids.push_back(dimm.locator);
      if (dimm.bytes > 0 && dimm.speed_mts > 0)
        part.link = fmt::format("{} {} MT/s", dimm.type, dimm.speed_mts);
    }
    if (slots > 0) part.facts.push_back(fmt::format("{} of {} slots on socket", filled, slots));
    part.fault = fault_of(ids);
    socket_near(node.id).below.push_back(std::move(part));
  }

  // How the link ran, and what it should do: by [expect], or else as both of its ends can.
  std::string link_text(const Hop& hop, std::optional<double> wanted_speed, std::optional<int> wanted_width,
                        bool idles) const {
    const auto& link = hop.device->link;
    if (!link) return "link unknown";
    Rate should{link->max_speed_gts, link->max_width};
    if (hop.port != nullptr && hop.port->link && !hop.port->is_virtual && hop.port->link->max_width > 0) {
      should = {std::min(should.first, hop.port->link->max_speed_gts),
                std::min(should.second, hop.port->link->max_width)};
    }
    should = {wanted_speed.value_or(should.first), wanted_width.value_or(should.second)};

    Rate ran{link->speed_gts, link->width};
    if (const auto seen = rates_seen_.find(hop.device->address); seen != rates_seen_.end()) {
      ran = std::ranges::max_element(seen->second, {}, [](const auto& entry) { return entry.second; })->first;
    } else if (idles && ran.first < should.first) {
      return format_link(ran.first, ran.second) + " at rest";
    }
    std::string text = format_link(ran.first, ran.second);
    if (should.first <= 0 || should.second <= 0) return text;
    return fmt::format("{} of {}", text,
                       format_link(ran.first == should.first ? 0 : should.first, should.second));
  }

  // Hangs a device from its socket, through the switches above it.
  void attach(TreePart device, const std::vector<Hop>& path, std::optional<int> near) {
    TreePart* above = &socket_near(near);
    for (std::size_t i = std::min(path.size(), deepest_path); i-- > 1;) {
      const std::string& address = path[i].device->address;
      const std::vector<std::string> facts{address};
      auto bridge = std::ranges::find(above->below, facts, &TreePart::facts);
      if (bridge == above->below.end()) {
        bridge = above->below.insert(bridge, {.kind = PartKind::bridge,
                                              .name = "Switch",
                                              .facts = facts,
                                              .link = link_text(path[i], {}, {}, false),
                                              .speed = together_text(address),
                                              .fault = fault_of(facts)});
      }
      above = &*bridge;
    }
    above->below.push_back(std::move(device));
  }

  // What the GPUs below a switch took through it, all at once.
  std::string together_text(const std::string& address) const {
    const auto all = results_.find("gpu.all.h2d/local");
    if (all == results_.end()) return "";
    double total = 0;
    for (const auto& gpu : inventory_.gpus) {
      for (const auto& hop : path_to_root(inventory_, gpu.pci)) {
        if (hop.device->address == address) total += metric_of(*all->second, gpu_name(gpu.index)).value_or(0);
      }
    }
    return total > 0 ? figure_text(total, "GB/s at once") : "";
  }

  void add_gpu(const Gpu& gpu) {
    const auto path = path_to_root(inventory_, gpu.pci);
    const ExpectSettings& expect = report_.settings.expect;
    const std::string name = gpu_name(gpu.index);
    const Result* copy =
        first_result({"gpu.h2d.ce", "gpu.h2d.sm"}, name, node_text(home_node(inventory_, gpu)));
    attach(
        {.kind = PartKind::gpu,
         .name = fmt::format("GPU {}", gpu.index),
         .facts = {path.empty() || path[0].device->slot.empty() ? gpu.model : path[0].device->slot, gpu.pci},
         .link = path.empty() ? "link unknown"
                              : link_text(path[0], expect.gpu_link_speed, expect.gpu_link_width, true),
         .speed = gpu.state == GpuState::ready ? speed_text(copy) : spaced(name_of(gpu.state)),
         .fault = fault_of({name, gpu.pci}),
         .speed_passed = passed(copy)},
        path, gpu.node);
  }

  void add_cxl_device(const CxlDevice& device) {
    const auto path = path_to_root(inventory_, device.pci);
    const ExpectSettings& expect = report_.settings.expect;
    TreePart part{
        .kind = PartKind::cxl,
        .name = "CXL",
        .facts = {join_known({format_bytes(device.volatile_bytes + device.persistent_bytes), device.slot}),
                  device.pci},
        .link = path.empty() ? "link unknown"
                             : link_text(path[0], expect.cxl_link_speed, expect.cxl_link_width, false),
        .speed = "not measured alone",
        .fault = fault_of({device.pci})};
    for (const auto& phase : report_.phases) {
      const auto alone = std::ranges::find_if(phase.targets, [&](const Target& target) {
        return target.devices == std::vector{device.pci} && target.nodes.size() <= 1;
      });
      if (alone == phase.targets.end()) continue;
      part.name += " " + names_(alone->name);
      const Result* triad = cpu_result(alone->near_node, alone->name);
      part.speed = speed_text(triad);
      part.speed_passed = passed(triad);
      break;
    }
    attach(std::move(part), path, device.near_node);
  }

  // Soft Reserved memory and CXL 1.1, where no device is known.
  void add_dax_without_devices() {
    std::set<std::string> drawn;
    for (const auto& phase : report_.phases) {
      for (const auto& target : phase.targets) {
        if (!target.dax || !target.devices.empty() || !drawn.insert(target.name).second) continue;
        socket_near(target.near_node)
            .below.push_back({.kind = PartKind::cxl,
                              .name = names_(target.name),
                              .facts = {format_bytes(target.bytes), target.name},
                              .link = "link unknown",
                              .speed = speed_text(cpu_result(target.near_node, target.name)),
                              .fault = fault_of({target.name})});
      }
    }
  }

  void add_socket_links() {
    std::map<int, int> first_node;
    for (const auto& node : inventory_.nodes) {
      if (!node.cpus.empty()) first_node.try_emplace(socket_id(node.id), node.id);
    }
    for (const auto& [here, from] : first_node) {
      for (const auto& [there, to] : first_node) {
        if (here == there) continue;
        socket_near(from).below.push_back(
            {.name = fmt::format("Socket {}", there),
             .facts = {"its " + node_name(to)},
             .link = "socket link",
             .speed = speed_text(cpu_result(from, node_name(to))),
             .fault =
                 fault_of({fmt::format("socket{}-socket{}", std::min(here, there), std::max(here, there))})});
      }
    }
  }

  const Report& report_;
  const Inventory& inventory_;
  const ShortNames& names_;
  std::map<std::string, const Result*> results_;
  std::map<std::string, std::map<Rate, int>> rates_seen_;  // by link: in how many cells it ran at each rate
  std::map<int, TreePart> sockets_;
};

}  // namespace

std::vector<TreePart> machine_tree(const Report& report, const ShortNames& names) {
  return TreeBuilder(report, names).build();
}

}  // namespace lanecheck
