// Whether two reports speak of the same machine or part, where serial numbers may be placeholders.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/inventory.hpp"

namespace lanecheck {

// Hashes, so that those of thousands of machines fit in memory. Zero where it is not known.
struct PartIdentity {
  std::size_t serial = 0;
  std::size_t uuid = 0;
};

PartIdentity part_identity(std::string_view serial, std::string_view uuid = {});
// Nothing where the two have no kind of identifier in common.
std::optional<bool> same_part(const PartIdentity& a, const PartIdentity& b);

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

// False when in doubt: to take two machines of a fleet for one would hide a verdict.
bool same_machine(const Identity& a, const Identity& b);
// True when in doubt, so that a machine that shows no identifier can be re-tested.
bool may_be_same_machine(const Inventory& earlier, const Inventory& now);

}  // namespace lanecheck
