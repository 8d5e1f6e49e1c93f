#pragma once

#include <string>
#include <vector>

#include "evidence/exhibit.hpp"
#include "evidence/scrubber.hpp"
#include "survey/snapshot.hpp"

namespace lanecheck {

// The exhibits beside the snapshot's folders, so that `survey --root` replays the archive itself. The largest
// are left out until it is within the limit.
std::string pack_evidence(const std::string& heading, Snapshot snapshot, std::vector<Exhibit> exhibits,
                          const Scrubber& scrubber, Bytes limit = 16 * MiB);

}  // namespace lanecheck
