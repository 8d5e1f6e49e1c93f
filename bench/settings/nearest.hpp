#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace lanecheck {

// The dotted name that the writer most likely meant: after a slip of the keys, or under the wrong table.
std::string nearest_name(std::string_view typed, const std::vector<std::string>& names);

}  // namespace lanecheck
