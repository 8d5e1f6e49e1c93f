#pragma once

#include <string_view>

namespace lanecheck {

// Whether a serial number, UUID or address is empty, or what firmware says where nobody entered one.
bool is_placeholder(std::string_view identifier);

}  // namespace lanecheck
