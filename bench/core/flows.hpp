// Where a cell's data goes, and what it passes through.
#pragma once

#include <optional>
#include <vector>

#include "core/parts.hpp"

namespace lanecheck {

// `nearby` is another node of the same socket. `unknown`: firmware does not say where the GPU is.
enum class Locality { local, nearby, remote, unknown };

// Sorted, so the likeliest suspect is first.
using Route = std::vector<const Part*>;

// What one GPU, one NIC or one node's CPUs move. What the report lacks is null.
struct Flow {
  const Gpu* gpu = nullptr;
  const Gpu* peer = nullptr;
  const Nic* nic = nullptr;  // then a GPU is only its memory
  const Target* target = nullptr;
  std::optional<int> from_node;  // where its threads or its GPU are
  std::optional<int> to_node;    // the CPUs nearest to its memory or its peer
  Locality locality = Locality::local;
  bool over_nvlink = false;
  Route route;

  bool by_cpus() const { return gpu == nullptr && nic == nullptr; }
  bool passes(const Part* part) const;
};

// At least one. A group has one for each GPU, and a mesh one for each pair and direction.
std::vector<Flow> flows_of(const Parts& parts, const Result& result);

}  // namespace lanecheck
