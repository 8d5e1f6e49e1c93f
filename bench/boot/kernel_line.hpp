#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace lanecheck {

// Each value that the kernel command line gives this parameter, in order. A bare name gives an empty one.
std::vector<std::string> parameter_values(std::string_view command_line, std::string_view name);

}  // namespace lanecheck
