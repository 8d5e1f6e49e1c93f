#include "measure/overlap.hpp"

#include <algorithm>
#include <limits>

namespace lanecheck {
namespace {

// The time lies between the flow's first and last step.
double steps_done_at(const Timeline& flow, double time) {
  const auto next = std::min(std::ranges::upper_bound(flow, time), flow.end() - 1);
  return static_cast<double>(next - flow.begin()) + (time - next[-1]) / (next[0] - next[-1]);
}

}  // namespace

double last_end(const std::vector<Timeline>& flows) {
  double end = 0;
  for (const auto& flow : flows) end = std::max(end, flow.back());
  return end;
}

std::vector<std::vector<double>> rates_while_all_busy(const std::vector<Timeline>& flows, int slices) {
  double first_to_finish = std::numeric_limits<double>::max();
  double begin = 0;
  for (const auto& flow : flows) {
    first_to_finish = std::min(first_to_finish, flow.back());
    begin = std::max(begin, flow.front());
  }
  if (begin >= first_to_finish) return {};
  double end = first_to_finish;
  for (const auto& flow : flows) end = std::min(end, std::ranges::upper_bound(flow, first_to_finish)[-1]);
  if (begin >= end) return {};

  const double length = (end - begin) / slices;
  std::vector<std::vector<double>> rates(static_cast<std::size_t>(slices));
  for (auto& slice : rates) {
    for (const auto& flow : flows) {
      slice.push_back((steps_done_at(flow, begin + length) - steps_done_at(flow, begin)) / length);
    }
    begin += length;
  }
  return rates;
}

}  // namespace lanecheck
