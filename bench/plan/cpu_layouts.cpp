#include <fmt/core.h>

#include <algorithm>
#include <climits>
#include <set>

#include "core/topology.hpp"
#include "plan/layouts.hpp"

namespace lanecheck {
namespace {

// Each representative target with the nearest CPUs that this process may use.
std::vector<Placement> representative_cpus(const Scope& scope) {
  std::vector<Placement> pairs;
  if (scope.is_wide) {
    pairs = every_cpu_node_and_target(scope);
    std::erase_if(pairs, [](const Placement& pair) { return pair.cpu_node->cores.empty(); });
    return pairs;
  }
  for (const Target* target : representative_targets(scope)) {
    const auto& cores = cores_near(scope.inventory, target->near_node);
    const auto node = std::ranges::find(scope.inventory.nodes, cores, &Node::cores);
    if (!cores.empty()) pairs.push_back({.cpu_node = &*node, .targets = {target}});
  }
  return pairs;
}

int core_count(const Placement& pair) { return static_cast<int>(pair.cpu_node->cores.size()); }

// 1, 2, 3, 4, 6, 8, 12 and so on, and all.
std::set<int> scaling_counts(int cores) {
  std::set<int> counts{cores};
  for (int power = 1; power < cores; power *= 2) counts.insert({power, std::min(power * 3 / 2, cores)});
  return counts;
}

}  // namespace

std::vector<Placement> every_cpu_node_and_target(const Scope& scope) {
  std::vector<Placement> cells;
  PairSieve sieve(scope);
  for (const auto& node : scope.inventory.nodes) {
    if (node.cpus.empty()) continue;
    // A node without memory has no local cell, and so is a side of its own.
    const int side = node.bytes > 0 ? socket_of(scope.inventory, node.id) : -1 - node.id;
    for (const auto& target : scope.targets) {
      if (sieve.keeps(side, node.id, target)) cells.push_back({.cpu_node = &node, .targets = {&target}});
    }
  }
  return cells;
}

std::vector<Placement> read_write_mixes(const Scope& scope) {
  std::vector<Placement> cells;
  for (const auto& pair : every_cpu_node_and_target(scope)) {
    for (const int reads : {3, 2, 1})
      cells.push_back(at_point(pair, fmt::format("{}to1", reads), {{"reads", reads}}));
  }
  return cells;
}

std::vector<Placement> load_levels(const Scope& scope) {
  std::vector<Placement> cells;
  for (auto pair : representative_cpus(scope)) {
    if (core_count(pair) < 2) continue;
    pair.load_cpus.assign(pair.cpu_node->cores.begin() + 1, pair.cpu_node->cores.end());
    for (const int percent : scope.profile.grid.load_percent) {
      cells.push_back(at_point(pair, std::to_string(percent), {{"load_percent", percent}}));
    }
  }
  return cells;
}

std::vector<Placement> thread_counts(const Scope& scope) {
  std::vector<Placement> cells;
  for (const auto& pair : representative_cpus(scope)) {
    std::set<int> counts = scaling_counts(core_count(pair));
    for (const int threads : scope.profile.grid.more_threads)
      counts.insert(std::min(threads, core_count(pair)));
    for (const int threads : counts)
      cells.push_back(at_point(pair, std::to_string(threads), {{"threads", threads}}));
  }
  return cells;
}

std::vector<Placement> pinned_and_unpinned(const Scope& scope) {
  std::vector<Placement> cells;
  for (const auto& pair : representative_cpus(scope)) {
    for (const char* style : {point::pinned, point::unpinned}) cells.push_back(at_point(pair, style));
  }
  return cells;
}

// Each node's own memory from as many of its cores as every node has.
std::vector<Placement> all_sockets(const Scope& scope) {
  Placement all{.is_group = true};
  int cores_each = 0;
  for (const Target& target : scope.targets) {
    const Node* node = target.nodes.size() == 1 ? find_node(scope.inventory, target.nodes[0]) : nullptr;
    if (node == nullptr || node->cores.empty() || node->hidden) continue;
    all.targets.push_back(&target);
    all.crews.push_back(node->cores);
    cores_each = std::min(cores_each > 0 ? cores_each : INT_MAX, static_cast<int>(node->cores.size()));
  }
  if (all.targets.empty()) return {};
  const auto nodes = static_cast<int>(all.targets.size());
  std::set<int> counts = scope.is_wide ? scaling_counts(cores_each) : std::set{cores_each};
  for (const int threads : scope.profile.grid.more_threads)
    counts.insert(std::clamp(threads / nodes, 1, cores_each));

  std::vector<Placement> cells;
  for (const char* style : {point::pinned, point::unpinned}) {
    for (const int each : counts) {
      Placement& cell = cells.emplace_back(
          at_point(all, fmt::format("{}/{}", style, each * nodes), {{"threads", each * nodes}}));
      for (auto& crew : cell.crews) crew = spread_over(crew, static_cast<std::size_t>(each));
    }
    if (!scope.is_wide) break;
  }
  return cells;
}

std::vector<Placement> block_grid(const Scope& scope) {
  std::vector<Placement> cells;
  for (const auto& pair : representative_cpus(scope)) {
    std::set<int> counts;
    for (const int threads : scope.profile.grid.block_threads)
      counts.insert(std::min(threads, core_count(pair)));
    for (const Bytes bytes : scope.profile.grid.block_bytes) {
      for (const int threads : counts) {
        if (bytes * static_cast<Bytes>(threads) > pair.targets[0]->buffer_bytes) continue;
        cells.push_back(at_point(pair, fmt::format("{}/{}", size_label(bytes), threads),
                                 {{"bytes", static_cast<double>(bytes)}, {"threads", threads}}));
      }
    }
  }
  return cells;
}

}  // namespace lanecheck
