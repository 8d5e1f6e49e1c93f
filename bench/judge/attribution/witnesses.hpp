// Good figures, which clear the parts that they passed through.
#pragma once

#include <algorithm>
#include <map>

#include "judge/figure.hpp"

namespace lanecheck::judging {

class Witnesses {
 public:
  void hear(const Figure& figure, const Flow& flow, double value) {
    const bool is_mixed =
        flow.target != nullptr && (flow.target->devices.size() > 1 || flow.target->nodes.size() > 1);
    for (const Part* part : flow.route) {
      // An interleave hides a slow member. Each group loads the socket link differently.
      const bool is_member = part->kind == PartKind::expander ||
                             (part->target != nullptr && is_mixed && part->target->name != flow.target->name);
      if ((is_mixed && is_member) || (part->kind == PartKind::socket_link && figure.test.is_a_total()))
        continue;
      offer(part, figure.test.name, merit(figure, value));
      if (flow.nic != nullptr) offer(part, far_twin_of(figure), merit(figure, value));
      if (flow.by_cpus() && part->kind == PartKind::memory && !figure.is_latency())
        offer(part, any_cpu_test, value);
    }
  }

  // A NIC that is slow by loopback does not explain a figure to its partner that is far slower still.
  void hear_slow(const Figure& figure) {
    if (figure.flow().nic == nullptr || !figure.cell().far_memory.empty() || !figure.test.is_plain()) return;
    for (const Part* part : figure.flow().route)
      offer(part, far_twin_of(figure), merit(figure, figure.value) * thresholds::cable_of_a_slow_nic);
  }

  bool clear(const Part* part, const Figure& slow, const Flow& flow, double value) const {
    // DRAM that gives the CPUs more than a card asks for is not what holds the card back.
    const bool card_on_dram = (slow.test.shape == Shape::gpu_and_memory || flow.nic != nullptr) &&
                              !slow.is_latency() && flow.target != nullptr &&
                              flow.target->kind == MemoryKind::dram;
    return beats(part, slow.test.name, merit(slow, value)) ||
           (card_on_dram && beats(part, any_cpu_test, value));
  }

 private:
  static constexpr std::string_view any_cpu_test{};

  // Loopback bears witness for the same transfer to a partner.
  static std::string_view far_twin_of(const Figure& figure) {
    if (figure.is_latency()) return test_named("rdma.far.latency").name;
    return figure.test.traffic == Traffic::reads ? test_named("rdma.far.read").name
                                                 : test_named("rdma.far.write").name;
  }

  static double merit(const Figure& figure, double value) { return figure.is_latency() ? 1 / value : value; }

  void offer(const Part* part, std::string_view test, double value) {
    double& best = best_[{part, test}];
    best = std::max(best, value);
  }

  bool beats(const Part* part, std::string_view test, double value) const {
    const auto found = best_.find({part, test});
    return found != best_.end() && found->second > value * thresholds::clearly_better;
  }

  std::map<std::pair<const Part*, std::string_view>, double> best_;
};

}  // namespace lanecheck::judging
