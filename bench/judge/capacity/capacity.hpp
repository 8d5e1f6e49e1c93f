// What each part should carry, as it was designed and not as it was found.
#pragma once

#include <map>

#include "core/codes.hpp"
#include "judge/dimms.hpp"
#include "judge/figure.hpp"

namespace lanecheck::judging {

struct Capacity {
  std::optional<Expectation> expected;
  double limit = unbounded;  // no true bandwidth is above it
  std::string limit_basis;
  bool unknown = false;  // it may be the narrowest, so nothing can be expected of a route through it
  bool rough = false;    // DRAM of unknown make-up, which is taken to outrun a GPU
};

class Capacities {
 public:
  explicit Capacities(const Parts& its_parts) : parts(its_parts), dram(its_parts.report.inventory) {}

  const Parts& parts;
  const Dram dram;

  Capacity of(const Part& part, const Figure& figure, const Flow& flow);
  Capacity least_on_route(const Figure& figure, const Flow& flow);
  // What a target's channels, links and advertised figures allow. The limit leaves no room for caches.
  const Capacity& of_memory(const Target& target, Traffic traffic);

 private:
  Capacity weighted(const Target& target, Traffic traffic);
  Capacity memory_side(const Figure& figure, const Flow& flow);

  std::map<std::pair<const Target*, Traffic>, Capacity> memories_;
};

// What is reported where this part is slow and shows no cause.
const Code& code_if_slow(const Part& part);

// It is of RDMA, and one end is Soft-RoCE, whose speed says nothing of any part.
bool runs_in_software(const Figure& figure);

// What is expected of traffic that has to pass both.
Expectation narrower(Expectation a, Expectation b);

// As [expect] says, or as its model has where it is wired so, or else as many as on the best GPU of its
// model.
int nvlinks_designed(const Report& report, const Gpu& gpu);

}  // namespace lanecheck::judging
