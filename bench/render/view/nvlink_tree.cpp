#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "core/tests.hpp"
#include "render/view/machine_tree.hpp"

namespace lanecheck {
namespace {

// With its best peer, since a pair is as slow as the slower of the two.
const Result* best_peer_write(const Report& report, const Gpu& gpu) {
  const Result* best = nullptr;
  for (const Result& result : report.results) {
    if (result.cell.test != test_named("gpu.p2p.write").name || result.cell.gpus.empty() ||
        result.cell.gpus[0] != gpu.index || detail_of(result, detail::path) != detail::path_nvlink)
      continue;
    if (best == nullptr || figure_of(result) > figure_of(*best)) best = &result;
  }
  return best;
}

std::string far_ends_of(const Inventory& inventory, const Gpu& gpu) {
  std::set<int> peers;
  for (const NvLink& link : gpu.nvlinks) {
    const auto peer = std::ranges::find(inventory.gpus, link.peer, &Gpu::pci);
    if (link.up && peer != inventory.gpus.end()) peers.insert(peer->index);
  }
  if (!peers.empty()) return "to GPU " + format_ranges({peers.begin(), peers.end()});
  return nvlinks_up(gpu) > 0 ? "to the switches" : "";
}

// What else is wrong with the part is marked where the PCI tree shows it.
Mark mark_of_links(const Report& report, const std::string& id) {
  const Mark mark = mark_of(report, {id}, {"nvlink*"});
  return mark.of_link ? mark : Mark{};
}

}  // namespace

std::vector<TreeBox> nvlink_trees(const Report& report) {
  const Inventory& inventory = report.inventory;
  if (!has_nvswitches(inventory) &&
      std::ranges::count(inventory.gpus, 0, nvlinks_up) == std::ssize(inventory.gpus))
    return {};
  TreeBox fabric{.name = "NVLinks",
                 .facts = {has_nvswitches(inventory) ? "through NVSwitches" : "from GPU to GPU"}};
  for (const Gpu& gpu : inventory.gpus) {
    fabric.below.push_back({.kind = BoxKind::gpu,
                            .name = fmt::format("GPU {}", gpu.index),
                            .facts = {far_ends_of(inventory, gpu), gpu.pci},
                            .link = gpu.nvlinks_unknown
                                        ? "links unknown"
                                        : fmt::format("{} of {} links", nvlinks_up(gpu), gpu.nvlinks.size()),
                            .speed = speed_text(best_peer_write(report, gpu)),
                            .mark = mark_of_links(report, gpu_name(gpu.index))});
  }
  TreeBox switches{.name = "Switches", .facts = {"on which those NVLinks end"}};
  for (const PciDevice& device : inventory.pci) {
    if (!is_nvswitch(device)) continue;
    std::size_t links = 0;
    for (const Gpu& gpu : inventory.gpus)
      links += static_cast<std::size_t>(std::ranges::count_if(
          gpu.nvlinks, [&](const NvLink& it) { return it.up && it.peer == device.address; }));
    switches.below.push_back({.name = "NVSwitch",
                              .facts = {device.address},
                              .link = links > 0 ? count_of(links, "link") : "",
                              .mark = mark_of(report, {device.address}, {"nvlink*"})});
  }
  return switches.below.empty() ? std::vector(1, fabric) : std::vector{fabric, switches};
}

}  // namespace lanecheck
