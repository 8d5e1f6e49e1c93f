#include "judge/dimms.hpp"

#include <algorithm>
#include <set>

namespace lanecheck::judging {
namespace {

Population count(std::vector<const Dimm*> slots) {
  Population population{.slots = std::move(slots)};
  std::set<std::pair<std::optional<int>, std::string>> channels;
  bool labelled = true;
  for (const Dimm* dimm : population.slots) {
    if (dimm->bytes == 0) continue;
    population.slowest_mts =
        population.filled == 0 ? dimm->speed_mts : std::min(population.slowest_mts, dimm->speed_mts);
    population.fastest_mts = std::max(population.fastest_mts, dimm->speed_mts);
    ++population.filled;
    population.bytes += dimm->bytes;
    channels.emplace(dimm->socket, dimm->channel);
    labelled = labelled && !dimm->channel.empty();
  }
  // No channel takes more than three DIMMs: labels that say so mean something else.
  const auto distinct = static_cast<int>(channels.size());
  if (labelled && distinct * 3 >= population.filled) population.channels = distinct;
  return population;
}

}  // namespace

Population population_of(const Inventory& inventory) {
  if (inventory.system.virtual_machine) return {};
  std::vector<const Dimm*> slots;
  for (const auto& dimm : inventory.dimms) {
    // Some firmware lists flash chips and CXL modules among the DIMMs, with no speed.
    if (dimm.bytes == 0 || dimm.speed_mts > 0) slots.push_back(&dimm);
  }
  Population population = count(std::move(slots));
  return population.filled > 0 && population.bytes >= visible_dram(inventory) ? population : Population{};
}

std::map<int, Population> population_by_socket(const Inventory& inventory) {
  std::map<int, std::vector<const Dimm*>> slots;
  for (const Dimm* dimm : population_of(inventory).slots) {
    const std::optional<int> socket = inventory.cpu.sockets == 1 ? 0 : dimm->socket;
    if (!socket && dimm->bytes > 0) return {};
    if (socket) slots[*socket].push_back(dimm);
  }
  std::map<int, Population> sockets;
  for (auto& [socket, its_slots] : slots) {
    Population population = count(std::move(its_slots));
    // A board lists the slots of a socket that holds no CPU.
    const bool has_cpu = std::ranges::count(inventory.nodes, std::optional(socket), &Node::socket) > 0;
    if (has_cpu || population.filled > 0) sockets[socket] = std::move(population);
  }
  return sockets;
}

Bytes visible_dram(const Inventory& inventory) {
  Bytes bytes = 0;
  for (const auto& node : inventory.nodes) bytes += node.kind == MemoryKind::dram ? node.bytes : 0;
  return bytes;
}

}  // namespace lanecheck::judging
