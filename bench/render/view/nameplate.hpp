#pragma once

#include <string>

#include "core/parts.hpp"

namespace lanecheck {

// What a return form asks of a card or a DIMM, besides its serial number.
struct Nameplate {
  std::string slot;
  std::string model;
  std::string firmware;
};

Nameplate nameplate_of(const Inventory& inventory, const Part& part);

}  // namespace lanecheck
