// RDMA ports with the memory that they reach: their own machine's, or a partner's.
#include <fmt/core.h>

#include <algorithm>

#include "plan/layouts.hpp"
#include "plan/offer.hpp"

namespace lanecheck {
namespace {

std::optional<Placement> through(const Scope& scope, const RdmaPort& port) {
  const Target* home = memory_beside(scope.inventory, scope.targets, port);
  return home != nullptr ? std::optional(Placement{.port = port, .home = home}) : std::nullopt;
}

std::vector<Placement> looping_ports(const Scope& scope) {
  std::vector<Placement> ports;
  if (scope.partner != nullptr || !scope.brief.may_use_nics) return ports;
  for (const RdmaPort& port : rdma_ports(scope.inventory)) {
    if (const auto parts = through(scope, port); parts && port.is_active()) ports.push_back(*parts);
  }
  return ports;
}

Placement on_target(Placement port, const Target& target) {
  port.targets.push_back(&target);
  return port;
}

bool visits_a_partner(const Scope& scope, const std::string& port) {
  return std::ranges::any_of(scope.brief.meetings, [&](const Rendezvous& it) {
    return it.meeting.is_near && (port.empty() || std::ranges::count(it.meeting.ports, port) > 0);
  });
}

// Where the grid runs by loopback: only on ports without a partner, and by default only if none has one.
std::vector<Placement> loopback_grid_parts(const Scope& scope) {
  if (scope.is_wide) {
    auto all = every_port_and_memory(scope);
    std::erase_if(all, [&](const Placement& it) {
      return it.targets.empty() || visits_a_partner(scope, it.port.value().name);
    });
    return all;
  }
  const auto ports = looping_ports(scope);
  std::vector<Placement> pairs;
  if (ports.empty() || visits_a_partner(scope, "")) return pairs;
  for (const Target* target : representative_targets(scope)) {
    const auto near =
        std::ranges::find(ports, target->near_node, [](const Placement& it) { return it.home->near_node; });
    if (target->nodes.size() <= 1)
      pairs.push_back(on_target(near != ports.end() ? *near : ports.front(), *target));
  }
  return pairs;
}

// By default the first partner's first port, and the first of each kind of memory.
std::vector<Placement> partners_grid_parts(const Scope& scope) {
  const auto& meetings = scope.brief.meetings;
  const auto first_visit =
      std::ranges::find_if(meetings, [](const Rendezvous& it) { return it.meeting.is_near; });
  if (!scope.is_wide && first_visit != meetings.end() &&
      first_visit->meeting.ports != scope.partner->meeting.ports)
    return {};
  auto pairs = every_partners_memory(scope);
  std::set<std::pair<MemoryKind, bool>> represented;
  const OfferedPort* first = pairs.empty() ? nullptr : pairs[0].far_port;
  std::erase_if(pairs, [&](const Placement& it) {
    const OfferedMemory* memory = it.far_memory;
    if (memory->kind == MemoryKind::gpu || memory->bytes == 0) return true;
    return !scope.is_wide &&
           (it.far_port != first || !represented.emplace(memory->kind, memory->is_dax).second);
  });
  return pairs;
}

}  // namespace

Bytes rdma_span_of(const Placement& parts) {
  Bytes bytes = rdma_span_of(*parts.home);
  if (!parts.targets.empty()) bytes = std::min(bytes, rdma_span_of(*parts.targets[0]));
  return parts.far_memory != nullptr ? std::min(bytes, parts.far_memory->bytes) : bytes;
}

std::vector<Placement> every_port_and_memory(const Scope& scope) {
  std::vector<Placement> cells;
  PairSieve sieve(scope);
  for (const Placement& port : looping_ports(scope)) {
    const RdmaPort& its = port.port.value();
    for (const Target& target : scope.targets) {
      if (target.nodes.size() <= 1 &&
          sieve.keeps(its.nic->index * 256 + its.port->number, port.home->near_node, target))
        cells.push_back(on_target(port, target));
    }
    const Gpu* nearest = gpu_beside(scope.inventory, its);
    for (const Gpu* gpu : usable_gpus(scope)) {
      if (gpu == nearest || (scope.is_wide && !its.is_software()))
        cells.emplace_back(port).gpus.push_back(gpu);
    }
  }
  return cells;
}

std::vector<Placement> every_partners_memory(const Scope& scope) {
  // For a port that the partner has no match for, so that a cell can say so.
  static const OfferedPort no_port{.memories = {{.name = "partner"}}};
  std::vector<Placement> cells;
  if (scope.partner == nullptr) return cells;
  const auto& ports = scope.partner->meeting.ports;
  for (std::size_t place = 0; place < ports.size(); ++place) {
    const auto port = find_rdma_port(scope.inventory, ports[place]);
    auto parts = port ? through(scope, *port) : std::nullopt;
    if (!parts || (ports.size() > 1 && !parts->port.value().is_active())) continue;
    const bool is_matched = place < scope.offer->size() && !(*scope.offer)[place].memories.empty();
    parts->far_port = is_matched ? &(*scope.offer)[place] : &no_port;
    if (parts->far_port->gb_s) parts->parameters[parameter::partner_gb_s] = *parts->far_port->gb_s;
    for (const OfferedMemory& memory : parts->far_port->memories) {
      Placement& cell = cells.emplace_back(*parts);
      cell.far_memory = &memory;
      if (memory.beside_nic) cell.parameters[parameter::beside_partners_nic] = 1;
    }
  }
  return cells;
}

std::vector<Placement> rdma_grid(const Scope& scope) {
  std::vector<Placement> cells;
  for (const auto& pair :
       scope.partner != nullptr ? partners_grid_parts(scope) : loopback_grid_parts(scope)) {
    for (const Bytes bytes : scope.profile.grid.rdma_block_bytes) {
      for (const int queues : scope.profile.grid.rdma_queues) {
        if (bytes * static_cast<Bytes>(queues) > rdma_span_of(pair)) continue;
        auto parameters = pair.parameters;
        parameters.insert({{"bytes", static_cast<double>(bytes)}, {parameter::queues, queues}});
        cells.push_back(
            at_point(pair, fmt::format("{}/{}", size_label(bytes), queues), std::move(parameters)));
      }
    }
  }
  return cells;
}

}  // namespace lanecheck
