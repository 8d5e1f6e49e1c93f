// What a machine can be found by.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/identity.hpp"

namespace lanecheck::fleet {

// The names that a person could use, the best first.
std::vector<std::string> known_names(const Identity& identity);

// A serial number or an address, the same however it was typed or a spreadsheet saved it: its letters and
// digits in lower case, and a plain number without its leading zeros.
std::string serial_key(std::string_view text);

// Two identities of one machine have at least one of these in common.
std::vector<std::size_t> lookup_keys(const Identity& identity);

}  // namespace lanecheck::fleet
