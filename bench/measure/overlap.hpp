#pragma once

#include <vector>

namespace lanecheck {

// When each equal step of a flow of copies ended, in seconds from a start that all flows share.
using Timeline = std::vector<double>;

double last_end(const std::vector<Timeline>& flows);

// Steps a second of each flow (the inner list) in each of `slices` equal parts of the time in which all the
// flows were busy; nothing if there was no such time. A flow that outlasts the others has the path to itself
// and speeds up, so no step that began before all had started, or ended after one had finished, counts.
std::vector<std::vector<double>> rates_while_all_busy(const std::vector<Timeline>& flows, int slices);

}  // namespace lanecheck
