// The parts that a figure's traffic passes through, any of which can make it slow.
#pragma once

#include <string>
#include <vector>

#include "judge/figure.hpp"
#include "judge/links.hpp"

namespace lanecheck::judging {

// Where two suspects explain the same figures, the earlier kind is the likelier.
enum class SuspectKind { gpu, gpu_memory, nvlink, memory, expander, uplink, cpus, socket_link, every_gpu };

struct Suspect {
  SuspectKind kind = SuspectKind::gpu;
  std::string
      id;  // a PCI address; for memory, a target's name; for CPUs and the socket link, their part's id

  auto operator<=>(const Suspect&) const = default;
};

std::vector<Suspect> route_of(const Inventory& inventory, const Links& links, const Figure& figure);

}  // namespace lanecheck::judging
