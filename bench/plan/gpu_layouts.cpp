#include <algorithm>

#include "core/topology.hpp"
#include "plan/layouts.hpp"

namespace lanecheck {
namespace {

// Each representative target with the nearest GPU.
std::vector<Placement> representative_gpus(const Scope& scope) {
  const auto gpus = ready_gpus(scope);
  std::vector<Placement> pairs;
  if (gpus.empty()) return pairs;
  if (scope.is_wide) return every_gpu_and_target(scope);
  for (const Target* target : representative_targets(scope)) {
    const auto near =
        std::ranges::find_if(gpus, [&](const Gpu* gpu) { return is_local(scope, *gpu, *target); });
    pairs.push_back({.gpus = {near != gpus.end() ? *near : gpus.front()}, .targets = {target}});
  }
  return pairs;
}

const Node* node_on_another_socket(const Inventory& inventory, int near) {
  const auto found = std::ranges::find_if(inventory.nodes, [&](const Node& node) {
    return !node.cores.empty() && !same_socket(inventory, node.id, near);
  });
  return found == inventory.nodes.end() ? nullptr : &*found;
}

}  // namespace

std::vector<const Gpu*> ready_gpus(const Scope& scope) {
  std::vector<const Gpu*> gpus;
  for (const auto& gpu : scope.inventory.gpus) {
    if (gpu.state == GpuState::ready) gpus.push_back(&gpu);
  }
  return gpus;
}

bool is_local(const Scope& scope, const Gpu& gpu, const Target& target) {
  return same_socket(scope.inventory, home_node(scope.inventory, gpu).value_or(-1),
                     target.near_node.value_or(-1));
}

std::vector<Placement> every_gpu(const Scope& scope) {
  std::vector<Placement> cells;
  cells.reserve(scope.inventory.gpus.size());
  for (const auto& gpu : scope.inventory.gpus) cells.push_back({.gpus = {&gpu}});
  return cells;
}

std::vector<Placement> every_gpu_and_target(const Scope& scope) {
  std::vector<Placement> cells;
  PairSieve sieve(scope);
  for (const auto& gpu : scope.inventory.gpus) {
    for (const auto& target : scope.targets) {
      if (sieve.keeps(gpu.index, home_node(scope.inventory, gpu), target))
        cells.push_back({.gpus = {&gpu}, .targets = {&target}});
    }
  }
  return cells;
}

std::vector<Placement> ordered_gpu_pairs(const Scope& scope) {
  const auto gpus = ready_gpus(scope);
  std::vector<Placement> cells;
  for (const Gpu* first : gpus) {
    for (const Gpu* second : gpus) {
      if (first != second) cells.push_back({.gpus = {first, second}});
    }
  }
  return cells;
}

std::vector<Placement> gpu_pairs(const Scope& scope) {
  auto cells = ordered_gpu_pairs(scope);
  std::erase_if(cells, [](const Placement& pair) { return pair.gpus[0]->index > pair.gpus[1]->index; });
  return cells;
}

std::vector<const Gpu*> usable_gpus(const Scope& scope) {
  auto gpus = ready_gpus(scope);
  std::erase_if(gpus, [&](const Gpu* gpu) { return is_off_the_fabric(scope.inventory, *gpu); });
  return gpus;
}

std::vector<Placement> gpu_mesh(const Scope& scope) {
  const auto gpus = usable_gpus(scope);
  if (gpus.size() < 2) return {};
  return {{.gpus = gpus, .point = point::all, .is_group = true}};
}

std::vector<Placement> copy_sizes(const Scope& scope) {
  std::vector<Placement> cells;
  for (const auto& pair : representative_gpus(scope)) {
    for (const Bytes kib : scope.profile.grid.sweep_kib) {
      const Bytes bytes = kib * KiB;
      if (bytes > pair.targets[0]->buffer_bytes) continue;
      cells.push_back(at_point(pair, size_label(bytes), {{"bytes", static_cast<double>(bytes)}}));
    }
  }
  return cells;
}

std::vector<Placement> stream_counts(const Scope& scope) {
  std::vector<Placement> cells;
  for (const auto& pair : representative_gpus(scope)) {
    for (const int streams : scope.profile.grid.streams) {
      cells.push_back(at_point(pair, std::to_string(streams), {{"streams", streams}}));
    }
  }
  return cells;
}

std::vector<Placement> allocation_styles(const Scope& scope) {
  std::vector<Placement> cells;
  for (const auto& pair : representative_gpus(scope)) {
    for (const char* style : {"reused", point::fresh}) {
      cells.push_back(at_point(pair, style, {{"bytes", static_cast<double>(scope.profile.ladder.bytes)}}));
    }
  }
  return cells;
}

std::vector<Placement> ladder_rungs(const Scope& scope) {
  const auto& ladder = scope.profile.ladder;
  std::vector<Placement> cells;
  for (const auto& pair : representative_gpus(scope)) {
    const auto add = [&](const char* rung, int warmup, int streams) {
      cells.push_back(at_point(pair, rung,
                               {{"copies", ladder.copies},
                                {"bytes", static_cast<double>(ladder.bytes)},
                                {"warmup", warmup},
                                {"streams", streams}}));
    };
    add(point::pageable, 0, 1);
    add("pinned", 0, 1);
    add("warm", ladder.warmup, 1);
    add("streams", ladder.warmup, ladder.streams);
  }
  return cells;
}

std::vector<Placement> neighbours(const Scope& scope) {
  std::vector<Placement> cells;
  for (const auto& pair : representative_gpus(scope)) {
    const int near = pair.targets[0]->near_node.value_or(-1);
    const auto add = [&](const char* load, std::vector<int> cpus) {
      // The first core near the GPU drives it.
      const auto& driving = cores_near(scope.inventory, home_node(scope.inventory, *pair.gpus[0]));
      if (!driving.empty()) std::erase(cpus, driving.front());
      if (cpus.empty()) return;
      cells.push_back(at_point(pair, load));
      cells.back().load_cpus = std::move(cpus);
    };
    add(point::busy_cpus, cores_near(scope.inventory, near));
    add("local", cores_near(scope.inventory, near));
    if (const Node* far = node_on_another_socket(scope.inventory, near)) add("remote", far->cores);
  }
  return cells;
}

}  // namespace lanecheck
