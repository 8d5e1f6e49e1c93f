// Several GPUs that copy to or from host memory at once.
#include <algorithm>
#include <functional>

#include "core/text.hpp"
#include "core/topology.hpp"
#include "plan/choice.hpp"
#include "plan/layouts.hpp"

namespace lanecheck {
namespace {

using Seats = std::vector<const Gpu*>;

// The DRAM that a GPU would use on its own socket, or on another. GPUs spread over a socket's nodes.
const Target* dram_for(const Scope& scope, const Gpu& gpu, bool local) {
  std::vector<const Target*> candidates;
  for (const auto& target : scope.targets) {
    if (target.kind != MemoryKind::dram || target.dax || is_local(scope, gpu, target) != local) continue;
    if (target.nodes.front() == gpu.node) return &target;
    candidates.push_back(&target);
  }
  return candidates.empty() ? nullptr : candidates[static_cast<std::size_t>(gpu.index) % candidates.size()];
}

Seats seats_of(const Scope& scope, const Seats& gpus) {
  Seats seats;
  for (const Gpu* gpu : gpus) seats.insert(seats.end(), scope.profile.seats_per_gpu, gpu);
  return seats;
}

// Each on its own socket's DRAM, on another's, half and half, and all on one memory.
std::vector<Placement> on_each_kind_of_memory(const Scope& scope, const Seats& seats) {
  std::vector<Placement> cells;
  const auto add = [&](const std::string& name, const std::function<const Target*(std::size_t)>& target_of) {
    Placement group{.gpus = seats, .point = name, .is_group = true};
    for (std::size_t seat = 0; seat < seats.size(); ++seat) group.targets.push_back(target_of(seat));
    if (std::ranges::count(group.targets, nullptr) == 0) cells.push_back(std::move(group));
  };
  add(point::local, [&](std::size_t seat) { return dram_for(scope, *seats[seat], true); });
  add("remote", [&](std::size_t seat) { return dram_for(scope, *seats[seat], false); });
  if (seats.size() > 1)
    add("half", [&](std::size_t seat) { return dram_for(scope, *seats[seat], seat % 2 == 0); });
  for (const auto& target : scope.targets) {
    if (target.kind != MemoryKind::dram || target.dax || scope.is_wide)
      add(target.name, [&](std::size_t) { return &target; });
  }
  return cells;
}

std::vector<std::vector<int>> subsets_of(const Scope& scope, std::string_view kind) {
  std::map<std::string, std::vector<int>> by_key;
  for (const Gpu* gpu : ready_gpus(scope)) {
    const auto hops = path_to_root(scope.inventory, gpu->pci);
    if (kind == "one") by_key[gpu->pci].push_back(gpu->index);
    if (kind == "all") by_key[""].push_back(gpu->index);
    if (kind == "switch" && hops.size() > 1) by_key[hops[1].device->address].push_back(gpu->index);
    if (kind == "socket")
      by_key[socket_name(socket_of(scope.inventory, home_node(scope.inventory, *gpu).value_or(0)))].push_back(
          gpu->index);
    for (const Gpu* other : kind == "two" ? ready_gpus(scope) : Seats{}) {
      if (gpu->index < other->index) by_key[gpu->pci + other->pci] = std::vector{gpu->index, other->index};
    }
  }
  if (const auto named = gpus_named_in(kind); !named.empty()) return {named};
  // A GPU that has a socket or a switch to itself contends with none.
  if (kind != "one") std::erase_if(by_key, [](const auto& entry) { return entry.second.size() < 2; });
  return transformed(by_key, [](const auto& entry) { return entry.second; });
}

}  // namespace

std::vector<Placement> gpu_groups(const Scope& scope) {
  const Seats seats = seats_of(scope, ready_gpus(scope));
  return seats.size() < 2 ? std::vector<Placement>() : on_each_kind_of_memory(scope, seats);
}

std::vector<Placement> gpu_subsets(const Scope& scope) {
  std::set<std::vector<int>> subsets;
  for (const auto& kind : scope.profile.grid.gpu_subsets)
    std::ranges::move(subsets_of(scope, kind), std::inserter(subsets, subsets.end()));

  std::vector<Placement> cells;
  for (const auto& subset : subsets) {
    const Seats gpus = transformed(subset, [&](int index) { return find_gpu(scope.inventory, index); });
    if (std::ranges::count(gpus, nullptr) > 0) continue;
    for (const Placement& group : on_each_kind_of_memory(scope, seats_of(scope, gpus))) {
      if (!scope.is_wide && group.point != point::local && group.point != "remote") continue;
      for (const Bytes kib : scope.profile.grid.subset_kib) {
        cells.push_back(at_point(
            group, join({join(transformed(subset, gpu_name), "+"), group.point, size_label(kib * KiB)}, "/"),
            {{"bytes", static_cast<double>(kib * KiB)}}));
      }
    }
  }
  return cells;
}

}  // namespace lanecheck
