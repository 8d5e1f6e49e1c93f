#include "plan/layouts.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <tuple>

#include "core/topology.hpp"

namespace lanecheck {

PairSieve::PairSieve(const Scope& scope)
    : inventory_(scope.inventory),
      keeps_all_(scope.is_wide || scope.profile.every_pair ||
                 count_cpu_nodes(scope.inventory) <= most_nodes_in_full) {}

bool PairSieve::keeps(int side, std::optional<int> from_node, const Target& target) {
  if (keeps_all_ || target.near_node == from_node) return true;
  const Node* from = find_node(inventory_, from_node.value_or(-1));
  const Node* to = find_node(inventory_, target.near_node.value_or(-1));
  if (from == nullptr || to == nullptr) return true;
  const auto column = static_cast<std::size_t>(to - inventory_.nodes.data());
  const bool is_dram = target.kind == MemoryKind::dram && target.nodes.size() == 1;
  return seen_
      .emplace(side, is_dram ? socket_name(socket_of(inventory_, to->id)) : target.name,
               column < from->distances.size() ? from->distances[column] : 0)
      .second;
}

std::vector<const Target*> representative_targets(const Scope& scope) {
  std::set<std::tuple<MemoryKind, bool, bool>> represented;
  const auto is_first_of_its_kind = [&](const Target& target) {
    const bool hidden = std::ranges::any_of(target.nodes, [&](int id) {
      const Node* node = find_node(scope.inventory, id);
      return node == nullptr || node->hidden;
    });
    return !hidden && target.buffer_bytes <= target.usable_bytes &&
           represented.emplace(target.kind, target.dax.has_value(), target.nodes.size() > 1).second;
  };
  for (const auto& phase : scope.earlier) std::ranges::for_each(phase.targets, is_first_of_its_kind);
  std::vector<const Target*> chosen;
  for (const auto& target : scope.targets) {
    if (is_first_of_its_kind(target)) chosen.push_back(&target);
  }
  return chosen;
}

const std::vector<int>& cores_near(const Inventory& inventory, std::optional<int> node) {
  const Node* near = find_node(inventory, node.value_or(-1));
  if (near != nullptr && !near->cores.empty()) return near->cores;
  for (const auto& other : inventory.nodes) {
    if (!other.cores.empty()) return other.cores;
  }
  static const std::vector<int> none;
  return none;
}

std::vector<int> spread_over(const std::vector<int>& cores, std::size_t count) {
  std::vector<int> chosen(count);
  for (std::size_t i = 0; i < count; ++i) chosen[i] = cores[i * cores.size() / count];
  return chosen;
}

Placement at_point(Placement parts, std::string point, std::map<std::string, double> parameters) {
  parts.point = std::move(point);
  parts.parameters = std::move(parameters);
  return parts;
}

std::string size_label(Bytes bytes) {
  if (bytes % GiB == 0) return fmt::format("{}GiB", bytes / GiB);
  if (bytes % MiB == 0) return fmt::format("{}MiB", bytes / MiB);
  if (bytes % KiB == 0) return fmt::format("{}KiB", bytes / KiB);
  return fmt::format("{}B", bytes);
}

}  // namespace lanecheck
