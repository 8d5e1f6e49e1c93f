// Tests whose figure follows from their own costs as much as from their route. None of them can FAIL by
// default.
#include <algorithm>

#include <cmath>
#include "core/keys.hpp"
#include "core/topology.hpp"
#include "judge/expectations/expectations.hpp"

namespace lanecheck::judging {
namespace {

// Each formula is worked out twice: for what is typical, and for the limit.
using Side = double Shares::*;

Shares sides_of(const Expectation& expected) { return {expected.value, expected.warn_at.value_or(0)}; }

double parameter_of(const Figure& figure, const char* name, double otherwise) {
  const auto found = figure.cell().parameters.find(name);
  return found != figure.cell().parameters.end() ? found->second : otherwise;
}

// GB/s are bytes a nanosecond.
double with_cost(double gb_s, double bytes, double cost_ns) { return bytes / (bytes / gb_s + cost_ns); }

double of_copies(const Figure& figure, const Shares& route, Side side) {
  double gb_s = route.*side * thresholds::part_route.*side;
  if (figure.cell().point == point::pageable) gb_s = std::min(gb_s, thresholds::pageable_copy.*side);
  const Shares& cost =
      figure.cell().point == point::fresh ? thresholds::allocation_cost : thresholds::copy_cost;
  // The GPUs of a group pay that cost side by side.
  return with_cost(gb_s, parameter_of(figure, "bytes", GiB) * static_cast<double>(figure.flows.size()),
                   cost.*side);
}

double of_blocks(const Figure& figure, const Shares& route, const Shares& latency, Side side) {
  const double each = with_cost(thresholds::block_thread.*side, parameter_of(figure, "bytes", 1),
                                latency.*side * thresholds::block_wait.*side);
  return std::min(each * std::max(parameter_of(figure, parameter::queues, figure.threads()), 1.0),
                  route.*side * thresholds::blocks_on_route.*side);
}

// By Little's law: the probe waits for what the other cores have asked for.
double of_queue(Capacities& capacities, const Figure& figure, const Shares& idle, Side side) {
  const auto& memory = capacities.of_memory(*figure.flow().target, Traffic::reads).expected;
  const Node* node = find_node(capacities.parts.report.inventory, figure.flow().from_node.value_or(-1));
  if (!memory || node == nullptr) return 0;
  const double ahead = static_cast<double>(node->cores.size()) * thresholds::queued_bytes.*side *
                       parameter_of(figure, "load_percent", 100) / 100;
  return idle.*side / thresholds::part_route.*side + ahead / (sides_of(*memory).*side);
}

}  // namespace

std::optional<Expectation> loosely(Capacities& capacities, const Figure& figure, Expectation plain) {
  if (figure.flow().target == nullptr && figure.flow().nic == nullptr) return std::nullopt;
  const Shares route = sides_of(plain);
  const auto limit = [&](Side side) {
    switch (figure.cell().point.starts_with(point::unpinned) ? Basis::contended : figure.test.basis) {
      case Basis::part_route:
        return route.*side * thresholds::part_route.*side;
      case Basis::contended:
        return route.*side * thresholds::contended.*side;
      case Basis::copies:
        return of_copies(figure, route, side);
      case Basis::blocks:
        return of_blocks(figure, route, sides_of(usual_latency(capacities, figure).value_or(Expectation{})),
                         side);
      case Basis::queue:
        return of_queue(capacities, figure, route, side);
      case Basis::route:
        break;
    }
    return route.*side;
  };
  const Shares limits{limit(&Shares::typical), limit(&Shares::warn)};
  if (!std::isnormal(limits.typical) || !std::isnormal(limits.warn)) return std::nullopt;
  return expectation_from(ExpectationSource::physics, "loosely, from " + std::move(plain.basis), 1, limits);
}

}  // namespace lanecheck::judging
