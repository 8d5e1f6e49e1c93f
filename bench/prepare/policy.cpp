#include "prepare/policy.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/topology.hpp"

namespace lanecheck {
namespace {

bool made_by_run(const DaxDevice& dax, const Inventory& inventory) {
  return std::ranges::any_of(inventory.cxl.regions, [&](const CxlRegion& region) {
    return region.made_by_run && region.name == dax.region;
  });
}

}  // namespace

bool Policy::wants(CxlMode mode) const {
  if (settings_.modes) return std::ranges::count(*settings_.modes, mode) > 0;
  // Onlining may not be reversible.
  return permission_.booted_image || mode == CxlMode::alone || mode == CxlMode::interleaved;
}

bool Policy::owns(const DaxDevice& dax, const Inventory& inventory) const {
  if (dax.persistent || settings_.hands_off) return false;
  // Without the listing, Soft Reserved memory cannot be told from a device's persistent capacity.
  if (dax.kind != MemoryKind::cxl && !inventory.cxl.error.empty()) return false;
  return permission_.booted_image || made_by_run(dax, inventory);
}

bool Policy::adopts(const DaxDevice& dax, const Inventory& inventory) const {
  return may_arrange() && wants_devdax() && owns(dax, inventory) && dax.mode != DaxMode::devdax &&
         dax.online_bytes == 0;
}

bool Policy::onlines(const DaxDevice& dax, const Inventory& inventory) const {
  // Added to a socket's own node it could not be measured, and would spoil that node.
  const Node* node = find_node(inventory, dax.target_node.value_or(-1));
  const bool own_node =
      dax.target_node && (node == nullptr || node->bytes == 0 || node->kind != MemoryKind::dram);
  return may_arrange() && wants(CxlMode::system_ram) && owns(dax, inventory) && dax.online_bytes == 0 &&
         own_node;
}

std::pair<Access, std::string> Policy::access_to(const DaxDevice& dax, const Inventory& inventory) const {
  if (dax.online_bytes > 0) return {Access::none, "it is system RAM, which is tested as a node"};
  if (dax.mode == DaxMode::system_ram) return {Access::none, "it is set to be system RAM, and is offline"};
  if (dax.mode == DaxMode::unbound) return {Access::none, "it has no driver"};
  if (dax.ranges.empty()) return {Access::none, "only root can use it"};
  if (owns(dax, inventory)) {
    return {Access::read_write, made_by_run(dax, inventory)
                                    ? "this run made it"
                                    : "it is volatile, and only this image has run since boot"};
  }

  const auto name = dax_name(dax);
  const bool named = std::ranges::count(settings_.overwrite, name) > 0;
  if (named && permission_.may_change) return {Access::read_write, "cxl.overwrite names it"};
  const char* risk = dax.persistent        ? "it is persistent and may hold someone's data"
                     : settings_.hands_off ? "cxl.hands_off is set"
                                           : "it was there before this run and may be in use";
  if (settings_.read_existing)
    return {Access::read_only, fmt::format("{}; cxl.read_existing lets it be read", risk)};
  if (named) return {Access::none, fmt::format("{}; cxl.overwrite needs --prepare", risk)};
  return {Access::none, fmt::format("{}; cxl.read_existing = true allows read-only tests, and "
                                    "cxl.overwrite = [\"{}\"] tests that destroy its contents",
                                    risk, name)};
}

Arrangement Policy::arrangement(std::string phase, Inventory inventory) const {
  for (auto& dax : inventory.dax) std::tie(dax.access, dax.access_reason) = access_to(dax, inventory);
  if (!wants(CxlMode::weighted)) {
    for (auto& node : inventory.nodes) node.interleave_weight.reset();
  }
  return {.phase = std::move(phase), .inventory = std::move(inventory)};
}

}  // namespace lanecheck
