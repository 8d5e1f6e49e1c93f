// NVLinks that are down. Many cards have some or all down by design, so only evidence makes it a fault.
#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "judge/inquiry.hpp"

namespace lanecheck::judging::nvlinks_rule {
namespace {

constexpr Code nvlink_down{
    "nvlink_down", Effect::FAIL,
    "Reseat the GPU or its NVLink bridges, and read Fabric Manager's log. If it is so by design, "
    "set nvlinks in [expect]."};

int links_up(const Gpu& gpu) { return static_cast<int>(std::ranges::count(gpu.nvlinks, true, &NvLink::up)); }

std::optional<std::pair<Effect, std::string>> complaint_about(const Inquiry& inquiry, const Gpu& gpu) {
  const Inventory& inventory = inquiry.inventory;
  const int up = links_up(gpu);
  const auto says = [&](Effect effect, const std::string& why) {
    return std::pair(effect, fmt::format("NVLinks up: {} of {}, {}.", up, gpu.nvlinks.size(), why));
  };
  if (const auto wanted = inquiry.expect.nvlinks) {
    return up < *wanted ? std::optional(says(Effect::FAIL, fmt::format("and {} are expected", *wanted)))
                        : std::nullopt;
  }
  if (gpu.nvlinks.empty()) return std::nullopt;

  int most = 0;
  for (const auto& other : inventory.gpus)
    most = std::max(most, other.model == gpu.model ? links_up(other) : 0);
  const bool switched =
      !inventory.system.virtual_machine && std::ranges::any_of(inventory.pci, [](const PciDevice& device) {
        return device.vendor_id == "10de" && device.class_code == "0680";
      });
  // Among bridged pairs, a card with no link at all may be the odd one out.
  if (up < most)
    return says(up > 0 || switched ? Effect::FAIL : Effect::WARN,
                fmt::format("where alike GPUs have {}", most));
  if (up > 0 || inventory.gpus.size() < 2) return std::nullopt;
  return switched ? says(Effect::FAIL, "on a board with NVSwitches")
                  : says(Effect::note, "so peers use PCIe");
}

void examine(Inquiry& inquiry) {
  if (inquiry.has("fabric_manager_missing")) return;  // it is what trains the links
  std::map<std::pair<Effect, std::string>, std::vector<int>> complaints;
  for (const auto& gpu : inquiry.inventory.gpus) {
    if (gpu.state != GpuState::ready) continue;
    if (const auto complaint = complaint_about(inquiry, gpu)) complaints[*complaint].push_back(gpu.index);
  }
  for (const auto& entry : complaints) {
    const std::vector<int>& gpus = entry.second;
    Finding& finding = inquiry.add(nvlink_down, gpus_part(inquiry.inventory, gpus), entry.first.second);
    set_effect(finding, entry.first.first);
    if (entry.first.first == Effect::note) continue;
    inquiry.explain(finding, [&](const Shortfall& shortfall) {
      const Figure& figure = *shortfall.figure;
      return figure.peer != nullptr &&
             std::ranges::find_first_of(figure.cell().gpus, gpus) != figure.cell().gpus.end();
    });
  }
}

}  // namespace

Rule rule() { return {examine, {&nvlink_down}}; }

}  // namespace lanecheck::judging::nvlinks_rule
