// Which reports come from the same machine, where serial numbers may be placeholders.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "core/inventory.hpp"

namespace lanecheck::fleet {

// What is unknown or a placeholder is empty.
struct Identity {
  std::string serial;
  std::string mac;
  std::string uuid;
  std::string board_serial;
  std::string hostname;
  std::vector<std::size_t> parts;  // sorted hashes of the serial numbers of GPUs, DIMMs and CXL devices
};

Identity identity_of(const Inventory& inventory);

// False when in doubt: taking two machines for one would hide a verdict.
bool same_machine(const Identity& a, const Identity& b);

// Two identities of one machine have at least one of these in common.
std::vector<std::size_t> lookup_keys(const Identity& identity);

// A serial number or an address, the same however it was typed or a spreadsheet saved it: its letters and
// digits in lower case, and a plain number without its leading zeros.
std::string serial_key(std::string_view text);

// The names that a person could find the machine by, the best first.
std::vector<std::string> known_names(const Identity& identity);

}  // namespace lanecheck::fleet
