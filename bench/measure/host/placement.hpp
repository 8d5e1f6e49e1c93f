// The first proof: the pages are where the cell's name says.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "measure/host/mapping.hpp"

namespace lanecheck {

enum class Thoroughness { every_page, one_page_in_512 };

// Asks the kernel where the pages of a touched range are now. Throws CellFailure unless they are on the
// mapping's target. A long-term pin moves pages off a movable node without a word, so ask after pinning.
void prove_placement(const Mapping& mapping, Span range, Thoroughness thoroughness);

// What is wrong with this count of pages by node, if anything. A negative node is a page that is nowhere.
std::optional<std::string> misplacement(const Target& target, const std::map<int, Bytes>& pages_by_node);

}  // namespace lanecheck
